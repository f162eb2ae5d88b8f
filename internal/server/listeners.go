package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

const (
	addressOff = "0"
	// readTimeout is the longest that the API server can wait for a webhook.
	readTimeout = 30 * time.Second
)

func newAdmissionServer(options Options, components []Component, stopping *atomic.Bool) (webhook.Server, error) {
	tlsOptions := []func(*tls.Config){func(config *tls.Config) {
		config.GetCertificate = options.GetCertificate
		// The API server calls Services over HTTP/1.1, so HTTP/2 would only add attack surface.
		config.NextProtos = []string{"http/1.1"}
	}}
	if options.ClientCAFile != "" {
		roots, err := cert.NewPool(options.ClientCAFile)
		if err != nil {
			return nil, fmt.Errorf("reading the client CA: %w", err)
		}
		tlsOptions = append(tlsOptions, func(config *tls.Config) {
			config.ClientCAs, config.ClientAuth = roots, tls.RequireAndVerifyClientCert
		})
	}
	server := webhook.NewServer(webhook.Options{Host: options.Host, Port: options.Port, TLSOpts: tlsOptions})
	for _, component := range components {
		for route, handler := range component.Routes {
			server.Register(route, drainable(handler, stopping))
		}
	}
	return server, nil
}

// drainable lets a call in flight finish during shutdown, which cancels the server's context. At any other time, that context
// ends because the caller has disconnected, so the work is cancelled too.
func drainable(handler http.Handler, stopping *atomic.Bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stopping.Load() {
			// Otherwise the caller would keep using this connection until it is closed.
			w.Header().Set("Connection", "close")
		}
		// This fails only on a closed connection, which the handler's read reports.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
		ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		defer context.AfterFunc(r.Context(), func() {
			if !stopping.Load() {
				cancel()
			}
		})()
		handler.ServeHTTP(w, r.WithContext(ctx))
	})
}

func newProbeServer(address string, admission webhook.Server, components []Component, stopping *atomic.Bool) *manager.Server {
	readiness := map[string]healthz.Checker{
		"listening": once(admission.StartedChecker()),
		"staying": func(*http.Request) error {
			if stopping.Load() {
				return errors.New("shutting down")
			}
			return nil
		},
	}
	for _, component := range components {
		if component.Ready != nil {
			readiness[component.Name] = func(*http.Request) error { return component.Ready() }
		}
	}
	mux := http.NewServeMux()
	for path, checks := range map[string]map[string]healthz.Checker{"/healthz": {"ping": healthz.Ping}, "/readyz": readiness} {
		handler := http.StripPrefix(path, &healthz.Handler{Checks: checks})
		mux.Handle(path, handler)
		mux.Handle(path+"/", handler)
	}
	return &manager.Server{Name: "probes", Server: &http.Server{Addr: address, Handler: mux, ReadHeaderTimeout: readTimeout}}
}

// once stops checking after the first success. The listener's check is a TLS handshake, and a server that requires a client
// certificate would log an error for each one.
func once(check healthz.Checker) healthz.Checker {
	var passed atomic.Bool
	return func(r *http.Request) error {
		if passed.Load() {
			return nil
		}
		err := check(r)
		if err == nil {
			passed.Store(true)
		}
		return err
	}
}

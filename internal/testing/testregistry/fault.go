package testregistry

import (
	"fmt"
	"net"
	"net/http"
)

// A Fault is a way for the registry to misbehave on every request.
type Fault string

// The faults.
const (
	Healthy Fault = ""
	// Hang holds each request until its client gives up or the fault changes.
	Hang         Fault = "hang"
	Reset        Fault = "reset"
	Unauthorized Fault = "401"
	// RateLimited answers 429 with a Retry-After of two seconds.
	RateLimited Fault = "429"
	ServerError Fault = "500"
	// Garbage answers 200 with a body that is no manifest.
	Garbage Fault = "garbage"
)

// FaultBody is in the body of every faulty answer, so that a test can look for it where it must not be.
const FaultBody = "text from the registry"

// Faults returns every fault but Healthy.
func Faults() []Fault {
	return []Fault{Hang, Reset, Unauthorized, RateLimited, ServerError, Garbage}
}

// SetFault changes how the registry answers from now on. Requests that hang go on under the new fault.
func (r *Registry) SetFault(fault Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = fault
	close(r.changed)
	r.changed = make(chan struct{})
}

// misbehave reports whether it has handled the request.
func (r *Registry) misbehave(w http.ResponseWriter, req *http.Request) bool {
	r.mu.Lock()
	fault, changed := r.fault, r.changed
	r.mu.Unlock()

	switch fault {
	case Healthy:
		return false
	case Hang:
		select {
		case <-changed:
			return r.misbehave(w, req)
		case <-req.Context().Done():
		}
	case Reset:
		reset(w)
	case Unauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(w, FaultBody, http.StatusUnauthorized)
	case RateLimited:
		w.Header().Set("Retry-After", "2")
		http.Error(w, FaultBody, http.StatusTooManyRequests)
	case ServerError:
		http.Error(w, FaultBody, http.StatusInternalServerError)
	case Garbage:
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		fmt.Fprint(w, "{\x00\xff<html>", FaultBody)
	}
	return true
}

func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // Without it the client sees an orderly close, which is a fault too.
	}
	conn.Close()
}

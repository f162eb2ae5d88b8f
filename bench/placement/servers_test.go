// Package placement_test measures /mutate/pods beside the usual way to write such a handler, and
// beside a handler that does nothing.
package placement_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/testing/testenv"
)

const (
	route = "/mutate/pods"
	// serveCommand makes the test binary a baseline's server: serve NAME PORT CERT_DIR.
	serveCommand = "serve"
)

var baselines = map[string]func() http.Handler{"typical": typicalHandler, "floor": floorHandler}

func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == serveCommand {
		if err := serve(baselines[os.Args[2]](), os.Args[3], os.Args[4]); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// serve runs until its standard input closes, so it cannot outlive the benchmark.
func serve(handler http.Handler, portText, certDir string) error {
	ctrllog.SetLogger(logr.Discard())
	port, err := strconv.Atoi(portText)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	server := webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: certDir})
	server.Register(route, handler)
	return server.Start(ctx)
}

// startBaseline returns the HOST:PORT of a new process, which may not listen yet.
func startBaseline(b *testing.B, name, certDir string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(b, err)
	address := listener.Addr().(*net.TCPAddr)
	testenv.Must(b, listener.Close())
	self, err := os.Executable()
	testenv.Must(b, err)

	command := exec.Command(self, serveCommand, name, strconv.Itoa(address.Port), certDir)
	command.Stderr = os.Stderr
	stdin, err := command.StdinPipe()
	testenv.Must(b, err)
	testenv.Must(b, command.Start())
	b.Cleanup(func() {
		stdin.Close()
		testenv.Must(b, command.Wait())
	})
	return address.String()
}

// typicalHandler decodes the Pod, changes it and diffs it. It looks nothing up, which is in its favour.
func typicalHandler() http.Handler {
	decoder := admission.NewDecoder(kube.Scheme())
	return &admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, request admission.Request) admission.Response {
		var pod corev1.Pod
		if err := decoder.Decode(request, &pod); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelArchStable, Operator: corev1.NodeSelectorOpIn, Values: []string{"arm64"}}},
			}}},
		}}
		changed, err := json.Marshal(&pod)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		return admission.PatchResponseFromRaw(request.Object.Raw, changed)
	})}
}

// floorHandler reads the body and answers a constant.
func floorHandler() http.Handler {
	answer := fmt.Appendf(nil, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":%q,"allowed":true}}`, reviewUID)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(answer)
	})
}

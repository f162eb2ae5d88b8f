package mutate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	imagemutate "github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/reconcilers/placement"
)

// A pod whose image is built only for arm64 gets a node affinity for arm64.
func ExampleNewPlacer() {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	host := server.Listener.Addr().String()
	image, err := imagemutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "arm64"})
	check(err)
	check(remote.Write(name.MustParseReference("web:1", name.WithDefaultRegistry(host)), image))

	placer, err := mutate.NewPlacer(mutate.PlacerOptions{InsecureRegistries: []string{host}})
	check(err)
	handler := mutate.Pods(mutate.PodOptions{Placer: placer, Budget: time.Minute})

	// The API server sends a review like this one for each new pod.
	request := httptest.NewRequest(http.MethodPost, "/mutate/pods", strings.NewReader(`{
		"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"operation": "CREATE", "kind": {"version": "v1", "kind": "Pod"}, "namespace": "shop",
			"object": {"metadata": {}, "spec": {"containers": [{"image": "`+host+`/web:1"}]}}}}`))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)

	var review admissionv1.AdmissionReview
	check(json.Unmarshal(response.Body.Bytes(), &review))
	var patch []json.RawMessage
	check(json.Unmarshal(review.Response.Patch, &patch))
	fmt.Println(string(patch[0]))
	// Output:
	// {"op":"add","path":"/spec/affinity","value":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":[{"matchExpressions":[{"key":"kubernetes.io/arch","operator":"In","values":["arm64"]}]}]}}}}
}

// The webhook and its reconciler run in your own manager. The webhook gates a pod whose
// images are slow to look up, and the reconciler later places that pod and removes the gate.
func ExampleNewPlacer_manager() {
	cluster := config.GetConfigOrDie()
	uncached, err := client.New(cluster, client.Options{})
	check(err)
	placer, err := mutate.NewPlacer(mutate.PlacerOptions{Config: cluster, Weights: map[string]int32{"arm64": 100}, Metrics: metrics.Registry})
	check(err)
	gates, err := placement.New(placement.Options{Config: cluster, Client: uncached, Placer: placer, Deadline: time.Minute, Metrics: metrics.Registry})
	check(err)

	// These options cache only gated pods. Leave them out if your own controllers use the cache.
	mgr, err := manager.New(cluster, manager.Options{Cache: gates.CacheOptions()})
	check(err)
	mgr.GetWebhookServer().Register("/mutate/pods", mutate.Pods(mutate.PodOptions{Placer: placer, Budget: 500 * time.Millisecond, Metrics: metrics.Registry}))
	check(errors.Join(
		mgr.Add(placer),
		mgr.AddReadyzCheck("placement", func(*http.Request) error { return placer.Ready() }),
		gates.Setup(mgr),
	))

	// Every replica enforces the deadline, so that no pod stays gated while there is no leader.
	ctx := signals.SetupSignalHandler()
	go func() { check(gates.EnforceDeadline(ctx)) }()
	check(mgr.Start(ctx))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

package mirroring

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"pgregory.net/rapid"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
)

func TestFiveThousandAddressesAndOneWriteForAChange(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in")
	watcher := testmirror.Watch(t, cluster.Client, usher.Namespace)
	e := create(t, testmirror.OptIn(fleet(usher.Namespace, "fleet", 5000)))
	awaitHeld(t, e)
	if writes := watcher.Take(t); len(writes) != 50 {
		t.Fatalf("mirroring took %d writes; want 50", len(writes))
	}

	for name, edit := range map[string]func(*corev1.EndpointSubset){
		"replace":   func(s *corev1.EndpointSubset) { s.Addresses[2500].IP = "10.9.0.1" },
		"remove":    func(s *corev1.EndpointSubset) { s.Addresses = s.Addresses[1:] },
		"add":       func(s *corev1.EndpointSubset) { s.Addresses = append(s.Addresses, testmirror.Addresses("10.0.0.1")...) },
		"not ready": func(s *corev1.EndpointSubset) { s.NotReadyAddresses, s.Addresses = s.Addresses[:1], s.Addresses[1:] },
	} {
		update(t, e, func() { edit(&e.Subsets[0]) })
		awaitMirrored(t, e)
		if writes := watcher.Take(t); len(writes) != 1 {
			t.Errorf("%s took the writes %v; want one", name, writes)
		}
	}
	awaitMetrics(t, usher.Replica(), map[string]float64{"changes": 54, "endpoints_desired": 5000})

	testenv.Must(t, usher.Replica().Stop())
	awaitMetrics(t, usher.Add(t), testmirror.Gauges(slicesOf(t, testmirror.Usher, e), defaultSize))
	if writes := watcher.Take(t); len(writes) != 0 {
		t.Errorf("a restart took the writes %v; want none", writes)
	}
}

func TestRandomEditsOnARealAPIServer(t *testing.T) {
	t.Parallel()
	const size = 4
	usher := cluster.Usher(t, "--mirroring=opt-in", fmt.Sprint("--mirroring-slice-size=", size))
	e := create(t, testmirror.OptIn(testmirror.Endpoints(usher.Namespace, "db")))
	for seed := range 60 {
		subsets := rapid.Custom(func(t *rapid.T) []corev1.EndpointSubset { return testmirror.Edit(t, e.Subsets) }).Example(seed)
		update(t, e, func() { e.Subsets = subsets })
		// The edits between two checks race with the syncs.
		if seed%4 == 3 {
			testenv.Eventually(t, func() error { return testmirror.CheckHeld(t.Context(), cluster.Client, e, size) })
		}
	}
	testenv.Eventually(t, func() error {
		own := slicesOf(t, testmirror.Usher, e)
		metrics, err := usher.Replica().Metrics(t.Context())
		testenv.Must(t, err)
		for name, want := range testmirror.Gauges(own, size) {
			if got := metrics.Sum(metricPrefix + name); got != want {
				return fmt.Errorf("%s is %v; a recount gives %v", name, got, want)
			}
		}
		return testmirror.Check(e.Subsets, own, size)
	})
}

func TestOptInScope(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in")
	optedIn := map[string]string{optInLabel: "true"}
	unlabelled := create(t, fleet(usher.Namespace, "unlabelled", 1))
	elsewhere := create(t, testmirror.OptIn(fleet(cluster.Namespace(t), "elsewhere", 1)))

	e := testmirror.OptIn(fleet(usher.Namespace, "db", 3))
	testenv.Must(t, cluster.Client.Create(t.Context(), e))
	service := testmirror.Service(e)
	testenv.Must(t, cluster.Client.Create(t.Context(), service))
	awaitHeld(t, e)

	update(t, service, func() { service.Spec.Selector = map[string]string{"app": "db"} })
	awaitReleased(t, e, optedIn)
	update(t, service, func() { service.Spec.Selector = nil })
	awaitHeld(t, e)

	update(t, e, func() { e.Annotations = map[string]string{"control-plane.alpha.kubernetes.io/leader": "{}"} })
	awaitReleased(t, e, optedIn)
	update(t, e, func() { e.Annotations = nil })
	awaitHeld(t, e)

	testenv.Must(t, cluster.Client.Delete(t.Context(), service))
	awaitMirrored(t, testmirror.Endpoints(e.Namespace, e.Name))
	awaitReleased(t, unlabelled, nil)
	awaitReleased(t, elsewhere, optedIn)
	awaitMetrics(t, usher.Replica(), testmirror.Gauges(nil, defaultSize))
}

func TestSlicesAreRepairedAndDeletedWithTheirEndpoints(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in")
	e := create(t, testmirror.OptIn(fleet(usher.Namespace, "db", 250)))
	awaitHeld(t, e)

	own := slicesOf(t, testmirror.Usher, e)
	testenv.Must(t, cluster.Client.Delete(t.Context(), &own[0]))
	update(t, &own[1], func() { own[1].Endpoints[0] = discoveryv1.Endpoint{Addresses: []string{"10.9.9.9"}} })
	awaitMirrored(t, e)

	testenv.Must(t, cluster.Client.Delete(t.Context(), e))
	awaitMirrored(t, testmirror.Endpoints(e.Namespace, e.Name))
}

package placement_test

import (
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

func (s *fixture) createAtOnce(count int, image string) []*corev1.Pod {
	s.t.Helper()
	pods := make([]*corev1.Pod, count)
	var group errgroup.Group
	for i := range pods {
		pods[i] = s.pod(image)
		group.Go(func() error { return s.client.Create(s.t.Context(), pods[i]) })
	}
	testenv.Must(s.t, group.Wait())
	return pods
}

// It is not parallel, as the burst would starve tests that watch a deadline.
func TestBurstOfColdPodsCostsOneManifestRequestAReplica(t *testing.T) {
	s := newFixture(t, "--leader-elect")
	s.Add(t)
	for _, pod := range s.createAtOnce(500, s.arm64) {
		if archfilter.IsGated(pod) {
			pod = awaitUngated(t, pod)
		}
		expectPlace(t, pod, archfilter.Placed, "arm64")
	}
	for _, replica := range s.Replicas() {
		awaitMetric(t, replica, 1, "usher_placement_reviews_total")
	}
	if requests := s.registry.Requests(); requests.ManifestGETs+requests.ManifestHEADs > 2 {
		t.Errorf("two replicas made these requests: %+v", requests)
	}
}

func TestFaultyRegistryHoldsNoPodAndPlacementResumes(t *testing.T) {
	t.Parallel()
	for _, fault := range testregistry.Faults() {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			// With a hung registry, only the budget ends a pod's wait, and only the deadline removes its gate.
			s := newFixture(t, "--registry-timeout=1h", "--gate-deadline=2s")
			s.registry.SetFault(fault)
			for _, pod := range s.createAtOnce(20, s.arm64) {
				pod = awaitUngated(t, pod)
				expectPlace(t, pod, archfilter.Unknown, anywhere)
				if told := pod.Annotations[archfilter.Annotation] + s.warnings.Take(); strings.Contains(told, testregistry.FaultBody) {
					t.Errorf("the pod's author is told %s", told)
				}
			}
			if requests := s.registry.Requests(); requests.Total > 10 {
				t.Errorf("20 pods caused %+v", requests)
			}

			s.registry.SetFault(testregistry.Healthy)
			s.awaitDryRun(s.arm64, "arm64", fitting)
		})
	}
}

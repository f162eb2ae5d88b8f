package placement_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testregistry"
)

// atOnce makes any cached answer too old for the next pod.
const atOnce = "--tag-ttl=1ns"

func TestPodFollowsAMovedTag(t *testing.T) {
	t.Parallel()
	s := newFixture(t, longBudget, atOnce)
	for _, policy := range []corev1.PullPolicy{corev1.PullIfNotPresent, corev1.PullAlways} {
		for _, arch := range []string{"amd64", "arm64"} {
			image := s.registry.PushIndex("nightly:1", "linux/"+arch)
			pod := s.pod(image)
			pod.Spec.Containers[0].ImagePullPolicy = policy
			expectPlace(t, s.create(pod), archfilter.Placed, arch)
		}
	}
}

func TestOldAnswerPlacesAPodWhenTheBudgetEnds(t *testing.T) {
	t.Parallel()
	s := newFixture(t, atOnce, "--registry-timeout=1h")
	expectPlace(t, awaitUngated(t, s.create(s.pod(s.arm64))), archfilter.Placed, "arm64")
	s.registry.SetFault(testregistry.Hang)
	expectPlace(t, s.create(s.pod(s.arm64)), archfilter.Placed, "arm64")
}

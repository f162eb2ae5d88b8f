package imagearch

import (
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testregistry"
)

// movedTag returns a fixture that knows a tag as amd64, though it is now arm64. Its clock moves only when told to.
func movedTag(t *testing.T, policy corev1.PullPolicy) (*fixture, *testregistry.Registry, *corev1.Pod) {
	registry := startRegistry(t, testregistry.Options{})
	pod := podOf(registry.PushIndex("web:1", "linux/amd64"))
	pod.Spec.Containers[0].ImagePullPolicy = policy
	f := newFixture(t, Flags{Insecure: []string{registry.Host()}, Timeout: time.Hour}, Options{})
	f.freeze()
	f.expect(pod, "amd64")
	f.waitUntilIdle()
	registry.PushIndex("web:1", "linux/arm64")
	return f, registry, pod
}

var ageLimits = map[corev1.PullPolicy]time.Duration{corev1.PullIfNotPresent: 2 * defaultTagTTL, corev1.PullAlways: pullAlwaysTTL}

func TestPodsWaitForOneCheckOfAnExpiredTag(t *testing.T) {
	for policy, limit := range ageLimits {
		f, registry, pod := movedTag(t, policy)
		f.advance(limit)
		var burst sync.WaitGroup
		for range 200 {
			burst.Go(func() { f.expect(pod, "arm64") })
		}
		burst.Wait()
		f.waitUntilIdle()
		expectRequests(t, registry, 2, 1)
	}
}

func TestTagInSteadyUseIsCheckedInTheBackground(t *testing.T) {
	for policy, limit := range ageLimits {
		f, registry, pod := movedTag(t, policy)
		step := func(after time.Duration, want string, gets, heads int) {
			t.Helper()
			f.advance(after)
			f.expect(pod, want)
			f.waitUntilIdle()
			expectRequests(t, registry, gets, heads)
		}
		step(limit/2-1, "amd64", 1, 0)
		step(1, "amd64", 2, 1)
		step(0, "arm64", 2, 1)
		step(limit/2, "arm64", 2, 2)
	}
}

func TestOldAnswerIsUsedDuringASlowCheck(t *testing.T) {
	f, registry, pod := movedTag(t, corev1.PullAlways)
	registry.SetFault(testregistry.Hang)
	f.advance(time.Hour)
	if got := f.GetPodArchitectures(ended(), pod, nil); describe(got) != "amd64" || got[0].Pending {
		t.Errorf("at the end of the budget: got %+v, want the old answer", got)
	}
	f.advance(checkWaitTimeout)
	f.expect(pod, "amd64")
}

// The reconciler never waits: it asks again and again with a context that has ended.
func TestGatedPodIsPlacedByTheCheck(t *testing.T) {
	f, registry, pod := movedTag(t, corev1.PullAlways)
	registry.SetFault(testregistry.Hang)
	f.advance(time.Hour)
	pod.CreationTimestamp = metav1.NewTime(f.now())
	if got := f.GetPodArchitectures(ended(), pod, nil); !archfilter.MayLearnMore(got) {
		t.Errorf("during the check: got %+v, want it worth waiting for", got)
	}
	registry.SetFault(testregistry.Healthy)
	f.waitUntilIdle()

	f.advance(time.Minute)
	if got := f.GetPodArchitectures(ended(), pod, nil); describe(got) != "arm64" || archfilter.MayLearnMore(got) {
		t.Errorf("after the check: got %+v, want arm64 for good", got)
	}
	f.waitUntilIdle()
	expectRequests(t, registry, 2, 1)
}

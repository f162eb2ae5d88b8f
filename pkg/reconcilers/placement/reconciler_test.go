package placement

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/testregistry"
)

// What is written is tested against an API server, in e2e/placement. These reconcilers have no client.
func TestWaitsEndByTheDeadline(t *testing.T) {
	registry := testregistry.Start(testregistry.Options{})
	defer registry.Close()
	registry.SetFault(testregistry.Hang)
	resolver, err := imagearch.New(imagearch.Flags{Insecure: []string{registry.Host()}, Timeout: time.Hour}, imagearch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Now()},
		Spec: corev1.PodSpec{
			Containers:      []corev1.Container{{Image: registry.Host() + "/web:1"}},
			SchedulingGates: []corev1.PodSchedulingGate{{Name: archfilter.Gate}},
		},
	}
	for name, test := range map[string]struct {
		isLeader  bool
		age, want time.Duration
	}{
		"the leader, at first":          {true, 0, shortestPoll},
		"the leader, later":             {true, 30 * time.Second, longestPoll},
		"the leader, near the deadline": {true, time.Minute - time.Millisecond, time.Millisecond},
		"a clock that is behind":        {true, -time.Second, shortestPoll},
		"a follower, at first":          {false, 0, time.Minute - prefetchTime},
		"a follower that prefetches":    {false, time.Minute - prefetchTime, longestPoll},
		"a follower, near the deadline": {false, time.Minute - time.Millisecond, time.Millisecond},
	} {
		r := &reconciler{isLeader: test.isLeader, Gates: &Gates{
			options: Options{Placer: &placer.Placer{Resolver: resolver}, Deadline: time.Minute},
			now:     func() time.Time { return pod.CreationTimestamp.Add(test.age) },
		}}
		if got, err := r.step(t.Context(), pod); err != nil || got != test.want {
			t.Errorf("%s: waits %s, %v; want %s", name, got, err, test.want)
		}
	}
}

// A webhook can answer so, and then no event follows.
func TestConflictWithoutAChangeIsRetried(t *testing.T) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "overdue"},
		Spec:       corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{{Name: archfilter.Gate}}},
	}
	api := fake.NewClientBuilder().WithObjects(pod).WithInterceptorFuncs(interceptor.Funcs{
		Patch: func(context.Context, client.WithWatch, client.Object, client.Patch, ...client.PatchOption) error {
			return apierrors.NewConflict(corev1.Resource("pods"), pod.Name, nil)
		},
	}).Build()
	r := &reconciler{pods: api, Gates: &Gates{options: Options{Client: api}, now: time.Now}}
	result, err := r.Reconcile(t.Context(), reconcile.Request{NamespacedName: client.ObjectKeyFromObject(pod)})
	if err != nil || result.IsZero() {
		t.Errorf("got %+v, %v; want another try", result, err)
	}
}

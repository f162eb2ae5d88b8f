//go:build live

package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	streamPodInterval = 100 * time.Millisecond
	streamAppInterval = 500 * time.Millisecond
	// nobody is a scheduler that does not exist: pods that name it cost the nodes nothing.
	nobody = "nobody"
)

func idlePod(t testing.TB, namespace string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "idle-"},
		Spec:       corev1.PodSpec{SchedulerName: nobody, Containers: []corev1.Container{{Name: "main", Image: shellImage(t)}}},
	}
}

// idleApplication is submitted like any other, but its driver never starts.
func idleApplication(t testing.TB, namespace string) *spark.SparkApplication {
	app := &spark.SparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "idle-"},
		Spec: spark.SparkApplicationSpec{
			Type: "Python", SparkVersion: "4.1.2", Image: new(sparkImage(t)), MainApplicationFile: new("local:///job.py"),
		},
	}
	app.Spec.Driver.SchedulerName = new(nobody)
	return app
}

func checkSubmitted(ctx context.Context, app *spark.SparkApplication) error {
	if err := kube.Get(ctx, client.ObjectKeyFromObject(app), app); err != nil {
		return err
	}
	if state := app.Status.AppState; state.State != spark.SubmittedState {
		return fmt.Errorf("application %s is %q: %s", app.Name, state.State, state.ErrorMessage)
	}
	return nil
}

func checkPlaced(ctx context.Context, pod *corev1.Pod) error {
	if err := kube.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
		return err
	}
	if archfilter.IsGated(pod) || archfilter.RecordOf(pod).Outcome != archfilter.Placed {
		return fmt.Errorf("pod %s is unplaced, with gates %v and annotations %v", pod.Name, pod.Spec.SchedulingGates, pod.Annotations)
	}
	return nil
}

// flow is the outcome of a steady stream of objects of one kind.
type flow struct {
	mu       sync.Mutex
	sent     int
	refused  []error
	unserved []error // admitted, but never placed or submitted
}

// createSteadily creates an object at each tick until ctx ends. It waits for each to pass check, and then deletes it.
func createSteadily[T client.Object](ctx context.Context, f *flow, interval time.Duration, next func() T, check func(context.Context, T) error) {
	var inFlight sync.WaitGroup
	defer inFlight.Wait()
	record := func(errs *[]error, err error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		*errs = append(*errs, err)
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		f.sent++
		inFlight.Go(func() {
			ctx, object := context.WithoutCancel(ctx), next()
			if err := kube.Create(ctx, object); err != nil {
				record(&f.refused, err)
				return
			}
			var last error
			if wait.PollUntilContextTimeout(ctx, time.Second, timeout/2, true, func(context.Context) (bool, error) {
				last = check(ctx, object)
				return last == nil, nil
			}) == nil {
				last = kube.Delete(ctx, object)
			}
			if last != nil {
				record(&f.unserved, last)
			}
		})
	}, interval)
}

// underLoad runs disturb during a stream of pods and SparkApplications. It fails unless
// none is refused, every pod is placed and every application is submitted.
func underLoad(t *testing.T, namespace string, disturb func()) {
	t.Helper()
	var pods, apps flow
	var pouring sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	pouring.Go(func() {
		createSteadily(ctx, &pods, streamPodInterval, func() *corev1.Pod { return idlePod(t, namespace) }, checkPlaced)
	})
	pouring.Go(func() {
		createSteadily(ctx, &apps, streamAppInterval, func() *spark.SparkApplication { return idleApplication(t, namespace) }, checkSubmitted)
	})
	defer func() {
		stop()
		pouring.Wait()
		t.Logf("%d pods: %d refused, %d left unplaced; %d SparkApplications: %d refused, %d not submitted",
			pods.sent, len(pods.refused), len(pods.unserved), apps.sent, len(apps.refused), len(apps.unserved))
		for _, errs := range [][]error{pods.refused, pods.unserved, apps.refused, apps.unserved} {
			if err := errors.Join(errs[:min(len(errs), 3)]...); err != nil {
				t.Error(err)
			}
		}
	}()
	disturb()
}

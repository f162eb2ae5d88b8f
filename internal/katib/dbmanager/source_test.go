package dbmanager

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestTheReportsOfAPodThatIsGoneCountUnlessItWasReplaced(t *testing.T) {
	pod := func(role string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "gone", Labels: map[string]string{"role": role}}}
	}
	another := pod("master")
	another.UID = "another"
	for name, c := range map[string]struct {
		reporter *corev1.Pod
		left     []*corev1.Pod
		crashed  bool
	}{
		"all were cleaned up":          {pod("master"), nil, false},
		"a worker was cleaned up":      {pod("worker"), []*corev1.Pod{another}, false},
		"the primary pod was replaced": {pod("master"), []*corev1.Pod{another}, true},
	} {
		trial := builders.Trial(builders.Experiment("team", "search", 1, 1), 0)
		trial.Spec.MetricsCollector.Collector.Kind, trial.Spec.PrimaryPodLabels = v1beta1.PushCollector, another.Labels
		trial.Status.Collection = &v1beta1.MetricsCollection{Logs: []v1beta1.LogCheckpoint{attemptOf(trial, c.reporter)}}
		collection := builders.Must(Source{}.Collect(t.Context(), trial, func() {}))
		collection.Finish(trial, c.left)
		if got := collection.Progress(trial); got.Crashed != c.crashed || !got.Complete {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

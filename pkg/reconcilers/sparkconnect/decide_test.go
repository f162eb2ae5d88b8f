package sparkconnect

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// step decides at a time, with a pod that has this status, and stores the result.
func step(in *input, after time.Duration, status corev1.PodStatus) *plan {
	in.now, in.pod = in.now.Add(after), &corev1.Pod{Status: status}
	in.pod.Annotations = map[string]string{sparkpod.SpecAnnotation: in.podHash}
	p := decide(*in)
	p.summarize()
	in.connect.Status = p.status
	return p
}

func TestTheBackOffGrowsUntilAServerIsSteady(t *testing.T) {
	in := &input{connect: &v1alpha1.SparkConnect{}, podHash: "hash", now: noon}
	failed := corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"}
	for _, c := range []struct{ runs, readyFor, want time.Duration }{
		{runs: time.Hour, want: 5 * time.Second},
		{runs: 35 * time.Second, want: 10 * time.Second},
		{runs: 70 * time.Second, readyFor: 50 * time.Second, want: 30 * time.Second},
		{runs: time.Hour, want: 2 * time.Minute},
		{runs: time.Hour, readyFor: time.Minute, want: 5 * time.Second},
	} {
		since := metav1.NewTime(in.now.Add(c.runs - c.readyFor))
		step(in, c.runs, corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: since}}})
		if p := step(in, 0, failed); p.wait != c.want || p.action != 0 || len(p.events) != 1 {
			t.Fatalf("%+v: got a wait of %s, action %d and %v", c, p.wait, p.action, p.events)
		}
		if p := step(in, c.want, failed); p.action != remove || len(p.events) != 0 {
			t.Fatalf("%+v: after the wait, got action %d and %v", c, p.action, p.events)
		}
	}
}

func TestAServerThatNeverStartsIsReplaced(t *testing.T) {
	in := &input{connect: &v1alpha1.SparkConnect{}, podHash: "hash", now: noon, startTimeout: time.Minute}
	in.findings.Obstacle = "the volume does not mount"
	stuck := corev1.PodStatus{Phase: corev1.PodPending, StartTime: new(metav1.NewTime(noon))}
	if p := step(in, 10*time.Second, stuck); p.wait != 50*time.Second {
		t.Errorf("got a wait of %s, want the rest of the timeout", p.wait)
	}
	const want = "server did not start within 1m0s: the volume does not mount"
	if got := step(in, 50*time.Second, stuck).condition(v1alpha1.ConditionRestarted); got == nil || got.Message != want {
		t.Errorf("got %+v, want %q", got, want)
	}
}

// Another hash would replace every server in an upgrade.
func TestAPodsHashNeverChanges(t *testing.T) {
	connect := &v1alpha1.SparkConnect{Spec: v1alpha1.SparkConnectSpec{SparkVersion: "4.1.2", DynamicAllocation: &v1beta2.DynamicAllocation{Enabled: true}}}
	connect.Spec.Server.Service = &corev1.Service{}
	if pod, _, err := hashes(connect); pod != "217846351db5ccabd745c5944922ebe0" || err != nil {
		t.Errorf("got %s and %v", pod, err)
	}
}

package sparkapp

import (
	"fmt"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestExecutorStateIsBoundedButKeepsEveryRunningExecutor(t *testing.T) {
	p := &plan{input: input{app: &v1beta2.SparkApplication{}}}
	name := func(number int) string { return fmt.Sprint("exec-", number) }
	// The first executor runs throughout. The others come in waves, and their pods stay.
	for _, wave := range []struct{ failed, running, pending int }{{0, 10, 5}, {900, 300, 0}, {1200, 1500, 200}, {5000, 20, 20}} {
		p.executors = []*corev1.Pod{podWith(name(0), corev1.PodStatus{Phase: corev1.PodRunning})}
		for i, count := range []int{wave.failed, wave.running, wave.pending} {
			for range count {
				phase := []corev1.PodPhase{corev1.PodFailed, corev1.PodRunning, corev1.PodPending}[i]
				p.executors = append(p.executors, podWith(name(len(p.executors)), corev1.PodStatus{Phase: phase}))
			}
		}
		p.followExecutors(false)
		states := p.status.ExecutorState
		if want := min(len(p.executors), max(maxExecutors, 1+wave.running)); len(states) != want {
			t.Errorf("%+v: got %d entries, want %d", wave, len(states), want)
		}
		for _, pod := range p.executors {
			if pod.Status.Phase == corev1.PodRunning && states[pod.Name] != v1beta2.ExecutorRunningState {
				t.Fatalf("%+v: %s runs, but is %q", wave, pod.Name, states[pod.Name])
			}
		}
		p.events = nil
		if p.followExecutors(false); len(p.events) > 0 || !maps.Equal(states, p.status.ExecutorState) {
			t.Errorf("%+v: a second look changed the status, with %d Events", wave, len(p.events))
		}
	}
	if states := p.status.ExecutorState; states[name(999)] != "" || states[name(5000)] == "" {
		t.Error("want the newest failures kept")
	}
}

func TestAnExecutorThatItsDriverDeletesHasNotFailed(t *testing.T) {
	for status, want := range map[string]v1beta2.ExecutorState{
		`containerStatuses: [{name: spark, state: {terminated: {exitCode: 143}}}]`:                    "COMPLETED",
		`containerStatuses: [{name: spark, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]`: "FAILED",
		`containerStatuses: [{name: spark, state: {terminated: {exitCode: 1}}}]`:                      "FAILED",
		`conditions: [{type: DisruptionTarget, status: "True"}]`:                                      "FAILED",
	} {
		pod := podWith("exec-1", *parse[corev1.PodStatus](t, "{phase: Failed, "+status+"}"))
		pod.DeletionTimestamp = new(metav1.NewTime(noon))
		if got := executorState(pod); got != want {
			t.Errorf("%s: got %s, want %s", status, got, want)
		}
	}
}

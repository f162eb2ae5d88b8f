package schedule

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func TestEndsAreCountedOnceAndInTheirOrder(t *testing.T) {
	ended := func(name string, hour int, state v1beta2.ApplicationStateType, message string) *v1beta2.SparkApplication {
		run := &v1beta2.SparkApplication{ObjectMeta: metav1.ObjectMeta{Name: name}}
		run.Status.TerminationTime, run.Status.AppState = metav1.NewTime(at(hour)), v1beta2.ApplicationState{State: state, ErrorMessage: message}
		return run
	}
	runs := []*v1beta2.SparkApplication{
		ended("a", 5, "FAILED", "KeyError"), ended("b", 2, "COMPLETED", ""), ended("c", 1, "FAILED", "early"), ended("d", 3, "KILLED", ""), ended("e", 6, "FAILING", ""),
	}
	status := v1beta2.ScheduledSparkApplicationStatus{ConsecutiveFailures: 7, ConsecutiveSkips: 4}
	for _, wantWarnings := range []string{"[c: early d a: KeyError]", "[]"} {
		o := countEnds(status, runs)
		var warnings []string
		for _, event := range o.events {
			if event.Type == corev1.EventTypeWarning {
				warnings = append(warnings, event.Note)
			}
		}
		status = o.status
		got := fmt.Sprintf("%s %q %d %d %v", status.LastResult, status.LastResultMessage, status.ConsecutiveFailures, status.ConsecutiveSkips, warnings)
		if want := `FAILED "a: KeyError" 2 0 ` + wantWarnings; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAReplacedRunIsCountedOnceWhicheverWriteFails(t *testing.T) {
	schedule := &v1beta2.ScheduledSparkApplication{Spec: v1beta2.ScheduledSparkApplicationSpec{Schedule: "@hourly", TimeZone: "UTC", ConcurrencyPolicy: "Replace"}}
	schedule.Name, schedule.Status.NextRun = "hourly", metav1.NewTime(at(12))
	v1beta2.SetScheduledSparkApplicationDefaults(schedule)
	old := newRun(schedule, at(11))
	first := decide(schedule, []*v1beta2.SparkApplication{old}, nil, at(12))
	if len(first.counted.events) != 1 || first.status.ConsecutiveFailures != 1 {
		t.Fatalf("got %+v before the deletion, and %+v after it", first.counted, first.outcome)
	}
	schedule.Status = first.counted.status
	for failed, runs := range map[string][]*v1beta2.SparkApplication{"the deletion": {old}, "the creation": nil, "the last status": {first.start}} {
		p := decide(schedule, runs, nil, at(12))
		if p.status.LastResult != v1beta2.RunReplaced || p.status.ConsecutiveFailures != 1 || len(p.counted.events)+len(p.events) > 0 {
			t.Errorf("after %s failed: got %+v and %+v", failed, p.counted, p.outcome)
		}
	}
}

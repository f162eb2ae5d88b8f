package schedule

import (
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func at(hour int) time.Time { return time.Date(2026, 3, 1, hour, 0, 0, 0, time.UTC) }

func hours(runs ...*v1beta2.SparkApplication) (of []int) {
	for _, run := range runs {
		if run != nil {
			of = append(of, tickOf(run).UTC().Hour())
		}
	}
	return of
}

// The schedule is hourly, and each decision is made at half past twelve.
func TestDecide(t *testing.T) {
	type (
		spec   = v1beta2.ScheduledSparkApplicationSpec
		states = map[int]v1beta2.ApplicationStateType
	)
	for name, c := range map[string]struct {
		spec     spec
		next     int
		observed string
		runs     states
		want     string
	}{
		"not due":                   {next: 13, want: "start [] replace [] expire [] next 13"},
		"missed ticks make one run": {next: 3, want: "start [3] replace [] expire [] next 13"},
		"a tick that has its run":   {next: 12, runs: states{12: "RUNNING"}, want: "start [] replace [] expire [] next 13"},
		"no policy means Allow":     {next: 12, runs: states{11: "RUNNING"}, want: "start [12] replace [] expire [] next 13"},
		"Forbid looks at every run": {
			spec: spec{ConcurrencyPolicy: "Forbid"}, next: 12, runs: states{10: "PENDING_RERUN", 11: "COMPLETED"}, want: "start [] replace [] expire [] next 13",
		},
		"and so does Replace": {
			spec: spec{ConcurrencyPolicy: "Replace"}, next: 12, runs: states{9: "RUNNING", 10: "", 11: "FAILED"}, want: "start [12] replace [10 9] expire [] next 13",
		},
		"suspended, history is still pruned": {
			spec: spec{Suspend: new(true)}, next: 12, runs: states{8: "FAILED", 9: "COMPLETED", 10: "KILLED", 11: "COMPLETED"}, want: "start [] replace [] expire [9 8] next 12",
		},
		"the proof of a tick outlives its history": {
			spec: spec{SuccessfulRunHistoryLimit: new(int32(0))}, next: 12, runs: states{11: "COMPLETED", 12: "COMPLETED"}, want: "start [] replace [] expire [11] next 13",
		},
		"an edit moves the next run":          {next: 12, observed: "@daily UTC", want: "start [] replace [] expire [] next 13"},
		"the operator's stale next run moves": {next: 23, want: "start [] replace [] expire [] next 13"},
	} {
		t.Run(name, func(t *testing.T) {
			schedule := &v1beta2.ScheduledSparkApplication{Spec: c.spec}
			schedule.Name, schedule.Spec.Schedule, schedule.Spec.TimeZone = "hourly", "@hourly", "UTC"
			schedule.Status.NextRun, schedule.Status.ObservedSchedule = metav1.NewTime(at(c.next)), c.observed
			v1beta2.SetScheduledSparkApplicationDefaults(schedule)
			var runs []*v1beta2.SparkApplication
			for hour, state := range c.runs {
				run := newRun(schedule, at(hour))
				run.CreationTimestamp, run.Status.AppState.State = metav1.NewTime(at(hour)), state
				runs = append(runs, run)
			}
			p := decide(schedule, runs, nil, at(12).Add(30*time.Minute))
			got := fmt.Sprint("start ", hours(p.start), " replace ", hours(p.replaced...), " expire ", hours(p.expired...), " next ", p.status.NextRun.UTC().Hour())
			if got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAFixedScheduleRecovers(t *testing.T) {
	schedule := &v1beta2.ScheduledSparkApplication{Spec: v1beta2.ScheduledSparkApplicationSpec{Schedule: "@hourly", TimeZone: "UTC"}}
	v1beta2.SetScheduledSparkApplicationDefaults(schedule)
	schedule.Status = decide(schedule, nil, errors.New("no image"), at(1)).status
	if s := schedule.Status; s.ScheduleState != v1beta2.FailedValidationState || s.Reason != "no image" {
		t.Errorf("while invalid: got %+v", s)
	}
	if p := decide(schedule, nil, nil, at(2)); p.status.ScheduleState != v1beta2.ScheduledState || p.status.Reason != "" || p.wait != time.Hour {
		t.Errorf("once fixed: got %+v and a wait of %s", p.status, p.wait)
	}
}

func TestARunThatTheStatusMissedIsRecorded(t *testing.T) {
	schedule := &v1beta2.ScheduledSparkApplication{Spec: v1beta2.ScheduledSparkApplicationSpec{Schedule: "@hourly", TimeZone: "UTC"}}
	v1beta2.SetScheduledSparkApplicationDefaults(schedule)
	older, newer := newRun(schedule, at(11)), newRun(schedule, at(12))
	sameSecond := metav1.NewTime(at(12))
	older.CreationTimestamp, newer.CreationTimestamp = sameSecond, sameSecond
	// With only the older in sight, the cache is behind the status.
	for recorded, seen := range map[string]*v1beta2.SparkApplication{older.Name: newer, newer.Name: older} {
		schedule.Status.LastRun, schedule.Status.LastRunName = sameSecond, recorded
		if got := decide(schedule, []*v1beta2.SparkApplication{seen}, nil, at(12)).status.LastRunName; got != newer.Name {
			t.Errorf("with %s recorded and %s seen, the last run is %s", recorded, seen.Name, got)
		}
	}
}

func TestATickIsReadInEachOfTheOperatorsPrecisions(t *testing.T) {
	for _, unit := range []time.Duration{time.Minute, time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		run := &v1beta2.SparkApplication{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("top-10-", at(12).UnixNano()/int64(unit))}}
		if got := tickOf(run); !got.Equal(at(12)) {
			t.Errorf("%s is read as %s", run.Name, got)
		}
	}
}

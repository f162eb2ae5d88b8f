package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/spark/cronspec"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// recheckInterval is how soon an invalid schedule notices that its namespace's defaults, which are not watched, have repaired it.
const recheckInterval = time.Minute

// plan is what to do about a schedule, in the order of its fields.
type plan struct {
	// counted is the old status with the runs that have ended or are to be replaced. It is stored first, because those may be about to go.
	counted outcome
	// replaced are unfinished runs that are deleted before start is created.
	replaced []*v1beta2.SparkApplication
	start    *v1beta2.SparkApplication
	// expired are finished runs beyond the history limits.
	expired []*v1beta2.SparkApplication
	outcome
	// ticked is whether the status moves past a tick.
	ticked bool
	// wait is the time to the next look at the schedule, or zero if none is needed.
	wait time.Duration
}

// decide takes a schedule with its defaults and the runs that it owns. If invalid is set, it is why the schedule cannot run.
//
// A run is named for its tick, which the status holds until the run exists. So any replica that handles
// a tick, even more than once, makes the same object.
func decide(schedule *v1beta2.ScheduledSparkApplication, runs []*v1beta2.SparkApplication, invalid error, now time.Time) plan {
	p := plan{counted: countEnds(schedule.Status, runs)}
	p.status = p.counted.status
	ticks, err := cronspec.Parse(schedule.Spec.Schedule, schedule.Spec.TimeZone)
	if err = cmp.Or(invalid, err); err != nil {
		p.status.ScheduleState, p.status.Reason, p.status.NextRun = v1beta2.FailedValidationState, err.Error(), metav1.Time{}
		if schedule.Status.Reason != p.status.Reason {
			p.events = append(p.events, eventnote.Event{Type: corev1.EventTypeWarning, Reason: "FailedValidation", Action: "Schedule", Note: eventnote.Truncate(p.status.Reason)})
		}
		p.wait = recheckInterval
		return p
	}
	p.status.ScheduleState, p.status.Reason = v1beta2.ScheduledState, ""
	p.followEdit(schedule.Spec, ticks.Next(now))

	runs = slices.SortedFunc(slices.Values(runs), func(a, b *v1beta2.SparkApplication) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	if len(runs) > 0 {
		p.noteRun(runs[0])
	}
	tick := p.status.NextRun.Time
	// Until the status has moved past a tick, its run is the only proof that it fired.
	proves := func(run *v1beta2.SparkApplication) bool { return !tickOf(run).Before(tick) }
	p.keepHistory(schedule.Spec, runs, proves)

	if ptr.Deref(schedule.Spec.Suspend, false) || tick.IsZero() {
		return p
	}
	if !tick.After(now) {
		if !slices.ContainsFunc(runs, proves) {
			p.fire(schedule, runs, tick, now)
		}
		p.ticked, p.status.NextRun = true, metav1.NewTime(ticks.Next(now))
	}
	p.wait = max(0, p.status.NextRun.Sub(now))
	return p
}

// followEdit moves the next run when the schedule or its zone has changed. The Spark operator records
// neither, so its next run is kept unless the schedule has an earlier one.
func (p *plan) followEdit(spec v1beta2.ScheduledSparkApplicationSpec, next time.Time) {
	current := strings.TrimSpace(spec.Schedule + " " + spec.TimeZone)
	seen := p.status.ObservedSchedule
	if p.status.NextRun.IsZero() || seen != "" && seen != current || seen == "" && next.Before(p.status.NextRun.Time) {
		p.status.NextRun = metav1.NewTime(next)
	}
	p.status.ObservedSchedule = current
}

// noteRun records a run that the status has missed. Times are whole seconds, so the names, which hold the ticks, break a tie.
func (p *plan) noteRun(run *v1beta2.SparkApplication) {
	byName := cmp.Compare(run.Name, p.status.LastRunName)
	if byName != 0 && cmp.Or(run.CreationTimestamp.Compare(p.status.LastRun.Time), byName) > 0 {
		p.status.LastRun, p.status.LastRunName = run.CreationTimestamp, run.Name
	}
}

func (p *plan) keepHistory(spec v1beta2.ScheduledSparkApplicationSpec, runs []*v1beta2.SparkApplication, needed func(*v1beta2.SparkApplication) bool) {
	keep := func(limit int32, states ...v1beta2.ApplicationStateType) (names []string) {
		for _, run := range runs {
			switch {
			case !slices.Contains(states, run.Status.AppState.State) || !run.DeletionTimestamp.IsZero():
			case len(names) < int(limit):
				names = append(names, run.Name)
			case !needed(run):
				p.expired = append(p.expired, run)
			}
		}
		return names
	}
	p.status.PastSuccessfulRunNames = keep(*spec.SuccessfulRunHistoryLimit, v1beta2.CompletedState)
	p.status.PastFailedRunNames = keep(*spec.FailedRunHistoryLimit, v1beta2.FailedState, v1beta2.KilledState)
}

func (p *plan) fire(schedule *v1beta2.ScheduledSparkApplication, runs []*v1beta2.SparkApplication, tick, now time.Time) {
	unfinished := slices.DeleteFunc(slices.Clone(runs), func(run *v1beta2.SparkApplication) bool { return sparksubmit.Finished(run.Status) })
	switch schedule.Spec.ConcurrencyPolicy {
	case v1beta2.ConcurrencyForbid:
		if len(unfinished) > 0 {
			p.status.ConsecutiveSkips++
			p.miss(v1beta2.RunSkipped, "RunSkipped", unfinished[0],
				fmt.Sprintf("Skipped the run of %s: %s has not finished", tick.UTC().Format(time.RFC3339), unfinished[0].Name))
			return
		}
	case v1beta2.ConcurrencyReplace:
		p.replaced = unfinished
		p.countReplaced(tick)
	}
	p.start = newRun(schedule, tick)
	p.status.LastRun, p.status.LastRunName = metav1.NewTime(now), p.start.Name
}

// countReplaced counts each replaced run once, however often its tick is handled.
func (p *plan) countReplaced(tick time.Time) {
	counted, when := &p.counted.status, ", which had not finished at "+tick.UTC().Format(time.RFC3339)
	if counted.LastResult == v1beta2.RunReplaced && strings.HasSuffix(counted.LastResultMessage, when) {
		return
	}
	for _, run := range p.replaced {
		// One that is being deleted was counted then.
		if run.DeletionTimestamp.IsZero() {
			counted.ConsecutiveFailures++
			p.counted.miss(v1beta2.RunReplaced, "RunReplaced", run, "Replaced "+run.Name+when)
		}
	}
	p.status.ConsecutiveFailures, p.status.LastResult, p.status.LastResultMessage = counted.ConsecutiveFailures, counted.LastResult, counted.LastResultMessage
}

func newRun(schedule *v1beta2.ScheduledSparkApplication, tick time.Time) *v1beta2.SparkApplication {
	run := sparksubmit.ScheduledRun(schedule)
	run.Name = fmt.Sprintf("%s-%d", schedule.Name, tick.UnixNano())
	run.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(schedule, v1beta2.GroupVersion.WithKind(v1beta2.ScheduledSparkApplicationKind))}
	return run
}

// tickOf reads the time in a run's name. The Spark operator puts the moment of creation there, which is never before the tick.
// It can be set to count minutes, seconds, milliseconds or microseconds, which the number of digits tells apart.
func tickOf(run *v1beta2.SparkApplication) time.Time {
	digits := run.Name[strings.LastIndexByte(run.Name, '-')+1:]
	count, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return time.Time{}
	}
	unit := map[int]time.Duration{8: time.Minute, 10: time.Second, 13: time.Millisecond, 16: time.Microsecond}[len(digits)]
	return time.Unix(0, count*int64(cmp.Or(unit, time.Nanosecond)))
}

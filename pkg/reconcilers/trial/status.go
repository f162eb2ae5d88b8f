package trial

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// untilCheckpoint is the time until progress through a log may be written again.
func (p *plan) untilCheckpoint() time.Duration {
	written := p.writtenAt
	if written.IsZero() && p.before.LastReconcileTime != nil {
		written = p.before.LastReconcileTime.Time
	}
	return written.Add(recheck).Sub(p.now)
}

// worthWriting holds back a change that is only progress through a log, or a new message for a stall, until a checkpoint is due.
// Each write causes another reconcile, so an error whose text varies would otherwise be retried with no back-off.
// The first metrics are written at once: after a restart, a checkpoint is what shows that lines are missing.
func worthWriting(before, after *v1beta1.TrialStatus, checkpointDue bool) bool {
	switch {
	case !slices.EqualFunc(urgent(before.Conditions), urgent(after.Conditions), sameState),
		len(gapsOf(before)) != len(gapsOf(after)),
		!equality.Semantic.DeepEqual(before.LastFailure, after.LastFailure),
		before.Observation == nil && after.Observation != nil:
		return true
	case !checkpointDue:
		return false
	}
	// A push changes the collection, and leaves what follows from it to be written here.
	return !equality.Semantic.DeepEqual(before.Collection, after.Collection) || !equality.Semantic.DeepEqual(before.Observation, after.Observation) ||
		!equality.Semantic.DeepEqual(before.Conditions, after.Conditions)
}

// urgent leaves out Diverged, which a trial can turn on and off with every line.
func urgent(conditions v1beta1.Conditions) v1beta1.Conditions {
	return slices.DeleteFunc(slices.Clone(conditions), func(c v1beta1.Condition) bool { return c.Type == v1beta1.TrialDiverged })
}

// sameState treats any two stalls as the same, as a webhook may vary its status code too.
func sameState(a, b v1beta1.Condition) bool {
	return a.Type == b.Type && a.Status == b.Status && (a.Reason == b.Reason || a.Type == v1beta1.Stalled)
}

func gapsOf(status *v1beta1.TrialStatus) []string {
	if status.Collection == nil {
		return nil
	}
	return status.Collection.Gaps
}

// eventsOf returns an Event for each change of a status. Those about the job have Katib's reasons.
func eventsOf(before, after *v1beta1.TrialStatus) (events []eventnote.Event) {
	for _, gap := range gapsOf(after)[min(len(gapsOf(before)), len(gapsOf(after))):] {
		event := eventnote.Warning("MetricsGap", "%s", gap)
		event.Action = "Collect"
		events = append(events, event)
	}
	for _, c := range after.Conditions {
		if old := before.Conditions.Get(c.Type); c.Status != corev1.ConditionTrue || (old != nil && old.Status == c.Status && old.Reason == c.Reason) {
			continue
		}
		switch c.Type {
		case v1beta1.TrialQueued, v1beta1.TrialRunning, v1beta1.TrialSucceeded, v1beta1.TrialFailed:
			events = append(events, eventnote.Normal("Job"+string(c.Type), "%s", c.Message))
		case v1beta1.TrialEarlyStopped, v1beta1.TrialKilled:
			events = append(events, eventnote.Normal(c.Reason, "%s", c.Message))
		case v1beta1.TrialCrashed, v1beta1.TrialDiverged, v1beta1.TrialAmbiguousMetric:
			events = append(events, eventnote.Warning(string(c.Type), "%s", c.Message))
		case v1beta1.TrialMetricsUnavailable, v1beta1.Stalled:
			events = append(events, eventnote.Warning(c.Reason, "%s", c.Message))
		}
	}
	return events
}

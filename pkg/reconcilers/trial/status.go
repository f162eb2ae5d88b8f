package trial

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// worthWriting holds back a change that is only progress through a log, or a new message for a stall, until a checkpoint is due.
// Each write causes another reconcile, so an error whose text varies would otherwise be retried with no back-off.
// The first metrics are written at once: after a restart, a checkpoint is what shows that lines are missing.
func worthWriting(before, after *v1beta1.TrialStatus, now time.Time) bool {
	switch {
	case !slices.EqualFunc(before.Conditions, after.Conditions, sameState),
		len(gapsOf(before)) != len(gapsOf(after)),
		before.Observation == nil && after.Observation != nil:
		return true
	case before.LastReconcileTime != nil && now.Sub(before.LastReconcileTime.Time) < recheck:
		return false
	}
	return !equality.Semantic.DeepEqual(before.Collection, after.Collection) || !equality.Semantic.DeepEqual(before.Conditions, after.Conditions)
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
		case v1beta1.TrialEarlyStopped:
			events = append(events, eventnote.Normal(c.Reason, "%s", c.Message))
		case v1beta1.TrialMetricsUnavailable, v1beta1.Stalled:
			events = append(events, eventnote.Warning(c.Reason, "%s", c.Message))
		}
	}
	return events
}

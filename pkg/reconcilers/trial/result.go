package trial

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// noteMetrics puts the metrics into the status, with the conditions that qualify them.
func (p *plan) noteMetrics() {
	status, progress := &p.trial.Status, p.progress
	if progress.Observation == nil {
		// The collection could not be started.
		return
	}
	if saved := progress.Saved; len(saved.Logs)+len(saved.Gaps) > 0 {
		status.Collection = &saved
	}
	if status.Observation, status.History = nil, progress.History; len(progress.Saved.Metrics) > 0 || progress.Complete {
		status.Observation = progress.Observation
	}
	var diverged, ambiguous string
	for _, metric := range progress.Saved.Metrics {
		if _, finite := decode.Float(metric.Latest); !finite && metric.Text == "" && metric.Name == p.trial.Spec.Objective.ObjectiveMetricName {
			diverged = fmt.Sprintf("The trial has diverged: the latest report of %s is %s", metric.Name, metric.Latest)
		}
		if names := strings.Fields(metric.MatchedAs); len(names) > 1 && ambiguous == "" {
			ambiguous = fmt.Sprintf("The log has %s, which all count as %s: name the one that you mean in full", strings.Join(names, " and "), metric.Name)
		}
	}
	p.note(v1beta1.TrialDiverged, diverged != "", "NotFinite", diverged)
	p.note(v1beta1.TrialAmbiguousMetric, ambiguous != "", "SeveralNames", ambiguous)
}

// conclude ends the trial if its job has ended or is to be stopped.
func (p *plan) conclude() {
	trial, result, status := p.trial, p.result, &p.trial.Status
	value, measured := trialmetrics.Value(trial.Spec.Objective, status.Observation)
	// A job's own verdict outranks the state of its pods.
	jobEnded := result != nil && result.reason == ""
	crashed := p.progress.Crashed || (!jobEnded && status.Conditions.IsTrue(v1beta1.TrialCrashed))
	if status.ObjectiveValue, measured = "", measured && !crashed; measured {
		status.ObjectiveValue = strconv.FormatFloat(value, 'g', 6, 64)
	}
	switch {
	case result == nil:
		if why := earlystop.ShouldStop(trial, p.early(), p.rivals); why != "" && !crashed {
			p.finish(v1beta1.TrialEarlyStopped, v1beta1.TrialEarlyStoppedReason, why)
		}
	case !p.progress.Complete:
	case result.reason == v1beta1.StoppedReason && measured:
		p.finish(v1beta1.TrialEarlyStopped, result.reason, result.detail)
	case result.reason == v1beta1.StoppedReason:
		p.finish(v1beta1.TrialKilled, result.reason, result.detail+", which had no result yet")
	case result.failed && result.reason != "":
		p.finishWithCause(v1beta1.TrialFailed, result.reason, result.detail)
	case result.failed:
		p.finishWithCause(v1beta1.TrialFailed, v1beta1.TrialFailedReason, "The job failed: "+cmp.Or(result.detail, "its failureCondition holds"))
	case measured, trialmetrics.Text(trial) != "" && !crashed:
		p.finish(v1beta1.TrialSucceeded, v1beta1.TrialSucceededReason, "Trial has succeeded")
	default:
		p.finishWithCause(v1beta1.TrialMetricsUnavailable, v1beta1.TrialMetricsUnavailableReason, p.whyUnmeasured())
	}
}

// finishWithCause ends a trial that has no result. It names the last crash, or else keeps the end of the log.
func (p *plan) finishWithCause(state v1beta1.ConditionType, reason, message string) {
	status := &p.trial.Status
	status.ObjectiveValue = ""
	if logs := p.progress.Saved.Logs; status.LastFailure != nil {
		message += ". " + causeOf(status)
	} else if len(logs) > 0 {
		p.quote(triallogs.Run{Pod: logs[len(logs)-1].Pod, Container: p.trial.Spec.PrimaryContainerName})
	}
	p.finish(state, reason, message)
}

func (p *plan) finish(state v1beta1.ConditionType, reason, message string) {
	status := &p.trial.Status
	for _, caveat := range []v1beta1.ConditionType{v1beta1.TrialDiverged, v1beta1.TrialAmbiguousMetric} {
		if condition := status.Conditions.Get(caveat); condition != nil {
			message += ". " + condition.Message
		}
	}
	if gaps := gapsOf(status); len(gaps) > 0 {
		message += ". Its metrics have a gap: " + gaps[0]
	}
	status.CompletionTime = new(metav1.NewTime(p.now))
	status.Conditions.Remove(v1beta1.TrialQueued)
	status.Conditions.Remove(v1beta1.TrialCrashed)
	status.Conditions.Finish(state, reason, eventnote.Truncate(message), p.now)
}

func (p *plan) whyUnmeasured() string {
	container, name := trialspec.ReportingContainer(p.trial), p.trial.Spec.Objective.ObjectiveMetricName
	format, _ := collector.FormatOf(&p.trial.Spec.MetricsCollector)
	switch {
	case len(p.progress.Saved.Logs) == 0 && format.Pushed:
		return fmt.Sprintf("The job succeeded, but its container %q sent no report to the DB manager", container)
	case len(p.progress.Saved.Logs) == 0:
		return fmt.Sprintf("The job succeeded, but no primary pod with the container %q was there to read: check primaryPodLabels and primaryContainerName", container)
	case p.progress.Crashed && format.Pushed:
		return "The job succeeded, but only an attempt that failed has reported"
	case p.progress.Crashed:
		return "The job succeeded, but its primary container did not"
	case p.trial.Status.Conditions.IsTrue(v1beta1.TrialDiverged):
		return fmt.Sprintf("The job succeeded, but %q has no finite value under the strategy %s", name, trialmetrics.Strategy(p.trial.Spec.Objective, name))
	case format.Pushed:
		return fmt.Sprintf("The job succeeded, but none of its reports was of %q", name)
	case format.Events:
		return fmt.Sprintf("The job succeeded, but no event file under %s has a scalar whose tag matches %q", collector.SidecarOf(&p.trial.Spec.MetricsCollector).SharedDir, name)
	}
	return fmt.Sprintf("The job succeeded, but the log of the container %q held no finite value of %q", container, name)
}

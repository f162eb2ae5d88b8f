package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// verdict is how a job ended.
type verdict struct {
	failed bool
	// detail is what the job said of it.
	detail string
}

// judgeJob returns nil while neither of the trial's conditions holds. Failure is tested first.
func judgeJob(trial *v1beta1.Trial, job *unstructured.Unstructured) *verdict {
	encoded, err := job.MarshalJSON()
	if err != nil {
		return &verdict{failed: true, detail: err.Error()}
	}
	match, failed := trialspec.ConditionHolds(encoded, trial.Spec.FailureCondition)
	if !failed {
		var succeeded bool
		if match, succeeded = trialspec.ConditionHolds(encoded, trial.Spec.SuccessCondition); !succeeded {
			return nil
		}
	}
	said := []string{match.Get("reason").Str, match.Get("message").Str, match.Get("errorMessage").Str}
	return &verdict{failed: failed, detail: strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), ": ")}
}

func markCreated(trial *v1beta1.Trial, now time.Time) {
	if !trial.Status.Conditions.IsTrue(v1beta1.TrialCreated) {
		trial.Status.StartTime = new(metav1.NewTime(now))
		trial.Status.Conditions.Set(v1beta1.TrialCreated, corev1.ConditionTrue, v1beta1.TrialCreatedReason, "Trial is created", now)
	}
}

func markRunning(trial *v1beta1.Trial, now time.Time) {
	trial.Status.Conditions.Set(v1beta1.TrialRunning, corev1.ConditionTrue, v1beta1.TrialRunningReason, "Trial is running", now)
}

// conclude puts what the logs held into the status, and ends the trial if its job has ended or is to be stopped.
func conclude(trial *v1beta1.Trial, ended *verdict, progress triallogs.Progress, now time.Time) {
	if saved := progress.Saved; len(saved.Logs)+len(saved.Gaps) > 0 {
		trial.Status.Collection = &saved
	}
	if len(progress.Saved.Metrics) > 0 || progress.Complete {
		trial.Status.Observation = progress.Observation
	}
	_, measured := trialmetrics.Value(trial.Spec.Objective, progress.Observation)
	switch {
	case ended == nil:
		if why := whyStop(trial, progress.FirstReports); why != "" {
			finish(trial, v1beta1.TrialEarlyStopped, v1beta1.TrialEarlyStoppedReason, why, now)
		}
	case !progress.Complete:
	case ended.failed:
		finish(trial, v1beta1.TrialFailed, v1beta1.TrialFailedReason, "The job failed: "+cmp.Or(ended.detail, "its failureCondition holds"), now)
	case measured:
		finish(trial, v1beta1.TrialSucceeded, v1beta1.TrialSucceededReason, "Trial has succeeded", now)
	default:
		finish(trial, v1beta1.TrialMetricsUnavailable, v1beta1.TrialMetricsUnavailableReason, whyUnmeasured(trial, progress), now)
	}
}

func finish(trial *v1beta1.Trial, state v1beta1.ConditionType, reason, message string, now time.Time) {
	if gaps := gapsOf(&trial.Status); len(gaps) > 0 {
		message += ". Its metrics have a gap: " + gaps[0]
	}
	trial.Status.CompletionTime = new(metav1.NewTime(now))
	trial.Status.Conditions.Finish(state, reason, stall.Shorten(message), now)
}

func whyUnmeasured(trial *v1beta1.Trial, progress triallogs.Progress) string {
	container := trialspec.LogContainer(trial)
	if len(progress.Saved.Logs) == 0 {
		return fmt.Sprintf("The job succeeded, but no primary pod with the container %q was there to read: check primaryPodLabels and primaryContainerName", container)
	}
	return fmt.Sprintf("The job succeeded, but the log of the container %q held no finite value of %q", container, trial.Spec.Objective.ObjectiveMetricName)
}

// startStep is how many of the objective's first reports are summed up for early stopping, or 0.
func startStep(trial *v1beta1.Trial) int {
	if rules := trial.Spec.EarlyStoppingRules; len(rules) > 0 {
		return rules[0].StartStep
	}
	// The first trials get no rule: they are what the rule is made from.
	step, _ := strconv.Atoi(trial.Spec.Labels[v1beta1.LabelStartStep])
	return step
}

// whyStop returns why the trial's rule stops it, or "". The firstReports does not change after the start step, so neither does the answer.
func whyStop(trial *v1beta1.Trial, firstReports trialmetrics.FirstReports) string {
	if len(trial.Spec.EarlyStoppingRules) == 0 {
		return ""
	}
	rule := trial.Spec.EarlyStoppingRules[0]
	threshold, err := strconv.ParseFloat(rule.Value, 64)
	if err != nil || rule.Name != trial.Spec.Objective.ObjectiveMetricName || rule.StartStep < 1 || firstReports.Reports < int64(rule.StartStep) {
		return ""
	}
	if (rule.Comparison == v1beta1.ComparisonTypeLess && firstReports.Best < threshold) ||
		(rule.Comparison == v1beta1.ComparisonTypeGreater && firstReports.Best > threshold) {
		return fmt.Sprintf("The best %s of the first %d reports was %g, which is %s than %s", rule.Name, rule.StartStep, firstReports.Best, rule.Comparison, rule.Value)
	}
	return ""
}

// worthWriting holds back what is only progress through a log, or new words for the same stall, until a checkpoint is due.
// Each write brings another pass, so a refusal whose words vary would otherwise never be backed off from.
// The first metrics go at once: after a restart, a checkpoint is what shows that lines are missing.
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

// sameState takes any two stalls for the same, as a webhook may vary its status code too.
func sameState(a, b v1beta1.Condition) bool {
	return a.Type == b.Type && a.Status == b.Status && (a.Reason == b.Reason || a.Type == v1beta1.Stalled)
}

func gapsOf(status *v1beta1.TrialStatus) []string {
	if status.Collection == nil {
		return nil
	}
	return status.Collection.Gaps
}

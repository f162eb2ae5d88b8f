package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// reconcileTrial makes one pass over a trial that has not ended, and writes its status at most once.
func (r *reconciler) reconcileTrial(ctx context.Context, trial *v1beta1.Trial) error {
	run, err := r.runs.of(trial)
	if err == nil && run.outdated == trial.ResourceVersion {
		return errStale
	}
	before, version, now := trial.Status.DeepCopy(), trial.ResourceVersion, r.clock.Now()
	markCreated(trial, now)
	if err != nil {
		err = stall.New(stall.Unsupported, "%v", err)
	} else if err = r.advance(ctx, trial, run); errors.Is(err, errStale) {
		return err
	}
	err = stall.Record(&trial.Status.Conditions, err, now)
	if !worthWriting(before, &trial.Status, now) {
		return err
	}

	trial.Status.LastReconcileTime = new(metav1.NewTime(now))
	if writeErr := r.client.Status().Update(ctx, trial); writeErr != nil {
		return cmp.Or(client.IgnoreNotFound(fmt.Errorf("write the status: %w", writeErr)), errStale)
	}
	if run != nil && trial.ResourceVersion != version {
		run.outdated = version
	}
	r.announce(trial, before)
	return err
}

// advance brings trial.Status up to date with the job and its logs, and returns what holds the trial up.
func (r *reconciler) advance(ctx context.Context, trial *v1beta1.Trial, run *run) error {
	if err := r.mayRun(trial); err != nil {
		return err
	}
	var trouble error
	if !run.sealed {
		job, err := r.ensureJob(ctx, trial, run)
		if apierrors.IsInvalid(err) {
			// A Trial's job never changes, so no retry can help. Other parameters may.
			finish(trial, v1beta1.TrialFailed, v1beta1.TrialFailedReason, fmt.Sprintf("Could not %v", err), r.clock.Now())
			return nil
		}
		if err != nil {
			return err
		}
		markRunning(trial, r.clock.Now())
		trouble = r.followJob(ctx, trial, run, job)
	}
	progress := run.logs.Progress()
	if conclude(trial, run.verdict, progress, r.clock.Now()); trial.IsCompleted() {
		return nil
	}
	if trouble == nil && progress.Failure != nil {
		return stall.New(stall.LogsUnreadable, "Cannot %v", progress.Failure)
	}
	return trouble
}

// followJob tells the logs which containers to read and, once the job has ended, that they are the last.
func (r *reconciler) followJob(ctx context.Context, trial *v1beta1.Trial, run *run, job *unstructured.Unstructured) error {
	now := r.clock.Now()
	if run.verdict == nil {
		if run.verdict, run.judgedAt = judgeJob(trial, job), now; run.verdict != nil {
			// Usher may since have been given the right to read an owner.
			maps.DeleteFunc(run.owned, func(_ types.UID, owned bool) bool { return !owned })
		}
	}
	pods, err := r.podsOf(ctx, trial, run, job)
	if err != nil {
		return err
	}
	containers := logContainers(trial, pods)
	switch {
	case run.verdict == nil:
		run.logs.Follow(containers)
		return diagnose(trial, job, pods, now)
	case collectorIsFlushing(trial, pods) && now.Sub(run.judgedAt) < flushGrace:
		run.logs.Follow(containers)
	default:
		run.logs.Finish(containers)
		run.sealed = true
	}
	return nil
}

// announce records an event for each change that was written. Those about the job have Katib's reasons.
func (r *reconciler) announce(trial *v1beta1.Trial, before *v1beta1.TrialStatus) {
	for _, gap := range gapsOf(&trial.Status)[min(len(gapsOf(before)), len(gapsOf(&trial.Status))):] {
		r.events.Eventf(trial, nil, corev1.EventTypeWarning, "MetricsGap", "Collect", "%s", gap)
	}
	for _, condition := range trial.Status.Conditions {
		old := before.Conditions.Get(condition.Type)
		if condition.Status != corev1.ConditionTrue || (old != nil && old.Status == condition.Status && old.Reason == condition.Reason) {
			continue
		}
		severity, reason := corev1.EventTypeNormal, condition.Reason
		switch condition.Type {
		case v1beta1.TrialCreated:
			continue
		case v1beta1.TrialRunning, v1beta1.TrialSucceeded, v1beta1.TrialFailed:
			reason = "Job" + string(condition.Type)
		case v1beta1.TrialMetricsUnavailable, v1beta1.Stalled:
			severity = corev1.EventTypeWarning
		}
		r.events.Eventf(trial, nil, severity, reason, "Reconcile", "%s", condition.Message)
	}
}

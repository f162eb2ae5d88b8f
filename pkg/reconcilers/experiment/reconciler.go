package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ReconcileExperiment makes one pass over an Experiment: it judges the trials so far, starts or deletes
// trials as the budgets ask, and writes the status and the Suggestion.
func (r *Reconciler) ReconcileExperiment(ctx context.Context, exp *v1beta1.Experiment) error {
	if exp.DeletionTimestamp != nil {
		return nil
	}
	// One that was stored while no webhook was registered has no defaults.
	v1beta1.SetExperimentDefaults(exp)
	trials, err := r.trialsOf(ctx, exp)
	if err != nil {
		return err
	}
	before := exp.Status.DeepCopy()
	now := r.clock.Now()

	judge(exp, trials, now)
	var trialsErr error
	requests := len(trials)
	if !exp.IsCompleted() {
		requests += planTrials(exp, trials).add
		trials, trialsErr = r.ReconcileTrials(ctx, exp, trials)
		if errors.Is(trialsErr, errStale) {
			return trialsErr
		}
		trialsErr = conclude(exp, trials, trialsErr, now)
	}
	if err := r.writeStatus(ctx, exp, before); err != nil {
		return err
	}
	return cmp.Or(trialsErr, r.writeSuggestion(ctx, exp, trials, requests))
}

// trialsOf returns the Trials that exp owns, in the order they were suggested. They belong to the cache.
func (r *Reconciler) trialsOf(ctx context.Context, exp *v1beta1.Experiment) ([]*v1beta1.Trial, error) {
	var list v1beta1.TrialList
	if err := r.client.List(ctx, &list, client.InNamespace(exp.Namespace),
		client.MatchingFields{ownerIndex: string(exp.UID)}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list Trials: %w", err)
	}
	trials := make([]*v1beta1.Trial, len(list.Items))
	for i := range list.Items {
		trials[i] = &list.Items[i]
	}
	slices.SortFunc(trials, trialmetrics.BySuggestion)
	if isSettled(exp) {
		return trials, nil
	}
	return trials, r.confirmDeleted(ctx, exp, indexAfter(trials))
}

// confirmDeleted makes sure that the newest trials, from an index on, are missing from the cache because they were deleted.
func (r *Reconciler) confirmDeleted(ctx context.Context, exp *v1beta1.Experiment, from int) error {
	for index := from; index < min(int(exp.Status.NextTrialIndex), from+trialspec.MaxParallelTrials); index++ {
		err := r.live.Get(ctx, client.ObjectKey{Namespace: exp.Namespace, Name: trialName(exp, index)}, &v1beta1.Trial{})
		if err == nil {
			return errStale
		}
		if !apierrors.IsNotFound(err) {
			return fmt.Errorf("read a Trial: %w", err)
		}
	}
	return nil
}

func (r *Reconciler) writeStatus(ctx context.Context, exp *v1beta1.Experiment, before *v1beta1.ExperimentStatus) error {
	if equality.Semantic.DeepEqual(before, &exp.Status) {
		return nil
	}
	exp.Status.LastReconcileTime = new(metav1.NewTime(r.clock.Now()))
	if err := r.client.Status().Update(ctx, exp); err != nil {
		return fmt.Errorf("write the status: %w", err)
	}
	last := exp.Status.Conditions[len(exp.Status.Conditions)-1]
	if old := before.Conditions.Get(last.Type); old != nil && old.Reason == last.Reason && old.Status == last.Status {
		return nil
	}
	switch last.Type {
	case v1beta1.Stalled, v1beta1.ExperimentFailed:
		r.events.Eventf(exp, nil, corev1.EventTypeWarning, last.Reason, "Reconcile", "%s", last.Message)
	case v1beta1.ExperimentSucceeded:
		r.events.Eventf(exp, nil, corev1.EventTypeNormal, last.Reason, "Reconcile", "%s", last.Message)
	}
	return nil
}

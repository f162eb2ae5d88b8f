package experiment

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// recordedBytes is about how much of the newest assignments a Suggestion lists. The Trials hold them all.
	recordedBytes = 16 << 10
	// refreshEvery spares the API server two large writes for each trial.
	refreshEvery = 30 * time.Second
)

// refreshSuggestion writes the Suggestion at the first trial and at the end, and between them at most once in refreshEvery.
// If it puts the write off, it returns the time until that is due.
func (r *Reconciler) refreshSuggestion(ctx context.Context, p *plan) (due time.Duration, err error) {
	if p.exp.IsCompleted() {
		r.refreshed.Delete(p.exp.UID)
	} else if next, recent := r.refreshed.Get(p.exp.UID); recent {
		return max(next.(time.Time).Sub(p.now), batchDelay), nil
	}
	if err = r.writeSuggestion(ctx, p); err == nil && len(p.trials) > 0 && !p.exp.IsCompleted() {
		r.refreshed.Set(p.exp.UID, p.now.Add(refreshEvery), refreshEvery)
	}
	return 0, err
}

// writeSuggestion keeps the Suggestion that Katib's users look at. It is a record of the Trials, and of a service's unused points.
func (r *Reconciler) writeSuggestion(ctx context.Context, p *plan) error {
	exp, requests, hasService := p.exp, p.requests, r.options.Algorithms.For(&p.exp.Spec) != ""
	suggestion, err := r.suggestionOf(ctx, exp, requests)
	switch {
	case err != nil:
		return err
	case !metav1.IsControlledBy(suggestion, exp):
		// It is left from an earlier experiment of this name, and its deletion will requeue this one.
		return nil
	case int(suggestion.Spec.Requests) != requests, suggestion.Spec.ResumePolicy != exp.Spec.ResumePolicy:
		patch := client.MergeFrom(suggestion.DeepCopy())
		suggestion.Spec.Requests, suggestion.Spec.ResumePolicy = int32(requests), exp.Spec.ResumePolicy
		err = r.clients.Client.Patch(ctx, suggestion, patch)
	}
	if err != nil {
		return fmt.Errorf("write the Suggestion: %w", err)
	}

	status := suggestionStatus(exp, p.trials, suggestion.Status, hasService, p.now)
	status.Suggestions = append(status.Suggestions, unused(suggestion, p.nextIndex())...)
	if equality.Semantic.DeepEqual(status, suggestion.Status) {
		return nil
	}
	if hasService && status.CompletionTime != nil {
		// The status comes second, so that a failure here is tried again.
		if err := r.stopService(ctx, exp); err != nil {
			return err
		}
	}
	suggestion.Status = status
	if err := r.clients.Client.Status().Update(ctx, suggestion); err != nil {
		return fmt.Errorf("write the Suggestion's status: %w", err)
	}
	return nil
}

// suggestionOf returns the Suggestion of the experiment's name, and creates it if there is none.
func (r *Reconciler) suggestionOf(ctx context.Context, exp *v1beta1.Experiment, requests int) (*v1beta1.Suggestion, error) {
	suggestion := &v1beta1.Suggestion{}
	err := r.clients.Live.Get(ctx, client.ObjectKeyFromObject(exp), suggestion)
	if apierrors.IsNotFound(err) {
		suggestion = newSuggestion(exp, requests)
		err = r.clients.Client.Create(ctx, suggestion)
	}
	if err != nil {
		return nil, fmt.Errorf("write the Suggestion: %w", err)
	}
	return suggestion, nil
}

func newSuggestion(exp *v1beta1.Experiment, requests int) *v1beta1.Suggestion {
	suggestion := &v1beta1.Suggestion{ObjectMeta: ownedBy(exp, exp.Name), Spec: v1beta1.SuggestionSpec{
		Algorithm:     exp.Spec.Algorithm.DeepCopy(),
		EarlyStopping: exp.Spec.EarlyStopping.DeepCopy(),
		Requests:      int32(requests),
		ResumePolicy:  exp.Spec.ResumePolicy,
	}}
	suggestion.Labels[v1beta1.LabelSuggestionName] = exp.Name
	return suggestion
}

// suggestionStatus returns a status that shares nothing with its arguments.
func suggestionStatus(exp *v1beta1.Experiment, trials []*v1beta1.Trial, old v1beta1.SuggestionStatus, hasService bool, now time.Time) v1beta1.SuggestionStatus {
	status := old
	status.SuggestionCount = int32(len(trials))
	status.Suggestions = newestAssignments(trials)
	status = *status.DeepCopy()

	conditions := &status.Conditions
	if !conditions.IsTrue(v1beta1.SuggestionCreated) {
		status.StartTime = new(metav1.NewTime(now))
		conditions.Set(v1beta1.SuggestionCreated, corev1.ConditionTrue, v1beta1.SuggestionCreatedReason, "Suggestion is created", now)
	}
	if !conditions.IsTrue(v1beta1.SuggestionDeploymentReady) && (!hasService || len(trials) > 0) {
		where := "inside Usher"
		if hasService {
			where = "in pod " + serviceKey(exp).Name
		}
		conditions.Set(v1beta1.SuggestionDeploymentReady, corev1.ConditionTrue, v1beta1.SuggestionDeploymentReadyReason, "The algorithm runs "+where, now)
		conditions.MoveLast(v1beta1.SuggestionRunning)
	}
	switch {
	case !exp.IsCompleted() || exp.Spec.ResumePolicy == v1beta1.LongRunning:
		status.CompletionTime = nil
		conditions.Remove(v1beta1.SuggestionSucceeded)
		conditions.Set(v1beta1.SuggestionRunning, corev1.ConditionTrue, v1beta1.SuggestionRunningReason, "Suggestion is running", now)
	case !conditions.IsTrue(v1beta1.SuggestionSucceeded):
		status.CompletionTime = new(metav1.NewTime(now))
		conditions.Finish(v1beta1.SuggestionSucceeded, v1beta1.SuggestionSucceededReason, "The experiment has ended", now)
	}
	return status
}

func newestAssignments(trials []*v1beta1.Trial) []v1beta1.TrialAssignment {
	const perEntry, perParameter = 200, 24 // JSON around the names and values
	var assignments []v1beta1.TrialAssignment
	size := 0
	for _, trial := range slices.Backward(trials) {
		if size >= recordedBytes {
			break
		}
		size += perEntry
		for _, parameter := range trial.Spec.ParameterAssignments {
			size += perParameter + len(parameter.Name) + len(parameter.Value)
		}
		assignments = append(assignments, v1beta1.TrialAssignment{
			Name:                 trial.Name,
			ParameterAssignments: trial.Spec.ParameterAssignments,
			EarlyStoppingRules:   trial.Spec.EarlyStoppingRules,
			Labels:               trial.Spec.Labels,
		})
	}
	slices.Reverse(assignments)
	return assignments
}

package experiment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxBatch is the most trials added in one pass, so that a wide experiment starts soon and holds no worker long.
const maxBatch = 16

var experimentKind = v1beta1.GroupVersion.WithKind("Experiment")

// ReconcileTrials creates or deletes Trials until as many are active as the budgets allow. It takes the
// experiment's trials in the order they were suggested and returns them as they then stand, even with an error.
func (r *Reconciler) ReconcileTrials(ctx context.Context, exp *v1beta1.Experiment, trials []*v1beta1.Trial) ([]*v1beta1.Trial, error) {
	plan := planTrials(exp, trials)
	if plan.add == 0 && len(plan.remove) == 0 {
		return trials, nil
	}
	if err := r.confirmCurrent(ctx, exp); err != nil {
		return trials, err
	}
	if plan.add == 0 {
		return r.deleteTrials(ctx, trials, plan.remove)
	}

	if err := refusedTrials(trials); err != nil {
		return trials, err
	}
	template, err := r.template(ctx, exp)
	if err != nil {
		return trials, err
	}
	assignments, err := r.ReconcileSuggestions(ctx, exp, trials, min(plan.add, maxBatch))
	if err != nil {
		return trials, err
	}
	for _, assignment := range assignments {
		trial, err := newTrial(exp, template, assignment)
		if err != nil {
			return trials, err
		}
		if err := r.createTrial(ctx, exp, trial); err != nil {
			return trials, err
		}
		if len(trials) == 0 {
			katib.Warn(ctx, r.events, exp, template.GroupVersionKind(), r.started)
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

// confirmCurrent keeps a budget that has since been changed, or an experiment that has since ended, from being acted on.
func (r *Reconciler) confirmCurrent(ctx context.Context, exp *v1beta1.Experiment) error {
	stored := &metav1.PartialObjectMetadata{}
	stored.SetGroupVersionKind(experimentKind)
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(exp), stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read the Experiment: %w", err)
	}
	if stored.ResourceVersion != exp.ResourceVersion {
		return errStale
	}
	return nil
}

// template returns the template of an experiment that may and can run here.
func (r *Reconciler) template(ctx context.Context, exp *v1beta1.Experiment) (*trialspec.Template, error) {
	if exp.Namespace == r.options.OwnNamespace {
		return nil, stall.InOwnNamespace(exp.Namespace)
	}
	if exp.Spec.Objective == nil || exp.Spec.TrialTemplate == nil {
		return nil, stall.New(stall.Unsupported, "spec.objective and spec.trialTemplate are both required")
	}
	if _, err := trialmetrics.New(exp.Spec.Objective, exp.Spec.MetricsCollectorSpec, 0, nil); err != nil {
		return nil, stall.New(stall.Unsupported, "%v", err)
	}
	template, digest, err := trialspec.Load(ctx, r.configMap, exp)
	for cause, reason := range map[error]string{
		trialspec.ErrTemplateChanged:  stall.TemplateChanged,
		trialspec.ErrTemplateMissing:  stall.TemplateMissing,
		trialspec.ErrTemplateUnpinned: stall.TemplateUnpinned,
		trialspec.ErrTemplateInvalid:  stall.TemplateInvalid,
	} {
		if errors.Is(err, cause) {
			return nil, stall.New(reason, "%v", err)
		}
	}
	if err != nil {
		return nil, err
	}
	if digest != "" && digest != exp.Spec.TrialTemplate.ConfigMap.Digest && r.repin(ctx, exp, digest) {
		return nil, errStale
	}
	return template, stall.ForKind(template.GroupVersionKind().GroupKind(), r.options.Kinds)
}

// repin replaces admission's keyed pin with the plain digest, which still holds when the ConfigMap is created anew.
// It reports whether the Experiment has changed. If it cannot be changed, the pin goes on working.
func (r *Reconciler) repin(ctx context.Context, exp *v1beta1.Experiment, digest string) bool {
	pinned := exp.DeepCopy()
	pinned.Spec.TrialTemplate.ConfigMap.Digest = digest
	err := r.client.Patch(ctx, pinned, client.MergeFromWithOptions(exp, client.MergeFromWithOptimisticLock{}))
	if err != nil {
		log.FromContext(ctx).Info("Could not replace the template's pin with its digest", "err", err)
	}
	return err == nil
}

func (r *Reconciler) configMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	configMap := &corev1.ConfigMap{}
	return configMap, r.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, configMap)
}

func newTrial(exp *v1beta1.Experiment, template *trialspec.Template, assignment v1beta1.TrialAssignment) (*v1beta1.Trial, error) {
	runSpec, err := template.Render(assignment.Name, assignment.ParameterAssignments)
	if err != nil {
		return nil, stall.New(stall.TemplateInvalid, "%v", err)
	}
	meta := ownedBy(exp, assignment.Name)
	meta.Labels[v1beta1.LabelTrialIndex] = assignment.Labels[v1beta1.LabelTrialIndex]
	from := exp.Spec.TrialTemplate
	trial := &v1beta1.Trial{ObjectMeta: meta, Spec: v1beta1.TrialSpec{
		Objective:            exp.Spec.Objective,
		ParameterAssignments: assignment.ParameterAssignments,
		EarlyStoppingRules:   assignment.EarlyStoppingRules,
		RunSpec:              runSpec,
		RetainRun:            from.Retain,
		MetricsCollector:     *exp.Spec.MetricsCollectorSpec,
		PrimaryPodLabels:     from.PrimaryPodLabels,
		PrimaryContainerName: from.PrimaryContainerName,
		SuccessCondition:     from.SuccessCondition,
		FailureCondition:     from.FailureCondition,
		Labels:               assignment.Labels,
	}}
	// The API server's reply is decoded into the trial, which must share nothing with the experiment or the search.
	return trial.DeepCopy(), nil
}

// ownedBy returns the metadata of a Trial or Suggestion of exp.
func ownedBy(exp *v1beta1.Experiment, name string) metav1.ObjectMeta {
	labels := map[string]string{}
	maps.Copy(labels, exp.Labels)
	labels[v1beta1.LabelExperimentName] = exp.Name
	return metav1.ObjectMeta{
		Namespace: exp.Namespace, Name: name, Labels: labels,
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(exp, experimentKind)},
	}
}

func (r *Reconciler) createTrial(ctx context.Context, exp *v1beta1.Experiment, trial *v1beta1.Trial) error {
	err := r.client.Create(ctx, trial)
	if apierrors.IsAlreadyExists(err) {
		existing := &v1beta1.Trial{}
		if err = r.live.Get(ctx, client.ObjectKeyFromObject(trial), existing); err == nil {
			if metav1.IsControlledBy(existing, exp) {
				return errStale
			}
			return stall.New(stall.NameTaken, "Trial %s exists and is not this experiment's: delete it", trial.Name)
		}
	}
	if err != nil {
		return fmt.Errorf("create Trial %s: %w", trial.Name, err)
	}
	return nil
}

// deleteTrials deletes the newest first. One that has changed since it was read may have ended, and is spared.
func (r *Reconciler) deleteTrials(ctx context.Context, trials, remove []*v1beta1.Trial) ([]*v1beta1.Trial, error) {
	for _, trial := range slices.Backward(remove) {
		err := r.client.Delete(ctx, trial, client.Preconditions{UID: &trial.UID, ResourceVersion: &trial.ResourceVersion})
		if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return trials, errStale
		}
		if err != nil {
			return trials, fmt.Errorf("delete Trial %s: %w", trial.Name, err)
		}
		trials = slices.DeleteFunc(trials, func(other *v1beta1.Trial) bool { return other == trial })
	}
	return trials, nil
}

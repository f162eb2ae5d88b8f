package experiment

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// act creates, stops and deletes the plan's Trials. It returns the trials as they then are, even with an error.
func (r *Reconciler) act(ctx context.Context, in input, p *plan) ([]*v1beta1.Trial, error) {
	trials := in.trials
	if len(p.create)+len(p.remove)+len(p.stop) == 0 {
		return trials, nil
	}
	// The budget may have been changed since, or the experiment may have ended.
	if err := expectations.Confirm(ctx, r.clients.Live, in.exp); err != nil {
		return trials, err
	}
	for _, trial := range p.stop {
		// The UID keeps the patch from a later Trial of the same name.
		stop := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"true"}}}`, trial.UID, v1beta1.AnnotationStop)
		if err := r.clients.Client.Patch(ctx, trial.DeepCopy(), client.RawPatch(types.MergePatchType, stop)); client.IgnoreNotFound(err) != nil {
			return trials, fmt.Errorf("stop Trial %s: %w", trial.Name, err)
		}
	}
	for _, trial := range slices.Backward(p.remove) {
		// A trial that has changed since it was read may have ended, and then it is kept.
		if err := r.clients.DeleteUnchanged(ctx, trial); err != nil {
			return trials, expectations.StaleIfChanged(fmt.Errorf("delete Trial %s: %w", trial.Name, err))
		}
		trials = without(trials, trial)
	}
	for _, trial := range p.create {
		if err := r.createTrial(ctx, in.exp, trial); err != nil {
			return trials, err
		}
		if len(trials) == 0 {
			katib.WarnIfUnchecked(ctx, r.clients.Events, in.exp, in.found.template.GroupVersionKind(), r.started)
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

func (r *Reconciler) createTrial(ctx context.Context, exp *v1beta1.Experiment, trial *v1beta1.Trial) error {
	err := r.clients.Client.Create(ctx, trial)
	if apierrors.IsAlreadyExists(err) {
		existing := &v1beta1.Trial{}
		if err = r.clients.Live.Get(ctx, client.ObjectKeyFromObject(trial), existing); err == nil {
			if metav1.IsControlledBy(existing, exp) {
				return expectations.ErrStale
			}
			return stall.New(stall.NameTaken, "Trial %s exists and is not this experiment's: delete it", trial.Name)
		}
	}
	if err != nil {
		return fmt.Errorf("create Trial %s: %w", trial.Name, err)
	}
	return nil
}

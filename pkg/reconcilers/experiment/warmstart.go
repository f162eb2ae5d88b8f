package experiment

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// warmStart is what was found in the experiments of spec.warmStartFrom.
type warmStart struct {
	usable []search.Trial
	// of counts all their trials.
	of int
}

func awaitsWarmStart(exp *v1beta1.Experiment) bool {
	return len(exp.Spec.WarmStartFrom) > 0 && exp.Status.WarmStart == nil && !exp.Spec.Suspend && !exp.IsCompleted()
}

// readWarmStart evaluates the earlier trials by this experiment's objective, which may be an additional metric of theirs.
func (r *Reconciler) readWarmStart(ctx context.Context, exp *v1beta1.Experiment) (*warmStart, error) {
	suggester, errs, _ := search.Parse(&exp.Spec, field.NewPath("spec"), true)
	if len(errs) > 0 {
		return nil, stall.New(stall.Unsupported, "%v", fielderrors.Join(errs))
	}
	var results []search.Trial
	for _, name := range exp.Spec.WarmStartFrom {
		source := &v1beta1.Experiment{}
		switch err := r.clients.Client.Get(ctx, client.ObjectKey{Namespace: exp.Namespace, Name: name}, source); {
		case apierrors.IsNotFound(err):
			return nil, stall.New(stall.WarmStartMissing, "This namespace has no Experiment %s: correct or remove it in spec.warmStartFrom", name)
		case err != nil:
			return nil, fmt.Errorf("read the Experiment %s: %w", name, err)
		}
		trials, err := r.trialsOf(ctx, source)
		if err != nil {
			return nil, err
		}
		results = append(results, earlystop.Results(exp.Spec.Objective, trials)...)
	}
	return &warmStart{usable: search.Usable(suggester, results), of: len(results)}, nil
}

// storeWarmStart copies the earlier results into the status, so that the search no longer depends on their experiments.
func (p *plan) storeWarmStart() {
	stored := &v1beta1.WarmStart{}
	for _, trial := range p.warmStart.usable {
		earlier := v1beta1.EarlierTrial{Objective: trialmetrics.FormatNumber(trial.Value)}
		for _, assignment := range trial.Assignments {
			earlier.Values = append(earlier.Values, assignment.Value)
		}
		stored.Trials = append(stored.Trials, earlier)
	}
	p.exp.Status.WarmStart = stored
	event := eventnote.Normal("WarmStarted", "The search starts from %d of %d earlier trials", len(stored.Trials), p.warmStart.of)
	if len(stored.Trials) == 0 {
		event = eventnote.Warning("WarmStartEmpty", "None of the %d earlier trials has a value of the objective and lies in the search space", p.warmStart.of)
	}
	p.events = append(p.events, event)
}

// earlierTrials returns the stored warm start as an algorithm sees it.
func earlierTrials(exp *v1beta1.Experiment) (trials []search.Trial) {
	if exp.Status.WarmStart == nil {
		return nil
	}
	for _, earlier := range exp.Status.WarmStart.Trials {
		value, ok := decode.Float(earlier.Objective)
		if !ok || len(earlier.Values) != len(exp.Spec.Parameters) {
			continue
		}
		trial := search.Trial{State: search.Succeeded, Value: value}
		for i, parameter := range exp.Spec.Parameters {
			trial.Assignments = append(trial.Assignments, v1beta1.ParameterAssignment{Name: parameter.Name, Value: earlier.Values[i]})
		}
		trials = append(trials, trial)
	}
	return trials
}

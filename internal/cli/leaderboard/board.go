// Package leaderboard ranks an Experiment's trials, watches them, and writes them for people and for programs.
package leaderboard

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// pending is the state of an object that has only been created, as in an Experiment's status.
const pending v1beta1.ConditionType = "Pending"

// Board is an Experiment with its trials. Its JSON is the output of `usher trials -o json`.
type Board struct {
	Experiment string                `json:"experiment"`
	Namespace  string                `json:"namespace"`
	State      v1beta1.ConditionType `json:"state"`
	Reason     string                `json:"reason,omitempty"`
	Message    string                `json:"message,omitempty"`
	Algorithm  string                `json:"algorithm"`
	Objective  v1beta1.ObjectiveSpec `json:"objective"`
	Budget     int                   `json:"maxTrialCount,omitempty"`
	// Trials holds the ranked ones, best first, and then the others in the order in which they were suggested, unless Select has changed that.
	Trials []Trial `json:"trials"`
	// Importance is nil until Analyse is called.
	Importance *search.Importance `json:"importance,omitempty"`

	// all is Trials before any Select. The counts and the plots are made from it.
	all        []Trial
	uid        types.UID
	parameters []v1beta1.ParameterSpec
	now        time.Time
}

// New ranks the trials as the Experiment's status does. It leaves out those of an earlier Experiment of the same name.
func New(exp *v1beta1.Experiment, trials []*v1beta1.Trial, now time.Time) *Board {
	b := &Board{
		Experiment: exp.Name,
		Namespace:  exp.Namespace,
		Algorithm:  ptr.Deref(exp.Spec.Algorithm, v1beta1.AlgorithmSpec{}).AlgorithmName,
		Objective:  ptr.Deref(exp.Spec.Objective, v1beta1.ObjectiveSpec{}),
		Budget:     int(ptr.Deref(exp.Spec.MaxTrialCount, 0)),
		Trials:     []Trial{},
		uid:        exp.UID,
		parameters: slices.Clone(exp.Spec.Parameters),
		now:        now,
	}
	b.readState(exp)
	trials = slices.DeleteFunc(slices.Clone(trials), func(t *v1beta1.Trial) bool {
		owner := metav1.GetControllerOfNoCopy(t)
		return owner != nil && owner.UID != exp.UID
	})
	slices.SortFunc(trials, trialmetrics.BySuggestion)
	b.rank(trials)
	b.all = b.Trials
	if len(b.parameters) == 0 && len(trials) > 0 { // an architecture search declares none
		for _, a := range trials[0].Spec.ParameterAssignments {
			b.parameters = append(b.parameters, v1beta1.ParameterSpec{Name: a.Name})
		}
	}
	return b
}

func (b *Board) rank(trials []*v1beta1.Trial) {
	var unranked []Trial
	for i, trial := range trials {
		if _, counts := trialmetrics.RankedValue(&b.Objective, trial); counts {
			b.Trials = append(b.Trials, b.row(trial, i+1))
		} else {
			unranked = append(unranked, b.row(trial, i+1))
		}
	}
	slices.SortStableFunc(b.Trials, func(x, y Trial) int {
		switch {
		case b.value(x) == b.value(y):
			return 0
		case trialmetrics.Better(&b.Objective, b.value(x), b.value(y)):
			return -1
		}
		return 1
	})
	for i := range b.Trials {
		b.Trials[i].Rank = i + 1
	}
	b.Trials = append(b.Trials, unranked...)
}

func (b *Board) readState(exp *v1beta1.Experiment) {
	b.State = pending
	if exp.IsResumable() && b.Budget > int(exp.Status.Trials) { // raised, and not yet seen by the controller
		b.State = v1beta1.ExperimentRestarting
		return
	}
	for _, state := range []v1beta1.ConditionType{
		v1beta1.ExperimentFailed, v1beta1.ExperimentSucceeded, v1beta1.Stalled,
		v1beta1.ExperimentSuspended, v1beta1.ExperimentRunning, v1beta1.ExperimentRestarting,
	} {
		if exp.Status.Conditions.IsTrue(state) {
			c := exp.Status.Conditions.Get(state)
			b.State, b.Reason, b.Message = state, c.Reason, c.Message
			return
		}
	}
}

// Analyse works out which parameters matter.
func (b *Board) Analyse(ctx context.Context) error {
	var trials []*v1beta1.Trial
	for _, t := range b.inOrder() {
		trials = append(trials, t.object)
	}
	parameters, _ := space.Parse(b.parameters, field.NewPath("spec"), true)
	if len(parameters) < 2 {
		return nil
	}
	importance, err := search.ImportanceOf(ctx, parameters, b.Objective.Type == v1beta1.ObjectiveTypeMaximize, earlystop.Results(&b.Objective, trials))
	b.Importance = &importance
	return err
}

// Ended reports whether the Experiment has succeeded or failed.
func (b *Board) Ended() bool {
	return b.State == v1beta1.ExperimentSucceeded || b.State == v1beta1.ExperimentFailed
}

// metrics returns the metrics' names, the objective's first.
func (b *Board) metrics() []string {
	return append([]string{b.Objective.ObjectiveMetricName}, b.Objective.AdditionalMetricNames...)
}

func (b *Board) value(t Trial) float64 { return t.Metrics[b.Objective.ObjectiveMetricName] }

// ranked returns the trials that have a rank, best first.
func (b *Board) ranked() []Trial {
	if i := slices.IndexFunc(b.all, func(t Trial) bool { return t.Rank == 0 }); i >= 0 {
		return b.all[:i]
	}
	return b.all
}

func (b *Board) inOrder() []Trial {
	return slices.SortedFunc(slices.Values(b.all), func(x, y Trial) int { return cmp.Compare(x.Number, y.Number) })
}

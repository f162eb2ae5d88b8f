package experiment

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var (
	experimentKind = v1beta1.GroupVersion.WithKind("Experiment")
	errExhausted   = errors.New("the algorithm has no point left")
)

// newTrials makes up to count Trials from the points that were found. With an error it returns those before the one that failed.
func (in input) newTrials(count int) (trials []*v1beta1.Trial, err error) {
	assignments, err := in.assignments(count)
	template, split := in.found.template, in.splitsValues()
	if !split {
		template = template.KeepingValuesWhole()
	}
	for _, assignment := range assignments {
		if split {
			assignment.Labels[v1beta1.LabelSplitValues] = "true"
		}
		trial, err := newTrial(in.exp, template, assignment)
		if err != nil {
			return trials, err
		}
		trials = append(trials, trial)
	}
	return trials, err
}

// splitsValues is false for an experiment whose first trials got each value as one argument. All its trials must be comparable.
func (in input) splitsValues() bool {
	return !slices.ContainsFunc(in.trials, func(trial *v1beta1.Trial) bool {
		return !trialspec.MadeByKatib(trial) && trial.Spec.Labels[v1beta1.LabelSplitValues] == ""
	})
}

// assignments gives up to count points their names, indexes and early stopping rules.
func (in input) assignments(count int) ([]v1beta1.TrialAssignment, error) {
	points := in.found.result.Points
	switch {
	case len(points) == 0 && in.found.result.Shortfall == search.Exhausted:
		return nil, errExhausted
	case len(points) == 0 && len(in.active()) == 0:
		return nil, stall.New(stall.SearchFailed, "The algorithm gave no point, and has no trial to wait for")
	}
	assignments := in.assign(in.found.result)[:min(count, len(points))]
	if in.found.stopper != nil {
		in.found.stopper.Prepare(assignments, in.exp.Spec.Objective, in.trials)
	}
	return assignments, nil
}

// assign gives points the names and indexes of the next trials.
func (in input) assign(result search.Result) []v1beta1.TrialAssignment {
	assignments := make([]v1beta1.TrialAssignment, len(result.Points))
	for i, point := range result.Points {
		index, notes := in.nextIndex()+i, map[string]string{}
		if len(result.Labels) > 0 {
			maps.Copy(notes, result.Labels[i])
		}
		notes[v1beta1.LabelTrialIndex] = strconv.Itoa(index)
		assignments[i] = v1beta1.TrialAssignment{Name: trialName(in.exp, index), ParameterAssignments: slices.Clone(point), Labels: notes}
	}
	return assignments
}

// nextIndex is never that of a deleted trial.
func (in input) nextIndex() int { return max(indexAfter(in.trials), int(in.exp.Status.NextTrialIndex)) }

// indexAfter returns the index that follows trials, which are in order.
func indexAfter(trials []*v1beta1.Trial) int {
	if len(trials) == 0 {
		return 0
	}
	return trialmetrics.Index(trials[len(trials)-1]) + 1
}

var nameEncoding = base32.NewEncoding("bcdfghjklmnpqrstvwxz0123456789ae")

// trialName has the shape of Katib's names, and is the same in every replica.
// The index is added to the hash, and is not hashed itself, so two trials of one experiment cannot collide.
func trialName(exp *v1beta1.Experiment, index int) string {
	const stride = 0x9e3779b97f // odd, so distinct indexes have distinct multiples in the low 40 bits
	sum := sha256.Sum256([]byte(exp.UID))
	suffix := binary.BigEndian.Uint64(sum[:]) + uint64(index)*stride
	return fmt.Sprintf("%s-%s", exp.Name, nameEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, suffix)[3:]))
}

func newTrial(exp *v1beta1.Experiment, template *trialspec.Template, assignment v1beta1.TrialAssignment) (*v1beta1.Trial, error) {
	runSpec, err := template.Render(assignment.Name, assignment.ParameterAssignments)
	if err != nil {
		return nil, stall.New(stall.TemplateInvalid, "%v", err)
	}
	meta := ownedBy(exp, assignment.Name)
	for key, value := range assignment.Labels {
		if key == v1beta1.LabelTrialIndex || !v1beta1.IsUshersNote(key) {
			meta.Labels[key] = value
		}
	}
	from := exp.Spec.TrialTemplate
	trial := &v1beta1.Trial{ObjectMeta: meta, Spec: v1beta1.TrialSpec{
		Objective:             exp.Spec.Objective,
		ParameterAssignments:  assignment.ParameterAssignments,
		EarlyStoppingRules:    assignment.EarlyStoppingRules,
		RunSpec:               runSpec,
		RetainRun:             from.Retain,
		MetricsCollector:      *exp.Spec.MetricsCollectorSpec,
		PrimaryPodLabels:      from.PrimaryPodLabels,
		PrimaryContainerName:  from.PrimaryContainerName,
		SuccessCondition:      from.SuccessCondition,
		FailureCondition:      from.FailureCondition,
		ActiveDeadlineSeconds: from.ActiveDeadlineSeconds,
		Labels:                assignment.Labels,
	}}
	// The API server's reply is decoded into the trial, which must share nothing with the experiment or the search.
	return trial.DeepCopy(), nil
}

// ownedBy returns the metadata of an object that belongs to exp.
func ownedBy(exp *v1beta1.Experiment, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: exp.Namespace, Name: name, Labels: labels.Merge(exp.Labels, labels.Set{v1beta1.LabelExperimentName: exp.Name}),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(exp, experimentKind)},
	}
}

package experiment

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// noon is the time of every decision.
var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// inputOf returns an experiment with a budget of 4, two at a time, and a trial for each word of states.
// A word is a condition, with "=loss" if the trial reported one. Rejected is a trial whose job was refused.
func inputOf(states string) input {
	in := input{exp: builders.Experiment("team", "tune", 4, 2), now: noon}
	v1beta1.SetExperimentDefaults(in.exp)
	for i, word := range strings.Fields(states) {
		in.trials = append(in.trials, inState(builders.Trial(in.exp, i), word))
	}
	return in
}

func inState(trial *v1beta1.Trial, word string) *v1beta1.Trial {
	state, loss, reported := strings.Cut(word, "=")
	conditions := &trial.Status.Conditions
	switch state {
	case "Pending":
	case "Deleting":
		trial.DeletionTimestamp = new(metav1.NewTime(noon))
	case "Rejected":
		conditions.Finish(v1beta1.TrialFailed, "", "invalid job", noon)
	default:
		conditions.Set(v1beta1.TrialRunning, "True", "", "", noon)
		conditions.Finish(v1beta1.ConditionType(state), "Cause", "it says why", noon)
	}
	if reported {
		trial.Status.Observation = &v1beta1.Observation{Metrics: []v1beta1.Metric{{Name: "loss", Min: loss, Latest: loss}}}
		trial.Status.Collection = &v1beta1.MetricsCollection{Metrics: []v1beta1.MetricSummary{{Name: "loss", Reports: 4, OpeningMean: loss}}}
	}
	return trial
}

func foundPoints(t *testing.T, in input, count int, shortfall search.Shortfall) *found {
	t.Helper()
	template, _, err := trialspec.Load(t.Context(), nil, in.exp)
	if err != nil {
		t.Fatal(err)
	}
	stopper, _ := earlystop.Parse(in.exp.Spec.EarlyStopping, nil)
	f := &found{template: template, stopper: stopper, result: search.Result{Shortfall: shortfall}}
	for range count {
		f.result.Points = append(f.result.Points, []v1beta1.ParameterAssignment{{Name: "x", Value: "0.1"}, {Name: "y", Value: "0.2"}})
	}
	return f
}

// outcome is the part of a plan that the tests compare. Trials are given by their index, and Reason is the last condition's.
type outcome struct {
	Reason, Create, Remove, Stop, Events, Best string
	Wanted                                     int
	Wait                                       time.Duration
	Retry                                      bool
}

func outcomeOf(p *plan) outcome {
	indexes := func(trials []*v1beta1.Trial) (text string) {
		for _, trial := range trials {
			text += trial.Spec.Labels[v1beta1.LabelTrialIndex]
		}
		return text
	}
	status := p.exp.Status
	o := outcome{
		Reason: status.Conditions[len(status.Conditions)-1].Reason, Create: indexes(p.create), Remove: indexes(p.remove), Stop: indexes(p.stop),
		Best: status.CurrentOptimalTrial.BestTrialName, Wanted: p.pointsWanted, Wait: p.wait, Retry: p.err != nil,
	}
	for _, e := range p.events {
		o.Events += e.Type + " " + e.Reason
	}
	return o
}

func TestDecide(t *testing.T) {
	const running = v1beta1.ExperimentRunningReason
	stalled := func(reason string) outcome {
		return outcome{Reason: reason, Events: "Warning " + reason, Wait: recheckStall}
	}
	succeeded := func(reason, best string) outcome {
		return outcome{Reason: reason, Events: "Normal " + reason, Best: best}
	}
	failed := func(reason string) outcome { return outcome{Reason: reason, Events: "Warning " + reason} }
	toldToStop := func(in *input) { in.exp.Annotations = map[string]string{v1beta1.AnnotationStop: "true"} }
	secondsLeft := func(seconds int64) func(*input) {
		return func(in *input) {
			in.exp = decide(*in).exp
			in.exp.Spec.ActiveDeadlineSeconds, in.now = new(60+seconds), noon.Add(time.Minute)
		}
	}
	withPoints := func(count int, shortfall search.Shortfall) func(*input) {
		return func(in *input) { in.found = foundPoints(t, *in, count, shortfall) }
	}
	endedAt2 := func(policy v1beta1.ResumePolicyType) func(*input) {
		return func(in *input) {
			in.exp.Spec.ResumePolicy, in.exp.Spec.MaxTrialCount = policy, new(int32(2))
			in.exp = decide(*in).exp
			in.exp.Spec.MaxTrialCount = new(int32(3))
		}
	}
	for name, c := range map[string]struct {
		trials string
		change func(*input)
		want   outcome
	}{
		"a new experiment asks for points":      {want: outcome{Reason: v1beta1.ExperimentCreatedReason, Wanted: 2, Wait: slowSearch}},
		"and makes trials of them":              {change: withPoints(2, search.None), want: outcome{Reason: running, Create: "01", Wait: slowSearch}},
		"no more than there is room for":        {"Running", withPoints(2, search.None), outcome{Reason: running, Create: "1", Wait: slowSearch}},
		"no search runs while there is no room": {"Running Pending", nil, outcome{Reason: running, Wait: slowSearch}},
		"the budget limits the last batch":      {"Killed Failed Failed", nil, outcome{Reason: running, Wanted: 1, Wait: slowSearch}},
		"a wide experiment starts in batches": {
			change: func(in *input) { in.exp.Spec.MaxTrialCount, in.exp.Spec.ParallelTrialCount = nil, new(int32(100)) },
			want:   outcome{Reason: v1beta1.ExperimentCreatedReason, Wanted: maxBatch, Wait: slowSearch},
		},
		"the index of a deleted trial is not used again": {
			"Running", func(in *input) { in.exp.Status.NextTrialIndex, in.found = 3, foundPoints(t, *in, 1, search.None) },
			outcome{Reason: running, Create: "3", Wait: slowSearch},
		},
		"the newest go when parallelism is lowered":   {"Running Running Running Pending", nil, outcome{Reason: running, Remove: "23", Wait: slowSearch}},
		"a trial being deleted counts as one of them": {"Deleting Running Running", nil, outcome{Reason: running, Wait: slowSearch}},
		"the budget is spent, and the first best wins": {
			"Succeeded=2 EarlyStopped=1 Succeeded=1 Failed=0", nil, succeeded(v1beta1.ExperimentMaxTrialsReachedReason, "tune-1"),
		},
		"the goal is reached while a trial runs": {
			"Succeeded=1 Running", func(in *input) { in.exp.Spec.Objective.Goal = new(1.0) }, succeeded(v1beta1.ExperimentGoalReachedReason, "tune-0"),
		},
		"a trial with no metrics counts as failed": {
			"Failed MetricsUnavailable", func(in *input) { in.exp.Spec.MaxFailedTrialCount = new(int32(2)) },
			outcome{Reason: v1beta1.ExperimentFailedReason, Events: "Warning " + v1beta1.ExperimentFailedReason},
		},
		"an exhausted search waits for its trials": {"Running", withPoints(0, search.Exhausted), outcome{Reason: running, Wait: slowSearch}},
		"and then ends the experiment": {
			"Succeeded=1", withPoints(0, search.Exhausted), succeeded(v1beta1.ExperimentSuggestionEndReachedReason, "tune-0"),
		},
		"an algorithm may wait for a trial":    {"Running", withPoints(0, search.Waiting), outcome{Reason: running, Wait: slowSearch}},
		"but not when none runs":               {"Failed", withPoints(0, search.Waiting), stalled(stall.SearchFailed)},
		"a search that goes on is no stall":    {"Running", func(in *input) { in.failure = errSearching }, outcome{Reason: running, Wait: slowSearch}},
		"a known cause is not retried at once": {"", func(in *input) { in.failure = stall.New(stall.TemplateMissing, "gone") }, stalled(stall.TemplateMissing)},
		"a failed request is": {
			"", func(in *input) { in.failure = errors.New("timeout") },
			outcome{Reason: stall.RequestFailed, Events: "Warning " + stall.RequestFailed, Wait: recheckStall, Retry: true},
		},
		"a stall is reported once": {
			"Stalled Stalled", func(in *input) { in.exp = decide(*in).exp }, outcome{Reason: "Cause", Wait: recheckStall},
		},
		"one stalled trial of two is no stall": {"Stalled Running", nil, outcome{Reason: running, Wait: slowSearch}},
		"refused jobs do not use up the budget": {
			strings.Repeat("Rejected ", 10), func(in *input) { in.exp.Spec.MaxTrialCount = nil }, stalled(stall.JobRefused),
		},
		"a larger budget resumes a LongRunning experiment": {
			"Succeeded=1 Failed", endedAt2(v1beta1.LongRunning), outcome{Reason: running, Best: "tune-0", Wanted: 1, Wait: slowSearch},
		},
		"and no other": {"Succeeded=1 Failed", endedAt2(v1beta1.NeverResume), outcome{Reason: v1beta1.ExperimentMaxTrialsReachedReason, Best: "tune-0"}},

		"a budget spent with no result is a failure": {"Failed=0 MetricsUnavailable Killed Failed", nil, failed(v1beta1.ExperimentFailedReason)},
		"so is a space searched with none":           {"MetricsUnavailable", withPoints(0, search.Exhausted), failed(v1beta1.ExperimentFailedReason)},

		"a stop is passed on to the trials":  {"Succeeded=1 Running", toldToStop, outcome{Reason: running, Stop: "1", Best: "tune-0", Wait: slowSearch}},
		"and ends the experiment after them": {"Succeeded=2 EarlyStopped=1", toldToStop, succeeded(v1beta1.StoppedReason, "tune-1")},
		"which may have no result":           {"Killed", toldToStop, failed(v1beta1.StoppedReason)},
		"a deadline is waited for":           {"Running Running", secondsLeft(1), outcome{Reason: running, Wait: time.Second}},
		"and then acts as a stop":            {"Running", secondsLeft(0), outcome{Reason: running, Stop: "0", Wait: slowSearch}},
		"with its own reason":                {"EarlyStopped=1", secondsLeft(0), succeeded(v1beta1.DeadlineExceededReason, "tune-0")},
		"a suspended experiment starts no trial": {
			"Running", func(in *input) { in.exp.Spec.Suspend = true }, outcome{Reason: "ExperimentSuspended", Events: "Normal ExperimentSuspended", Wait: slowSearch},
		},
		"a warm start is stored before the first trial": {
			"", func(in *input) { in.warmStart = &warmStart{of: 3} }, outcome{Reason: v1beta1.ExperimentCreatedReason, Events: "Warning WarmStartEmpty", Wait: batchDelay},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := inputOf(c.trials)
			if c.change != nil {
				c.change(&in)
			}
			before := in.exp.DeepCopy()
			if diff := cmp.Diff(c.want, outcomeOf(decide(in))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if diff := cmp.Diff(before, in.exp); diff != "" {
				t.Errorf("the input was changed:\n%s", diff)
			}
		})
	}
}

func TestAnExperimentFromStartToEnd(t *testing.T) {
	in := inputOf("")
	in.exp.Spec.EarlyStopping = &v1beta1.EarlyStoppingSpec{
		AlgorithmName: earlystop.MedianStopName, AlgorithmSettings: []v1beta1.EarlyStoppingSetting{{Name: "min_trials_required", Value: "2"}},
	}
	var steps []string
	for loss := 8; !in.exp.IsCompleted() && loss > 0; loss -= 2 {
		p := decide(in)
		if p.pointsWanted > 0 {
			in.found = foundPoints(t, in, p.pointsWanted, search.None)
			p = decide(in)
		}
		step := "create " + outcomeOf(p).Create
		for _, trial := range p.create {
			for _, rule := range trial.Spec.EarlyStoppingRules {
				step += ", stop above " + rule.Value
			}
		}
		steps, in = append(steps, step), input{exp: p.exp, trials: p.trials, now: noon}
		inState(in.active()[0], "Succeeded="+strconv.Itoa(loss))
	}
	if diff := cmp.Diff([]string{"create 01", "create 2", "create 3, stop above 7", "create "}, steps); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	ended := decide(in)
	if diff := cmp.Diff(outcome{Reason: v1beta1.ExperimentMaxTrialsReachedReason, Events: "Normal ExperimentMaxTrialsReached", Best: in.trials[3].Name}, outcomeOf(ended)); diff != "" {
		t.Errorf("at the end (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(ended.exp.Status, decide(input{exp: ended.exp, now: noon.Add(time.Hour)}).exp.Status); diff != "" {
		t.Errorf("deleting the Trials changed the result:\n%s", diff)
	}
}

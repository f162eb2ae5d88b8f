package leaderboard

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func newExperiment() *v1beta1.Experiment {
	return &v1beta1.Experiment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "tune", UID: "current"},
		Spec: v1beta1.ExperimentSpec{
			Algorithm:     &v1beta1.AlgorithmSpec{AlgorithmName: "tpe"},
			MaxTrialCount: new(int32(10)),
			Objective: &v1beta1.ObjectiveSpec{
				Type: v1beta1.ObjectiveTypeMinimize, ObjectiveMetricName: "loss", AdditionalMetricNames: []string{"epoch"},
				MetricStrategies: []v1beta1.MetricStrategy{{Name: "loss", Value: v1beta1.ExtractByMin}},
			},
			Parameters: []v1beta1.ParameterSpec{
				{Name: "rate", ParameterType: v1beta1.ParameterTypeDouble, FeasibleSpace: v1beta1.FeasibleSpace{Min: "0.001", Max: "1", Distribution: v1beta1.DistributionLogUniform}},
				{Name: "solver", ParameterType: v1beta1.ParameterTypeCategorical, FeasibleSpace: v1beta1.FeasibleSpace{List: []string{"sgd", "adam"}}},
			},
		},
	}
}

func newTrial(index int, state v1beta1.ConditionType, loss, rate, solver string) *v1beta1.Trial {
	t := &v1beta1.Trial{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("tune-", index)}}
	t.Spec.Labels = map[string]string{v1beta1.LabelTrialIndex: strconv.Itoa(index)}
	t.Spec.ParameterAssignments = []v1beta1.ParameterAssignment{{Name: "solver", Value: solver}, {Name: "rate", Value: rate}}
	t.Status.Conditions.Set(state, corev1.ConditionTrue, "", "", start)
	if state != v1beta1.TrialCreated {
		t.Status.StartTime = new(metav1.NewTime(start))
		t.Status.Observation = &v1beta1.Observation{Metrics: []v1beta1.Metric{{Name: "loss", Min: loss, Latest: loss + "1"}, {Name: "epoch", Min: "1", Latest: "5"}}}
	}
	if t.IsCompleted() {
		t.Status.CompletionTime = new(metav1.NewTime(start.Add(90 * time.Second)))
	}
	return t
}

func someTrials() []*v1beta1.Trial {
	stranger := newTrial(9, v1beta1.TrialSucceeded, "0", "1", "sgd")
	stranger.OwnerReferences = []metav1.OwnerReference{{UID: "earlier", Controller: new(true)}}
	return []*v1beta1.Trial{
		stranger,
		newTrial(6, v1beta1.TrialCreated, "", "0.6", "sgd"),
		newTrial(5, v1beta1.TrialRunning, "unavailable", "0.5", "sgd"),
		newTrial(4, v1beta1.TrialSucceeded, "9", "0.001", "=1+1"),
		newTrial(3, v1beta1.TrialSucceeded, "-0.123456789012", "1", "adam"),
		newTrial(2, v1beta1.TrialEarlyStopped, "9", "0.01", "sgd"),
		newTrial(1, v1beta1.TrialFailed, "-5", "0.2", "sgd"),
		newTrial(0, v1beta1.TrialSucceeded, "10", "0.1", "adam"),
	}
}

func written(t interface{ Fatal(...any) }, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableAndCSV(t *testing.T) {
	b := New(newExperiment(), someTrials(), start.Add(20*time.Minute))
	if diff := cmp.Diff(`RANK  TRIAL   STATE         loss(min)  epoch(latest)  rate   solver  DURATION
1     tune-3  Succeeded     -0.123457  5              1      adam    90s
2     tune-2  EarlyStopped  9          5              0.01   sgd     90s
3     tune-4  Succeeded     9          5              0.001  =1+1    90s
4     tune-0  Succeeded     10         5              0.1    adam    90s
-     tune-1  Failed        -5         5              0.2    sgd     90s
-     tune-5  Running       -          5              0.5    sgd     20m
-     tune-6  Pending       -          -              0.6    sgd     -
`, written(t, b.WriteTable)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(`rank,trial,state,loss,epoch,rate,solver,seconds
1,tune-3,Succeeded,-0.123456789012,5,1,adam,90
2,tune-2,EarlyStopped,9,5,0.01,sgd,90
3,tune-4,Succeeded,9,5,0.001,'=1+1,90
4,tune-0,Succeeded,10,5,0.1,adam,90
,tune-1,Failed,-5,5,0.2,sgd,90
,tune-5,Running,,5,0.5,sgd,1200
,tune-6,Pending,,,0.6,sgd,
`, written(t, b.WriteCSV)); diff != "" {
		t.Error(diff)
	}
}

func TestJSONOfAMaximum(t *testing.T) {
	exp := newExperiment()
	exp.Spec.Objective.Type, exp.Spec.Objective.MetricStrategies = v1beta1.ObjectiveTypeMaximize, nil
	var got struct{ Trials []map[string]any }
	if err := json.Unmarshal([]byte(written(t, New(exp, someTrials(), start).WriteJSON)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]any{
		"rank": 1.0, "name": "tune-0", "number": 1.0, "state": "Succeeded",
		"metrics": map[string]any{"loss": 101.0, "epoch": 5.0}, "parameters": map[string]any{"rate": "0.1", "solver": "adam"},
		"observation": map[string]any{
			"loss":  map[string]any{"strategy": "latest", "min": 10.0, "max": nil, "latest": 101.0},
			"epoch": map[string]any{"strategy": "latest", "min": 1.0, "max": nil, "latest": 5.0},
		},
		"startTime": "2026-03-01T12:00:00Z", "completionTime": "2026-03-01T12:01:30Z",
	}, got.Trials[0]); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyExperiment(t *testing.T) {
	b := New(&v1beta1.Experiment{}, nil, start)
	if !strings.Contains(written(t, b.WriteJSON), `"trials": []`) || b.Sheet().Trials == nil {
		t.Error("the output does not say that there is no trial")
	}
}

func TestARaisedBudgetHasNotEnded(t *testing.T) {
	exp := newExperiment()
	exp.Spec.ResumePolicy = v1beta1.LongRunning
	exp.Status.Conditions.Finish(v1beta1.ExperimentSucceeded, v1beta1.ExperimentMaxTrialsReachedReason, "", start)
	for trials, want := range map[int32]bool{10: true, 6: false} {
		if exp.Status.Trials = trials; New(exp, nil, start).Ended() != want {
			t.Errorf("with %d of 10 trials, ended is not %v", trials, want)
		}
	}
}

func TestProgress(t *testing.T) {
	exp, trials := newExperiment(), someTrials()
	first := New(exp, trials, start)
	trials[2] = newTrial(5, v1beta1.TrialSucceeded, "-1", "0.5", "sgd")
	exp.Status.Conditions.Set(v1beta1.Stalled, corev1.ConditionTrue, "Quota", "over\x1b[2J quota", start)
	const (
		opening = "Experiment team/tune: Pending\n"
		news    = "tune-5 Succeeded with loss -1\nExperiment team/tune: Stalled: over\\x1b[2J quota\n"
		erase   = "\r\x1b[K"
	)
	for width, want := range map[int]string{
		0:  opening + "[##########----------] 5/10 ended, 2 active, best loss -0.123457\n" + news + "[############--------] 6/10 ended, 1 active, best loss -1\n",
		13: erase + opening + "[##########-" + erase + "[##########-" + erase + news + "[###########\n",
	} {
		var out strings.Builder
		p := Progress{Out: &out, Width: width}
		p.Show(first)
		p.Show(first)
		p.Show(New(exp, trials, start))
		p.End()
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSheet(t *testing.T) {
	trials := someTrials()
	trials[4].Status.History = &v1beta1.History{Curves: []v1beta1.Curve{{Name: "epoch", Points: "1,0,1 2,9,NaN"}}}
	b := New(newExperiment(), trials, start)
	sheet := b.Sheet()
	want := SheetTrial{
		Name: "tune-3", Number: 4, Rank: 1, State: v1beta1.TrialSucceeded, Ended: true, Start: trials[4].Status.StartTime, End: trials[4].Status.CompletionTime,
		Metrics: []*float64{new(-0.123456789012), new(5.0)}, Parameters: []string{"1", "adam"}, Curves: []string{"", "1,0,1 2,9,NaN"},
	}
	axes := []SheetParameter{{Name: "rate", Range: []float64{0.001, 1}, Log: true}, {Name: "solver", List: []string{"sgd", "adam"}}}
	if diff := cmp.Diff(want, sheet.Trials[0]) + cmp.Diff(axes, sheet.Parameters); diff != "" || sheet.Selected != nil {
		t.Errorf("%v is selected: %s", sheet.Selected, diff)
	}
	if err := b.Select(Selection{Sort: "-number", Top: 2}); err != nil || !slices.Equal(b.Sheet().Selected, []int{7, 6}) || len(b.Sheet().Trials) != 7 {
		t.Errorf("got %+v, %v", b.Sheet(), err)
	}
}

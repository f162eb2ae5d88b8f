package earlystop

import (
	"math"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var minimize = &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize, ObjectiveMetricName: "loss"}

func ashaTrial(t *testing.T, objective *v1beta1.ObjectiveSpec) *v1beta1.Trial {
	t.Helper()
	stopper, errs := Parse(&v1beta1.EarlyStoppingSpec{
		AlgorithmName: ASHAName, AlgorithmSettings: []v1beta1.EarlyStoppingSetting{{Name: "min_resource", Value: "2"}, {Name: "reduction_factor", Value: "3"}},
	}, field.NewPath("spec"))
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	next := []v1beta1.TrialAssignment{{Labels: map[string]string{}}}
	stopper.Prepare(next, objective, nil)
	return &v1beta1.Trial{Spec: v1beta1.TrialSpec{Objective: objective, Labels: next[0].Labels}}
}

func TestASHAStopsByRank(t *testing.T) {
	nan := math.NaN()
	for name, test := range map[string]struct {
		own    []float64
		rivals Rivals
		want   string
	}{
		"the first trial waits for none": {own: []float64{9, 9}},
		"the best third goes on":         {own: []float64{2}, rivals: Rivals{Rungs: [][]float64{{1}, {3}, {4}}}},
		"the others stop":                {own: []float64{2}, rivals: Rivals{Rungs: [][]float64{{1}, {3}, {}}}, want: "At report 2, loss was 2. That ranks 2 of 3 trials"},
		"a good outlier is one trial":    {own: []float64{2}, rivals: Rivals{Rungs: [][]float64{{-1e300}, {3}, {4}}}},
		"a bad outlier is one trial":     {own: []float64{2}, rivals: Rivals{Rungs: [][]float64{{1}, {1e300}}}, want: "ranks 2 of 3"},
		"a tie goes on":                  {own: []float64{1}, rivals: Rivals{Rungs: [][]float64{{1}, {1}}}},
		"a rung is decided once":         {own: []float64{9, 1}, rivals: Rivals{Passed: 1, Rungs: [][]float64{{1, 2}, {1}}}},
		"a later rung":                   {own: []float64{1, 5}, rivals: Rivals{Rungs: [][]float64{{2, 4}}}, want: "At report 6"},
		"a diverged trial is the worst":  {own: []float64{nan}, want: "worse than any number"},
		"a diverged rival is the worst":  {own: []float64{2}, rivals: Rivals{Rungs: [][]float64{{nan}, {math.Inf(-1)}}}},
	} {
		got := ShouldStop(ashaTrial(t, minimize), trialmetrics.Early{Rungs: test.own}, &test.rivals)
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	maximize := &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMaximize}
	if ShouldStop(ashaTrial(t, maximize), trialmetrics.Early{Rungs: []float64{1}}, &Rivals{Rungs: [][]float64{{2}}}) == "" {
		t.Error("the lower of two trials goes on to a maximum")
	}
}

func TestASearchSeesEstimatesOfStoppedTrials(t *testing.T) {
	in := func(state v1beta1.ConditionType, reason, latest string, rungs ...string) *v1beta1.Trial {
		trial := ashaTrial(t, minimize)
		trial.Status.Conditions.Set(state, corev1.ConditionTrue, reason, "", time.Time{})
		trial.Status.Observation = &v1beta1.Observation{Metrics: []v1beta1.Metric{{Name: "loss", Latest: latest}}}
		trial.Status.Collection = &v1beta1.MetricsCollection{Rungs: rungs}
		return trial
	}
	want := []search.Trial{
		{State: search.Succeeded, Value: 1},
		{State: search.Succeeded, Value: 2},
		// Halfway between the two at the rung, and then 10 behind the second.
		{State: search.EarlyStopped, Value: 1.5},
		{State: search.EarlyStopped, Value: 12},
		{State: search.Failed},
		{State: search.Failed, Value: 0.1},
		{State: search.Estimated, Value: 0.5},
		{State: search.Running},
	}
	for i, got := range Results(minimize, []*v1beta1.Trial{
		in(v1beta1.TrialSucceeded, "", "1", "10", "5"),
		in(v1beta1.TrialSucceeded, "", "2", "20", "6"),
		in(v1beta1.TrialEarlyStopped, "", "15", "15"),
		in(v1beta1.TrialEarlyStopped, "", "30", "30"),
		in(v1beta1.TrialEarlyStopped, "", v1beta1.UnavailableMetricValue, "NaN"),
		in(v1beta1.TrialEarlyStopped, v1beta1.StoppedReason, "0.1"),
		in(v1beta1.TrialRunning, "", "9.5", "9.5"),
		in(v1beta1.TrialRunning, "", "50"),
	}) {
		if got.State != want[i].State || got.Value != want[i].Value {
			t.Errorf("trial %d: got %+v, want %+v", i, got, want[i])
		}
	}
}

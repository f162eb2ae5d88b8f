package leaderboard

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// troubledBoard has a trial that diverged and then ran out of memory.
func troubledBoard() *Board {
	trials := someTrials()
	failed := &trials[6].Status
	failed.Conditions.Set(v1beta1.TrialDiverged, corev1.ConditionTrue, "", "", start)
	failed.Conditions.Set(v1beta1.TrialFailed, corev1.ConditionTrue, "", "The job failed", start)
	failed.Conditions.MoveLast(v1beta1.TrialFailed)
	failed.Observation.Metrics[0].Latest = v1beta1.UnavailableMetricValue
	failed.Collection = &v1beta1.MetricsCollection{Metrics: []v1beta1.MetricSummary{{Name: "loss", Reports: 2, Latest: "+Inf"}}}
	failed.History = &v1beta1.History{Start: metav1.NewTime(start), Curves: []v1beta1.Curve{{Name: "loss", Points: "1,250,-5 2,61000,+Inf"}}}
	failed.LastFailure = &v1beta1.PodFailure{Pod: "tune-1-a", Container: "train", ExitCode: 137, Reason: "OOMKilled", Time: metav1.NewTime(start)}
	failed.LastLines = "loading\n\tlayer 3\x1b[2J"
	return New(newExperiment(), trials, start)
}

func TestSelect(t *testing.T) {
	for want, selection := range map[string]Selection{
		"32":                   {Top: 2},
		"0123456":              {Sort: "number"},
		"0243156":              {Sort: "-loss", Top: 99},
		"4201563":              {Sort: "rate"},
		"0423156":              {Sort: "-RANK"},
		"21":                   {States: []string{"diverged", "EarlyStopped"}},
		"1":                    {States: []string{"oomkilled"}},
		"4":                    {States: []string{"succeeded"}, Sort: "rate", Top: 1},
		"5":                    {Name: "tune-5"},
		`--sort is "lr"`:       {Sort: "lr"},
		`--state is "crushed"`: {States: []string{"crushed"}},
		"the Experiment tune has no trial tune-9": {Name: "tune-9"},
	} {
		b, got := troubledBoard(), ""
		if err := b.Select(selection); err != nil {
			got, _, _ = strings.Cut(err.Error(), ":")
		} else {
			for _, trial := range b.Trials {
				got += strings.TrimPrefix(trial.Name, "tune-")
			}
		}
		if got != want || len(b.Sheet().Trials) != 7 {
			t.Errorf("%+v: got %s and %d trials to plot, want %s and all", selection, got, len(b.Sheet().Trials), want)
		}
	}
}

func TestOneTrial(t *testing.T) {
	b := troubledBoard()
	if err := b.Select(Selection{Name: "tune-1"}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(`Trial:         tune-1
Experiment:    team/tune
State:         Failed,Diverged,OOMKilled
Message:       The job failed
Started:       2026-03-01T12:00:00Z
Duration:      90s
Last failure:  OOMKilled, with exit code 137, in container train of pod tune-1-a at 2026-03-01T12:00:00Z

PARAMETER  VALUE
rate       0.2
solver     sgd

METRIC  STRATEGY  MIN  MAX  LATEST  REPORTS
loss    min       -5   -    +Inf    2
epoch   latest    1    -    5       -

LAST LINES
loading
    layer 3\x1b[2J
`, written(t, b.WriteDetails)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(`trial,metric,step,time,value
tune-1,loss,1,2026-03-01T12:00:00.250Z,-5
tune-1,loss,2,2026-03-01T12:01:01.000Z,+Inf
`, written(t, b.WriteHistoryCSV)); diff != "" {
		t.Error(diff)
	}
	if got := written(t, b.WriteHistoryJSON); !strings.Contains(got, `"value": -5`) || !strings.Contains(got, `"value": "+Inf"`) {
		t.Errorf("got %s", got)
	}
}

func TestTenParametersFitAScreen(t *testing.T) {
	models := []string{"microsoft/deberta-v3-large-mnli", "microsoft/deberta-v3-large-squad"}
	exp, trial := newExperiment(), newTrial(0, v1beta1.TrialSucceeded, "0.12345678901234567", "0.0012345678901234567", models[0])
	exp.Spec.Parameters[1].FeasibleSpace.List = models
	for i := range 8 {
		p := v1beta1.ParameterSpec{Name: fmt.Sprint("p", i), ParameterType: v1beta1.ParameterTypeDouble, FeasibleSpace: v1beta1.FeasibleSpace{Min: "0", Max: "10"}}
		exp.Spec.Parameters = append(exp.Spec.Parameters, p)
		trial.Spec.ParameterAssignments = append(trial.Spec.ParameterAssignments, v1beta1.ParameterAssignment{Name: p.Name, Value: fmt.Sprint(math.Pi)})
	}
	b := New(exp, []*v1beta1.Trial{trial}, start)
	_, row, _ := strings.Cut(written(t, b.WriteTable), "\n")
	if len([]rune(row)) > 140 || !strings.Contains(row, "0.001235  microsof…ge-mnli  3.142") {
		t.Errorf("got %d columns: %s", len(row), row)
	}
	if wide := written(t, b.WriteWideTable); !strings.Contains(wide, "0.0012345678901234567  "+models[0]) {
		t.Errorf("got %s", wide)
	}
}

func TestRoundingKeepsValuesApart(t *testing.T) {
	got := fmt.Sprint(
		round([]string{"0.99912345678"}, v1beta1.FeasibleSpace{Min: "0.999", Max: "0.9999"}),
		round([]string{"123456.789", "1e-05"}, v1beta1.FeasibleSpace{Min: "0", Max: "1e6"}),
		shorten([]string{"aaaaaaaa1aaaaaaaa", "aaaaaaaa2aaaaaaaa", "b"}, 8),
	)
	if want := "[0.9991235] [123457 1e-05] [aaaaaaaa1aa… aaaaaaaa2aa… b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestImportance(t *testing.T) {
	var trials []*v1beta1.Trial
	for i := range 40 {
		trials = append(trials, newTrial(i, v1beta1.TrialSucceeded, fmt.Sprint(i), fmt.Sprint(0.001*math.Pow(1000, float64(i)/40)), []string{"sgd", "adam"}[i%2]))
	}
	for count, want := range map[int]string{
		40: "Importance, from 40 trials: rate 100%, solver 0%",
		9:  "Importance: there are too few trials to tell: 9 have a result, and it takes 15",
	} {
		b := New(newExperiment(), trials[:count], start)
		if err := b.Analyse(t.Context()); err != nil || b.Matters() != want || (b.Sheet().Importance.Shares != nil) != (count == 40) {
			t.Errorf("got %q, want %q, and a page that agrees", b.Matters(), want)
		}
	}
}

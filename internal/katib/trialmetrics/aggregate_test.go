package trialmetrics

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var (
	lossObjective = &v1beta1.ObjectiveSpec{Type: v1beta1.ObjectiveTypeMinimize, ObjectiveMetricName: "loss", AdditionalMetricNames: []string{"val-acc"}}

	jsonFile = &v1beta1.MetricsCollectorSpec{
		Collector: &v1beta1.CollectorSpec{Kind: v1beta1.FileCollector},
		Source:    &v1beta1.SourceSpec{FileSystemPath: &v1beta1.FileSystemPath{Format: v1beta1.JSONFormat}},
	}
)

func filtered(filters ...string) *v1beta1.MetricsCollectorSpec {
	return &v1beta1.MetricsCollectorSpec{Source: &v1beta1.SourceSpec{Filter: &v1beta1.FilterSpec{MetricsFormat: filters}}}
}

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// statusOf is what a Trial stores of some progress.
func statusOf(progress Progress) *v1beta1.TrialStatus {
	return &v1beta1.TrialStatus{Collection: &progress.Saved, History: progress.History}
}

func read(t *testing.T, collector *v1beta1.MetricsCollectorSpec, before Progress, log string) Progress {
	t.Helper()
	a, err := New(lossObjective, collector, Schedule{First: 3, Factor: 2}, statusOf(before))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(log, "\n") {
		parsed, err := a.Parse(t.Context(), []byte(line))
		if err != nil {
			t.Fatal(err)
		}
		a.Add(parsed, epoch)
	}
	return a.Progress()
}

func TestLossInLines(t *testing.T) {
	const none = "unavailable unavailable unavailable"
	for name, tc := range map[string]struct {
		collector *v1beta1.MetricsCollectorSpec
		log       string
		want      string // min, max and latest
	}{
		"plain":             {nil, "loss=3\nepoch 2: loss = 1, val-acc=9\nloss=2", "1 3 2"},
		"several in a line": {nil, "loss=1\rloss=5 loss=2", "1 5 2"},
		"spellings":         {nil, "loss=-1E-3\nloss=+.5\nloss=7.", "-0.001 7 7"},
		"other names":       {nil, "val_loss=1\ntrain-loss=2\nLoss=3\nloss2=4", none},
		"not finite":        {nil, "loss=nan\nloss=inf\nloss=1e999\nloss=\nloss=-", none},
		"diverged":          {nil, "loss=0.05\nloss=nan\nloss=-nan", "0.05 0.05 unavailable"},
		"recovered":         {nil, "loss=2\nloss=Infinity\nloss=3", "2 3 3"},
		"a word, not NaN":   {nil, "loss=1\nloss=nano\nloss=information", "1 1 1"},
		"prefixes":          {nil, "train/loss=1 val.loss=2", "1 2 2"},
		"JSON, diverged":    {jsonFile, `{"loss": 1}` + "\n" + `{"loss": NaN}`, "1 1 unavailable"},
		"own timestamps":    {nil, "2030-01-02T00:00:00Z loss=1\n2030-01-01T00:00:00Z loss=2\nloss=3", "1 3 1"},
		"cut by the limit":  {nil, strings.Repeat(" ", collector.MaxLineBytes-len("loss=12")) + "loss=1234", none},
		"filters":           {filtered(`(\w+): (\S+)`, `<(\w+)>(\d+)`), "loss=9\nloss: 2\nloss: NaN\n<loss>4", "2 4 4"},
		"optional group":    {filtered(`(loss)(=\d)?`), "loss", none},
		"JSON":              {jsonFile, `{"loss": "3"}` + "\nnot JSON\n" + `{"a": NaN, "loss": 1}` + "\n" + `{"b": {"loss": 0}, "lo\u0073s": 2}`, "1 3 2"},
		"JSON timestamps":   {jsonFile, `{"loss": 1, "timestamp": 1900000000.5}` + "\n" + `{"loss": 2, "timestamp": "2020-01-01T00:00:00Z"}`, "1 2 1"},
		"half a JSON line":  {jsonFile, `{"loss": 0.1`, none},
	} {
		metric := read(t, tc.collector, Progress{}, tc.log).Observation.Metrics[0]
		if got := metric.Min + " " + metric.Max + " " + metric.Latest; got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestANameWithASlashIsFoundWhole(t *testing.T) {
	for name, want := range map[string]v1beta1.MetricSummary{
		"val/loss":  {Reports: 1, Min: "0.7", Max: "0.7", Latest: "0.7"},
		"eval.loss": {Reports: 1, Min: "3", Max: "3", Latest: "3"},
		"loss":      {Reports: 3, Min: "0.01", Max: "3", Latest: "3", MatchedAs: "train/loss val/loss eval.loss"},
	} {
		a, err := New(&v1beta1.ObjectiveSpec{ObjectiveMetricName: name}, nil, Schedule{}, &v1beta1.TrialStatus{})
		if err != nil {
			t.Fatal(err)
		}
		line, err := a.Parse(t.Context(), []byte("train/loss=0.01 val/loss=0.7 eval.loss=3"))
		if want.Name = name; err != nil || !a.Add(line, epoch) {
			t.Fatalf("%s: found nothing: %v", name, err)
		}
		if diff := cmp.Diff([]v1beta1.MetricSummary{want}, a.Progress().Saved.Metrics); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEarlyReports(t *testing.T) {
	nan := math.NaN()
	for log, want := range map[string]Early{
		"loss=6 val-acc=50\nloss=1\nloss=2\nloss=0":        {Reports: 4, Mean: 3, Best: 1, Rungs: []float64{2}},
		"loss=6 loss=5 loss=4 loss=3 loss=2 loss=1 loss=0": {Reports: 7, Mean: 5, Best: 4, Rungs: []float64{4, 1}},
		"loss=0.05 loss=nan loss=nan":                      {Reports: 3, Mean: nan, Best: 0.05, Rungs: []float64{nan}},
	} {
		got := EarlyOf(lossObjective, new(read(t, nil, Progress{}, log).Saved))
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 0), cmpopts.EquateNaNs()); diff != "" {
			t.Errorf("%q: %s", log, diff)
		}
	}
}

func TestValueFollowsTheStrategy(t *testing.T) {
	observation := read(t, nil, Progress{}, "loss=1\nloss=3\nloss=2").Observation
	objective := lossObjective.DeepCopy()
	for strategy, want := range map[v1beta1.MetricStrategyType]float64{v1beta1.ExtractByMin: 1, v1beta1.ExtractByMax: 3, v1beta1.ExtractByLatest: 2} {
		objective.MetricStrategies = []v1beta1.MetricStrategy{{Name: "loss", Value: strategy}}
		if got, ok := Value(objective, observation); !ok || got != want {
			t.Errorf("%s: got %v, want %v", strategy, got, want)
		}
	}
	objective.MetricStrategies = nil
	for _, log := range []string{"val-acc=1", "loss=0.05 loss=nan"} {
		if got, ok := Value(objective, read(t, nil, Progress{}, log).Observation); ok {
			t.Errorf("got the latest value %v from %q", got, log)
		}
	}
}

// FuzzMetricLines shows that every observed value is finite, and that a restart between any two lines changes nothing.
func FuzzMetricLines(f *testing.F) {
	f.Add("loss=1e308\n2030-01-01T00:00:00+01:00 loss=-1e308 val-acc=.5", "loss=0.1\nloss=3")
	f.Add(`{"loss": "1", "timestamp": 1.5}`, `{"loss": -0, "timestamp": "2030-01-01T00:00:00Z"}`)
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, collector := range []*v1beta1.MetricsCollectorSpec{nil, jsonFile, filtered(`(\w+)\W(\S*)`)} {
			whole := read(t, collector, Progress{}, before+"\n"+after)
			resumed := read(t, collector, read(t, collector, Progress{}, before), after)
			if diff := cmp.Diff(whole, resumed); diff != "" {
				t.Errorf("a restart changed the result:\n%s", diff)
			}
			for _, metric := range whole.Observation.Metrics {
				for _, number := range []string{metric.Min, metric.Max, metric.Latest} {
					if _, ok := parseFinite(number); !ok && number != v1beta1.UnavailableMetricValue {
						t.Errorf("%s is not finite, in %+v", number, metric)
					}
				}
			}
		}
	})
}

// countingContext counts the calls of Err, and ends after a number of them.
type countingContext struct {
	context.Context
	looks, limit int
}

func (c *countingContext) Err() error {
	if c.looks++; c.looks > c.limit {
		return context.Canceled
	}
	return nil
}

func TestTheSearchOfALineIsBoundedAndCanBeStopped(t *testing.T) {
	line := []byte(strings.Repeat("loss", collector.MaxLineBytes/4))
	for name, tc := range map[string]struct {
		filter string
		looks  int
		want   error
	}{
		"each match reads the rest of the line": {`(l)(.*z)?`, collector.MaxLineBytes, collector.ErrExpensiveLine},
		"the caller leaves in a slow match":     {`(l)(.{900}.{900}z)`, 10, context.Canceled},
		"many cheap matches":                    {`(l)(o)`, collector.MaxLineBytes, nil},
	} {
		a, err := New(lossObjective, filtered(tc.filter), Schedule{}, &v1beta1.TrialStatus{})
		if err != nil {
			t.Fatal(err)
		}
		ctx := &countingContext{Context: t.Context(), limit: tc.looks}
		if _, err := a.Parse(ctx, line); !errors.Is(err, tc.want) || ctx.looks > tc.looks+1 {
			t.Errorf("%s: got %v after %d looks, want %v", name, err, ctx.looks, tc.want)
		}
	}
}

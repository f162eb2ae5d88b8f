package trialmetrics

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// recorder feeds an Aggregate one report of each metric a second.
type recorder struct {
	*Aggregate
	objective *v1beta1.ObjectiveSpec
	step      int64
}

func newRecorder(names []string) *recorder {
	r := &recorder{objective: &v1beta1.ObjectiveSpec{ObjectiveMetricName: names[0], AdditionalMetricNames: names[1:]}}
	r.resume(&v1beta1.TrialStatus{})
	return r
}

func (r *recorder) resume(status *v1beta1.TrialStatus) {
	var err error
	if r.Aggregate, err = New(r.objective, nil, Schedule{}, status); err != nil {
		panic(err)
	}
}

func (r *recorder) report(value float64) Point {
	var line Line
	for _, m := range r.metrics {
		line.reports = append(line.reports, report{metric: m, as: string(m.name), value: value})
	}
	r.step++
	at := epoch.Add(time.Duration(r.step) * time.Second)
	r.Add(line, at)
	return Point{r.step, at.UnixMilli(), value}
}

func sizeOf(t interface{ Fatal(...any) }, history *v1beta1.History) int {
	encoded, err := json.Marshal(history)
	if err != nil {
		t.Fatal(err)
	}
	return len(encoded)
}

func TestFiveCurvesOfAHundredPointsAreExact(t *testing.T) {
	r := newRecorder([]string{"loss", "a", "b", "c", "d"})
	var want []Point
	for i := range exactPoints {
		want = append(want, r.report(1/float64(i+3)))
	}
	history := r.Progress().History
	if len(history.Curves) != 5 {
		t.Fatalf("got %d curves", len(history.Curves))
	}
	for _, curve := range history.Curves {
		if got := Points(history, curve); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", curve.Name, got)
		}
	}
}

func TestAMillionReportsAreThinnedEvenly(t *testing.T) {
	r := newRecorder([]string{"loss"})
	var marks []Point
	for step := 1; step <= 1_000_000; step++ {
		if value, marked := map[int]float64{1: 0.5, 333_333: -7, 777_777: 9, 1_000_000: 0.25}[step]; marked {
			marks = append(marks, r.report(value))
		} else {
			r.report(math.Sin(float64(step)))
		}
	}
	progress := r.Progress()
	if got := progress.Observation.Metrics[0]; got != (v1beta1.Metric{Name: "loss", Min: "-7", Max: "9", Latest: "0.25"}) || sizeOf(t, progress.History) > MaxHistoryBytes {
		t.Errorf("got %+v, and a history of %d bytes", got, sizeOf(t, progress.History))
	}
	curve := progress.History.Curves[0]
	points := Points(progress.History, curve)
	if uneven := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Step%curve.Every == 0 }); !slices.Equal(uneven, marks) ||
		curve.Every != 8192 || len(points) != 1_000_000/8192+len(marks) {
		t.Errorf("got %d points at every %d steps, and between them %v", len(points), curve.Every, uneven)
	}
}

func TestAnyHistoryFitsAndResumes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		padding := strings.Repeat(rapid.SampledFrom([]string{"", "n", "<"}).Draw(t, "padding"), MaxNameBytes-2)
		names := make([]string, rapid.SampledFrom([]int{1, 2, 10, MaxMetrics}).Draw(t, "metrics"))
		for i := range names {
			names[i] = fmt.Sprint(padding, i)
		}
		r := newRecorder(names)
		var all []Point
		for _, count := range rapid.SliceOfN(rapid.IntRange(1, 150), 1, 3).Draw(t, "reports between changes of leader") {
			scale := rapid.Float64Range(-1e300, 1e300).Draw(t, "scale")
			for range count {
				all = append(all, r.report(scale*math.Sin(float64(r.step))))
			}
			r.resume(statusOf(r.Progress()))
		}
		history := r.Progress().History
		if size := sizeOf(t, history); size > MaxHistoryBytes {
			t.Fatalf("the history takes %d bytes", size)
		}
		if got := Points(history, history.Curves[0]); len(all) <= exactPoints && len(got) != len(all) {
			t.Fatalf("the objective has %d of its %d points", len(got), len(all))
		}
		byValue := func(a, b Point) int { return cmp.Compare(a.Value, b.Value) }
		for i, curve := range history.Curves {
			points := Points(history, curve)
			for j, p := range points {
				if p != all[p.Step-1] || (j > 0 && p.Step <= points[j-1].Step) {
					t.Fatalf("curve %d has the wrong or doubled point %v", i, p)
				}
			}
			for _, want := range []Point{all[0], all[len(all)-1], slices.MinFunc(all, byValue), slices.MaxFunc(all, byValue)} {
				if !slices.Contains(points, want) {
					t.Fatalf("curve %d lacks %v", i, want)
				}
			}
		}
	})
}

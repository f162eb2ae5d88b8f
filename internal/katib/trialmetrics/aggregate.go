// Package trialmetrics sums up the metrics that a trial reports, in a form that is small enough to keep in the
// Trial's status and to resume from. It also ranks trials.
package trialmetrics

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Limits on an objective.
const (
	MaxMetrics   = 100
	MaxNameBytes = 256
	// maxStrategies leaves room for the default of each metric beside those that the user wrote.
	maxStrategies = 2 * MaxMetrics
	// maxReports is more than the default filter can find in one line.
	maxReports = collector.MaxLineBytes / 2
)

// CheckLimits returns an error for each limit that an objective, which is at path, exceeds.
func CheckLimits(objective *v1beta1.ObjectiveSpec, path *field.Path) (errs field.ErrorList) {
	additional := path.Child("additionalMetricNames")
	if n := len(objective.AdditionalMetricNames); n >= MaxMetrics {
		return field.ErrorList{field.TooMany(additional, n, MaxMetrics-1)}
	}
	if n := len(objective.MetricStrategies); n > maxStrategies {
		errs = append(errs, field.TooMany(path.Child("metricStrategies"), n, maxStrategies))
	}
	if name := objective.ObjectiveMetricName; len(name) > MaxNameBytes {
		errs = append(errs, field.TooLong(path.Child("objectiveMetricName"), name, MaxNameBytes))
	}
	for i, name := range objective.AdditionalMetricNames {
		if len(name) > MaxNameBytes {
			errs = append(errs, field.TooLong(additional.Index(i), name, MaxNameBytes))
		}
	}
	return errs
}

// Aggregate sums up a trial's metrics line by line, in constant space. Only Parse is safe for concurrent use.
type Aggregate struct {
	parse collector.Parser
	// bySuffix is set if train/loss counts as loss, as it does under Katib's default filter.
	bySuffix  bool
	direction v1beta1.ObjectiveType
	schedule  Schedule
	// metrics has the objective first.
	metrics []*metric
	byName  map[string]*metric
	early   Early
}

// metric is all that is kept about one name.
type metric struct {
	name []byte
	summary
	curve curve
	// unplotted is set if the curve did not fit into the saved history. One that began now would lack its first points.
	unplotted bool
}

// New returns an Aggregate that resumes from a trial's status.
func New(objective *v1beta1.ObjectiveSpec, spec *v1beta1.MetricsCollectorSpec, schedule Schedule, status *v1beta1.TrialStatus) (*Aggregate, error) {
	if objective == nil {
		return nil, errors.New("there is no objective, so no metric to look for")
	}
	if errs := CheckLimits(objective, field.NewPath("spec", "objective")); len(errs) > 0 {
		return nil, errs[0]
	}
	format, err := collector.FormatOf(spec)
	if err != nil {
		return nil, err
	}
	parse, err := format.Parser()
	if err != nil {
		return nil, err
	}
	a := &Aggregate{
		parse: parse, bySuffix: format.IsDefault(), direction: objective.Type, schedule: schedule,
		byName: map[string]*metric{}, early: EarlyOf(objective, status.Collection),
	}
	for _, name := range append([]string{objective.ObjectiveMetricName}, objective.AdditionalMetricNames...) {
		if a.byName[name] == nil {
			a.byName[name] = &metric{name: []byte(name)}
			a.metrics = append(a.metrics, a.byName[name])
		}
	}
	for _, saved := range cmp.Or(status.Collection, &v1beta1.MetricsCollection{}).Metrics {
		if m := a.byName[saved.Name]; m != nil {
			m.summary, m.unplotted = resumeSummary(saved), status.History != nil
		}
	}
	for _, saved := range cmp.Or(status.History, &v1beta1.History{}).Curves {
		if m := a.byName[saved.Name]; m != nil {
			m.curve, m.unplotted = curve{points: Points(status.History, saved), every: saved.Every}, false
		}
	}
	return a, nil
}

// Reset forgets every report.
func (a *Aggregate) Reset() {
	a.early = Early{}
	for _, m := range a.metrics {
		*m = metric{name: m.name}
	}
}

// Line holds the values that one line reports for the objective's metrics.
type Line struct {
	at      time.Time
	reports []report
}

type report struct {
	metric *metric
	// as is the name as the line has it.
	as    string
	value float64
}

// Parse finds the values in a line, and changes nothing. It calls ctx.Err every few milliseconds,
// and fails with that error or with collector.ErrExpensiveLine.
func (a *Aggregate) Parse(ctx context.Context, text []byte) (Line, error) {
	if err := ctx.Err(); err != nil {
		return Line{}, err
	}
	text = text[:min(len(text), collector.MaxLineBytes)]
	// Most lines name no metric, and this is far cheaper than a filter. JSON may write a name with escapes.
	if !slices.ContainsFunc(a.metrics, func(m *metric) bool { return bytes.Contains(text, m.name) }) &&
		!bytes.ContainsRune(text, '\\') {
		return Line{}, nil
	}
	var reports []report
	at, err := a.parse(ctx, text, func(name, number string) {
		if m := a.find(name); m != nil && len(reports) <= maxReports {
			if value, ok := parseReport(number); ok {
				reports = append(reports, report{m, name, value})
			}
		}
	})
	switch {
	case err != nil:
		return Line{}, err
	case len(reports) > maxReports:
		return Line{}, collector.ErrExpensiveLine
	}
	return Line{at, reports}, nil
}

// find returns the metric that a name in a line stands for: that of the whole name, or else of the longest part after a / or a dot.
func (a *Aggregate) find(name string) *metric {
	for {
		if len(name) <= MaxNameBytes && a.byName[name] != nil {
			return a.byName[name]
		}
		i := strings.IndexAny(name, "/.")
		if i < 0 || !a.bySuffix {
			return nil
		}
		name = name[i+1:]
	}
}

// Add counts a line that Parse returned and that was written at the given time. It reports whether the line held a value.
func (a *Aggregate) Add(line Line, written time.Time) bool {
	for _, r := range line.reports {
		m, limit := r.metric, min(maxPoints, maxTrialPoints/len(a.metrics))
		m.noteName(string(m.name), r.as)
		m.add(r.value, line.at)
		if m == a.metrics[0] {
			a.early.add(r.value, a.schedule, a.direction)
			limit = maxPoints
		}
		m.curve.add(Point{Step: m.reports, UnixMilli: cmp.Or(line.at, written).UnixMilli(), Value: r.value}, limit)
	}
	return len(line.reports) > 0
}

// Rungs counts the steps of the schedule that the objective has reached.
func (a *Aggregate) Rungs() int { return len(a.early.Rungs) }

// Progress returns the metrics so far, with everything that New needs to resume from here.
func (a *Aggregate) Progress() Progress {
	progress := Progress{Observation: &v1beta1.Observation{}, History: encodeHistory(a.metrics)}
	for i, m := range a.metrics {
		name := string(m.name)
		progress.Observation.Metrics = append(progress.Observation.Metrics, m.observed(name))
		if m.reports == 0 {
			continue
		}
		saved := m.saved(name)
		if i == 0 && a.schedule.First > 0 {
			saved.OpeningMean, saved.OpeningBest = FormatNumber(a.early.Mean), FormatNumber(a.early.Best)
		}
		progress.Saved.Metrics = append(progress.Saved.Metrics, saved)
	}
	for _, value := range a.early.Rungs {
		progress.Saved.Rungs = append(progress.Saved.Rungs, FormatNumber(value))
	}
	return progress
}

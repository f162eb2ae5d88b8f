// Package trialmetrics sums up the metrics that a trial reports, in a form that is small enough to keep in the
// Trial's status and to resume from. It also ranks trials.
package trialmetrics

import (
	"cmp"
	"errors"
	"slices"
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
	format collector.Format
	parse  collector.Parser
	// keepsText is set if the objective may be a text, such as an architecture.
	keepsText bool
	direction v1beta1.ObjectiveType
	schedule  Schedule
	// metrics has the objective first, then the rest of those that it declares, and then any others that were pushed.
	metrics  []*metric
	declared int
	byName   map[string]*metric
	early    Early
}

// metric is all that is kept about one name.
type metric struct {
	name []byte
	summary
	curve curve
	// text is the last report that was not a number.
	text string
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
		format: format, parse: parse, direction: objective.Type, schedule: schedule,
		byName: map[string]*metric{}, early: EarlyOf(objective, status.Collection),
	}
	for _, name := range Names(objective) {
		a.include(name)
	}
	a.declared = len(a.metrics)
	for _, saved := range cmp.Or(status.Collection, &v1beta1.MetricsCollection{}).Metrics {
		if format.Pushed && len(a.metrics) < MaxMetrics {
			a.include(saved.Name)
		}
		if m := a.byName[saved.Name]; m != nil {
			m.summary, m.text, m.unplotted = resumeSummary(saved), saved.Text, status.History != nil && saved.Reports > 0
		}
	}
	for _, saved := range cmp.Or(status.History, &v1beta1.History{}).Curves {
		if m := a.byName[saved.Name]; m != nil {
			m.curve, m.unplotted = curve{points: Points(status.History, saved), every: saved.Every}, false
		}
	}
	return a, nil
}

// Of is New for a whole Trial.
func Of(trial *v1beta1.Trial, schedule Schedule) (*Aggregate, error) {
	a, err := New(trial.Spec.Objective, &trial.Spec.MetricsCollector, schedule, &trial.Status)
	if err == nil {
		a.keepsText = trial.Spec.Labels[v1beta1.LabelTextObjective] != ""
	}
	return a, err
}

// Names returns the names of an objective's metrics, its own first, each once.
func Names(objective *v1beta1.ObjectiveSpec) []string {
	names := []string{objective.ObjectiveMetricName}
	for _, name := range objective.AdditionalMetricNames {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (a *Aggregate) include(name string) *metric {
	if a.byName[name] == nil {
		a.byName[name] = &metric{name: []byte(name)}
		a.metrics = append(a.metrics, a.byName[name])
	}
	return a.byName[name]
}

// Reset forgets every report.
func (a *Aggregate) Reset() {
	for _, m := range a.metrics {
		a.forget(m)
	}
}

// forget leaves the name alone, which Parse may be reading.
func (a *Aggregate) forget(m *metric) {
	if m.summary, m.curve, m.text, m.unplotted = (summary{}), (curve{}), "", false; m == a.metrics[0] {
		a.early = Early{}
	}
}

// Add counts a line that Parse returned and that was written at the given time. It reports whether the line held a value.
func (a *Aggregate) Add(line Line, written time.Time) bool {
	for _, r := range line.reports {
		m, limit := r.metric, min(maxPoints, maxTrialPoints/len(a.metrics))
		if r.text != "" {
			m.text = r.text
			continue
		}
		if line.replaces {
			a.forget(m)
		}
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
		observed, saved := m.observed(name), m.saved(name)
		if m.reports == 0 {
			observed.Latest, saved = cmp.Or(m.text, observed.Latest), v1beta1.MetricSummary{Name: name, Text: m.text}
		} else if i == 0 && a.schedule.First > 0 {
			saved.OpeningMean, saved.OpeningBest = FormatNumber(a.early.Mean), FormatNumber(a.early.Best)
		}
		if i < a.declared {
			progress.Observation.Metrics = append(progress.Observation.Metrics, observed)
		}
		if m.reports > 0 || m.text != "" {
			progress.Saved.Metrics = append(progress.Saved.Metrics, saved)
		}
	}
	for _, value := range a.early.Rungs {
		progress.Saved.Rungs = append(progress.Saved.Rungs, FormatNumber(value))
	}
	return progress
}

// Package trialmetrics sums up the metrics that a trial reports, in a form that is small enough to keep in the
// Trial's status and to resume from. It also ranks trials and holds the settings of early stopping.
package trialmetrics

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/kube/decode"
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
	parse     collector.Parser
	direction v1beta1.ObjectiveType
	startStep int64
	// metrics has the objective first.
	metrics      []*summary
	byName       map[string]*summary
	firstReports FirstReports
}

// FirstReports describes the objective's first reports, up to the start step of early stopping.
type FirstReports struct {
	// Reports counts all the objective's reports, the later ones too.
	Reports int64
	// Mean and Best are meaningful once there is a report. Best follows the objective's direction.
	Mean, Best float64
}

type summary struct {
	name             []byte
	reports          int64
	min, max, latest float64
	latestTime       time.Time
}

// New returns an Aggregate that resumes from saved, an earlier State or nil. startStep is 0 without early stopping.
func New(objective *v1beta1.ObjectiveSpec, spec *v1beta1.MetricsCollectorSpec, startStep int, saved []v1beta1.MetricSummary) (*Aggregate, error) {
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
		parse: parse, direction: objective.Type, startStep: int64(startStep),
		byName: map[string]*summary{}, firstReports: FirstReportsOf(objective, saved),
	}
	for _, name := range append([]string{objective.ObjectiveMetricName}, objective.AdditionalMetricNames...) {
		if a.byName[name] == nil {
			a.byName[name] = &summary{name: []byte(name)}
			a.metrics = append(a.metrics, a.byName[name])
		}
	}
	for _, state := range saved {
		if s := a.byName[state.Name]; s != nil {
			s.reports = max(state.Reports, 0)
			s.latestTime, _ = time.Parse(time.RFC3339, state.LatestTime)
			s.min, _ = parseFinite(state.Min)
			s.max, _ = parseFinite(state.Max)
			s.latest, _ = parseFinite(state.Latest)
		}
	}
	return a, nil
}

// Line holds the values that one line reports for the objective's metrics.
type Line struct {
	at      time.Time
	reports []report
}

type report struct {
	metric *summary
	value  float64
}

// Parse finds the finite values in a line, and changes nothing. It calls ctx.Err every few milliseconds,
// and fails with that error or with collector.ErrExpensiveLine.
func (a *Aggregate) Parse(ctx context.Context, text []byte) (Line, error) {
	if err := ctx.Err(); err != nil {
		return Line{}, err
	}
	text = text[:min(len(text), collector.MaxLineBytes)]
	// Most lines name no metric, and this is far cheaper than a filter. JSON may write a name with escapes.
	if !slices.ContainsFunc(a.metrics, func(s *summary) bool { return bytes.Contains(text, s.name) }) &&
		!bytes.ContainsRune(text, '\\') {
		return Line{}, nil
	}
	var reports []report
	at, err := a.parse(ctx, text, func(name, number string) {
		if s := a.byName[name]; s != nil && len(reports) <= maxReports {
			if value, ok := parseFinite(number); ok {
				reports = append(reports, report{s, value})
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

// Add counts a line that Parse returned, and reports whether it held a value.
func (a *Aggregate) Add(line Line) bool {
	for _, r := range line.reports {
		r.metric.add(r.value, line.at)
		if r.metric == a.metrics[0] {
			a.addToFirstReports(r.value)
		}
	}
	return len(line.reports) > 0
}

func (s *summary) add(value float64, at time.Time) {
	if s.reports == 0 {
		s.min, s.max, s.latestTime = value, value, at
	}
	s.reports++
	s.min, s.max = min(s.min, value), max(s.max, value)
	if !at.Before(s.latestTime) {
		s.latest, s.latestTime = value, at
	}
}

func (a *Aggregate) addToFirstReports(value float64) {
	o := &a.firstReports
	o.Reports++
	if o.Reports > a.startStep {
		return
	}
	// Dividing first keeps the mean of huge values finite.
	n := float64(o.Reports)
	o.Mean += value/n - o.Mean/n
	switch {
	case o.Reports == 1:
		o.Best = value
	case a.direction == v1beta1.ObjectiveTypeMinimize:
		o.Best = min(o.Best, value)
	default:
		o.Best = max(o.Best, value)
	}
}

// FirstReports returns the objective's first reports so far.
func (a *Aggregate) FirstReports() FirstReports { return a.firstReports }

// FirstReportsOf returns the first reports that a saved State holds.
func FirstReportsOf(objective *v1beta1.ObjectiveSpec, saved []v1beta1.MetricSummary) FirstReports {
	for _, state := range saved {
		if objective != nil && state.Name == objective.ObjectiveMetricName {
			firstReports := FirstReports{Reports: max(state.Reports, 0)}
			firstReports.Mean, _ = parseFinite(state.OpeningMean)
			firstReports.Best, _ = parseFinite(state.OpeningBest)
			return firstReports
		}
	}
	return FirstReports{}
}

// State returns everything that New needs to resume from here.
func (a *Aggregate) State() []v1beta1.MetricSummary {
	var states []v1beta1.MetricSummary
	for i, s := range a.metrics {
		if s.reports == 0 {
			continue
		}
		state := v1beta1.MetricSummary{
			Name: string(s.name), Reports: s.reports,
			Min: formatNumber(s.min), Max: formatNumber(s.max), Latest: formatNumber(s.latest),
		}
		if !s.latestTime.IsZero() {
			state.LatestTime = s.latestTime.Format(time.RFC3339Nano)
		}
		if i == 0 && a.startStep > 0 {
			state.OpeningMean, state.OpeningBest = formatNumber(a.firstReports.Mean), formatNumber(a.firstReports.Best)
		}
		states = append(states, state)
	}
	return states
}

// Observation returns every metric, the objective first, with "unavailable" for those not yet reported.
func (a *Aggregate) Observation() *v1beta1.Observation {
	observation := &v1beta1.Observation{}
	for _, s := range a.metrics {
		const none = v1beta1.UnavailableMetricValue
		metric := v1beta1.Metric{Name: string(s.name), Min: none, Max: none, Latest: none}
		if s.reports > 0 {
			metric.Min, metric.Max, metric.Latest = formatNumber(s.min), formatNumber(s.max), formatNumber(s.latest)
		}
		observation.Metrics = append(observation.Metrics, metric)
	}
	return observation
}

// Value returns the number that a trial is ranked by: the objective metric's, picked by its strategy,
// or else its latest. It is false if that is not a finite number.
func Value(objective *v1beta1.ObjectiveSpec, observation *v1beta1.Observation) (float64, bool) {
	if objective == nil || observation == nil {
		return 0, false
	}
	name := objective.ObjectiveMetricName
	i := slices.IndexFunc(observation.Metrics, func(m v1beta1.Metric) bool { return m.Name == name })
	if i < 0 {
		return 0, false
	}
	metric := observation.Metrics[i]
	var picked string
	for _, strategy := range objective.MetricStrategies {
		switch strategy {
		case v1beta1.MetricStrategy{Name: name, Value: v1beta1.ExtractByMin}:
			picked = metric.Min
		case v1beta1.MetricStrategy{Name: name, Value: v1beta1.ExtractByMax}:
			picked = metric.Max
		}
	}
	if value, ok := parseFinite(picked); ok {
		return value, true
	}
	return parseFinite(metric.Latest)
}

func parseFinite(text string) (float64, bool) { return decode.Float(strings.TrimSpace(text)) }

// formatNumber writes the shortest text that reads back exactly, with no exponent at everyday sizes.
func formatNumber(value float64) string {
	if size := math.Abs(value); size >= 1e-6 && size < 1e21 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

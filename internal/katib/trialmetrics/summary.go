package trialmetrics

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxSpellings is how many of the names that count as one metric are kept.
const maxSpellings = 3

// summary sums up the reports of one metric.
type summary struct {
	reports int64
	// finite is set once min and max hold a report.
	finite           bool
	min, max, latest float64
	latestTime       time.Time
	// spellings is empty while every report has had the metric's own name.
	spellings []string
}

func resumeSummary(saved v1beta1.MetricSummary) summary {
	s := summary{reports: max(saved.Reports, 0), spellings: strings.Fields(saved.MatchedAs)}
	s.latestTime, _ = time.Parse(time.RFC3339, saved.LatestTime)
	s.min, s.finite = parseFinite(saved.Min)
	s.max, _ = parseFinite(saved.Max)
	s.latest, _ = parseReport(saved.Latest)
	return s
}

// noteName is called before add, with the metric's own name and that of the report.
func (s *summary) noteName(own, as string) {
	if len(s.spellings) == 0 && as == own {
		return
	}
	if len(s.spellings) == 0 && s.reports > 0 {
		s.spellings = []string{own}
	}
	if as = as[max(0, len(as)-MaxNameBytes):]; len(s.spellings) < maxSpellings && !slices.Contains(s.spellings, as) {
		s.spellings = append(s.spellings, strings.Clone(as))
	}
}

func (s *summary) add(value float64, at time.Time) {
	if s.reports++; s.reports == 1 || !at.Before(s.latestTime) {
		s.latest, s.latestTime = value, at
	}
	switch {
	case !IsFinite(value):
	case s.finite:
		s.min, s.max = min(s.min, value), max(s.max, value)
	default:
		s.min, s.max, s.finite = value, value, true
	}
}

func (s *summary) saved(name string) v1beta1.MetricSummary {
	saved := v1beta1.MetricSummary{Name: name, Reports: s.reports, Latest: FormatNumber(s.latest), MatchedAs: strings.Join(s.spellings, " ")}
	if s.finite {
		saved.Min, saved.Max = FormatNumber(s.min), FormatNumber(s.max)
	}
	if !s.latestTime.IsZero() {
		saved.LatestTime = s.latestTime.Format(time.RFC3339Nano)
	}
	return saved
}

// observed holds only finite numbers, as Katib's clients compare them.
func (s *summary) observed(name string) v1beta1.Metric {
	const none = v1beta1.UnavailableMetricValue
	metric := v1beta1.Metric{Name: name, Min: none, Max: none, Latest: none}
	if s.finite {
		metric.Min, metric.Max = FormatNumber(s.min), FormatNumber(s.max)
	}
	if s.finite && IsFinite(s.latest) {
		metric.Latest = FormatNumber(s.latest)
	}
	return metric
}

// IsFinite reports whether a value is neither NaN nor an infinity.
func IsFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// parseReport reads a number that may not be finite. One that is too large is an infinity.
func parseReport(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	// C prints a sign before some NaNs, which Go does not read.
	if strings.EqualFold(strings.TrimLeft(text, "+-"), "nan") {
		return math.NaN(), true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

func parseFinite(text string) (float64, bool) { return decode.Float(strings.TrimSpace(text)) }

// FormatNumber writes the shortest text that reads back exactly, with no exponent at everyday sizes.
func FormatNumber(value float64) string {
	if size := math.Abs(value); size >= 1e-6 && size < 1e21 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

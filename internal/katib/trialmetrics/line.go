package trialmetrics

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/usher/usher/internal/katib/collector"
)

const (
	// maxReports is more than the default filter can find in one line.
	maxReports = collector.MaxLineBytes / 2
	// maxTextBytes bounds an objective that is a text.
	maxTextBytes = 4 << 10
)

// Line holds the values that one line of a log, or one row of a push, reports for the trial's metrics.
type Line struct {
	// Gap says what a sidecar could not read.
	Gap     string
	at      time.Time
	reports []report
	// replaces is set if the metric's earlier reports no longer count.
	replaces bool
}

type report struct {
	metric *metric
	// as is the name as the line has it.
	as    string
	value float64
	// text is set in place of value.
	text string
}

// Parse finds the values in a line, and changes nothing. It calls ctx.Err every few milliseconds,
// and fails with that error or with collector.ErrExpensiveLine.
func (a *Aggregate) Parse(ctx context.Context, text []byte) (Line, error) {
	if err := ctx.Err(); err != nil {
		return Line{}, err
	}
	text = text[:min(len(text), collector.MaxLineBytes)]
	if a.format.Events {
		return a.parseEvent(text), nil
	}
	// Most lines name no metric, and this is far cheaper than a filter. JSON may write a name with escapes.
	if !slices.ContainsFunc(a.metrics, func(m *metric) bool { return bytes.Contains(text, m.name) }) &&
		!bytes.ContainsRune(text, '\\') {
		return Line{}, nil
	}
	var reports []report
	at, err := a.parse(ctx, text, func(name, value string) {
		if m := a.find(name); m != nil && len(reports) <= maxReports {
			if r, ok := a.report(m, name, value); ok {
				reports = append(reports, r)
			}
		}
	})
	switch {
	case err != nil:
		return Line{}, err
	case len(reports) > maxReports:
		return Line{}, collector.ErrExpensiveLine
	}
	return Line{at: at, reports: reports}, nil
}

func (a *Aggregate) parseEvent(text []byte) Line {
	var event collector.EventLine
	if json.Unmarshal(text, &event) != nil {
		return Line{}
	}
	line := Line{Gap: event.Gap, at: event.Time, replaces: event.Replaces}
	if m := a.byName[event.Metric]; m != nil {
		// Names are stored with spaces between them.
		if r, ok := a.report(m, strings.ReplaceAll(event.Series, " ", "_"), event.Value); ok {
			line.reports = []report{r}
		}
	}
	return line
}

// Push counts a value that was sent to the DB manager. Its metric need not be one that the objective declares.
func (a *Aggregate) Push(name, value string, at time.Time) error {
	switch {
	case name == "" || len(name) > MaxNameBytes:
		return fmt.Errorf("a metric's name must have 1 to %d bytes", MaxNameBytes)
	case a.byName[name] == nil && len(a.metrics) >= MaxMetrics:
		return fmt.Errorf("a trial may have at most %d metrics, and %q is one more", MaxMetrics, name)
	}
	r, ok := a.report(a.include(name), name, value)
	if !ok {
		return fmt.Errorf("the value of %q must be a number, and is %.60q", name, value)
	}
	a.Add(Line{at: at, reports: []report{r}}, at)
	return nil
}

func (a *Aggregate) report(m *metric, as, value string) (report, bool) {
	if number, ok := parseReport(value); ok {
		return report{metric: m, as: as, value: number}, true
	}
	text := strings.ToValidUTF8(strings.TrimSpace(value[:min(len(value), maxTextBytes)]), "")
	return report{metric: m, text: text}, a.keepsText && m == a.metrics[0] && text != ""
}

// find returns the metric that a name in a line stands for: that of the whole name or else, as under Katib's default filter,
// of the longest part after a / or a dot.
func (a *Aggregate) find(name string) *metric {
	for {
		if len(name) <= MaxNameBytes && a.byName[name] != nil {
			return a.byName[name]
		}
		i := strings.IndexAny(name, "/.")
		if i < 0 || !a.format.IsDefault() {
			return nil
		}
		name = name[i+1:]
	}
}

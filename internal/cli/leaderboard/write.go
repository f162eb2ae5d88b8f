package leaderboard

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// maxValueWidth is the room for a parameter's value in a table.
const maxValueWidth = 16

// WriteTable writes aligned columns, with rounded numbers, short values, and a dash for what is not known.
func (b *Board) WriteTable(w io.Writer) error {
	return table.Text(w, slices.Concat([][]string{b.readableHeader(strings.ToUpper)}, b.readable(false)))
}

// WriteWideTable writes each parameter's value in full, and each trial's message.
func (b *Board) WriteWideTable(w io.Writer) error {
	rows := [][]string{append(b.readableHeader(strings.ToUpper), "MESSAGE")}
	for i, row := range b.readable(true) {
		rows = append(rows, append(row, b.Trials[i].Message))
	}
	return table.Text(w, rows)
}

// WriteCSV writes a header and a record for each trial, with an empty cell for what is not known.
func (b *Board) WriteCSV(w io.Writer) error {
	rows := [][]string{b.header("seconds", strings.ToLower)}
	for _, t := range b.Trials {
		row := b.cells(t, string(t.State), "", func(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) })
		for _, p := range b.parameters {
			row = append(row, t.Parameters[p.Name])
		}
		seconds := ""
		if d, known := t.duration(b.now); known {
			seconds = strconv.Itoa(int(d.Seconds()))
		}
		rows = append(rows, append(row, seconds))
	}
	return table.CSV(w, rows)
}

// WriteJSON writes the board as one object.
func (b *Board) WriteJSON(w io.Writer) error { return table.JSON(w, b) }

// fixedColumns come before those of the metrics.
var fixedColumns = []string{"rank", "trial", "state"}

// header applies inCase to the fixed column names. It does not change the names of metrics and parameters.
func (b *Board) header(last string, inCase func(string) string) (header []string) {
	for _, name := range fixedColumns {
		header = append(header, inCase(name))
	}
	header = append(header, b.metrics()...)
	for _, p := range b.parameters {
		header = append(header, p.Name)
	}
	return append(header, inCase(last))
}

// readableHeader says which of each metric's reports is shown.
func (b *Board) readableHeader(inCase func(string) string) []string {
	header := b.header("duration", inCase)
	for i, name := range b.metrics() {
		header[len(fixedColumns)+i] = fmt.Sprintf("%s(%s)", name, trialmetrics.Strategy(&b.Objective, name))
	}
	return header
}

// readable returns the trials' cells for people.
func (b *Board) readable(wide bool) [][]string {
	rows := make([][]string, len(b.Trials))
	for i, t := range b.Trials {
		rows[i] = b.cells(t, t.status(), "-", readable)
	}
	for _, p := range b.parameters {
		column := make([]string, len(b.Trials))
		for i, t := range b.Trials {
			column[i] = t.Parameters[p.Name]
		}
		switch {
		case wide:
		case p.ParameterType == v1beta1.ParameterTypeDouble:
			column = round(column, p.FeasibleSpace)
		default:
			// The list decides what must stay apart, so that a value looks the same under any selection.
			column = shorten(slices.Concat(column, p.FeasibleSpace.List), maxValueWidth)
		}
		for i := range rows {
			rows[i] = append(rows[i], column[i])
		}
	}
	for i, t := range b.Trials {
		rows[i] = append(rows[i], b.took(t))
	}
	return rows
}

func (b *Board) took(t Trial) string {
	if d, known := t.duration(b.now); known {
		return duration.HumanDuration(d)
	}
	return "-"
}

// cells returns a row up to its last metric.
func (b *Board) cells(t Trial, state, unknown string, format func(float64) string) []string {
	cells := []string{unknown, t.Name, state}
	if t.Rank > 0 {
		cells[0] = strconv.Itoa(t.Rank)
	}
	for _, name := range b.metrics() {
		if value, reported := t.Metrics[name]; reported {
			cells = append(cells, format(value))
		} else {
			cells = append(cells, unknown)
		}
	}
	return cells
}

package leaderboard

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/usher/usher/internal/cli/table"
)

// WriteTable writes aligned columns, with a dash for what is not known.
func (b *Board) WriteTable(w io.Writer) error {
	header := b.header("DURATION", strings.ToUpper)
	return table.Text(w, slices.Concat([][]string{header}, b.readable()))
}

// WriteCSV writes a header and a record for each trial, with an empty cell for what is not known.
func (b *Board) WriteCSV(w io.Writer) error {
	rows := [][]string{b.header("seconds", strings.ToLower)}
	for _, t := range b.Trials {
		seconds := ""
		if d, known := t.duration(b.now); known {
			seconds = strconv.Itoa(int(d.Seconds()))
		}
		rows = append(rows, b.cells(t, "", -1, seconds))
	}
	return table.CSV(w, rows)
}

// WriteJSON writes the board as one object.
func (b *Board) WriteJSON(w io.Writer) error { return table.JSON(w, b) }

// header applies inCase to the fixed column names. It does not change the names of metrics and parameters.
func (b *Board) header(last string, inCase func(string) string) []string {
	header := append([]string{inCase("rank"), inCase("trial"), inCase("state")}, b.metrics()...)
	for _, p := range b.parameters {
		header = append(header, p.Name)
	}
	return append(header, last)
}

// readable returns the trials' cells for people.
func (b *Board) readable() [][]string {
	rows := make([][]string, len(b.Trials))
	for i, t := range b.Trials {
		took := "-"
		if d, known := t.duration(b.now); known {
			took = duration.HumanDuration(d)
		}
		rows[i] = b.cells(t, "-", readableDigits, took)
	}
	return rows
}

func (b *Board) cells(t Trial, unknown string, digits int, took string) []string {
	cells := []string{unknown, t.Name, string(t.State)}
	if t.Rank > 0 {
		cells[0] = strconv.Itoa(t.Rank)
	}
	for _, name := range b.metrics() {
		if value, reported := t.Metrics[name]; reported {
			cells = append(cells, strconv.FormatFloat(value, 'g', digits, 64))
		} else {
			cells = append(cells, unknown)
		}
	}
	for _, p := range b.parameters {
		cells = append(cells, t.Parameters[p.Name])
	}
	return append(cells, took)
}

// readableDigits is how many significant digits of a metric people are shown.
const readableDigits = 8

func readable(value float64) string { return strconv.FormatFloat(value, 'g', readableDigits, 64) }

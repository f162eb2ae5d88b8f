// Package table writes the output of commands as text, CSV or JSON. It escapes text from users, so that a terminal or a
// spreadsheet does not interpret it.
package table

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Text writes rows as aligned columns.
func Text(w io.Writer, rows [][]string) error {
	buffered := bufio.NewWriter(w)
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := fmt.Fprintln(columns, strings.Join(each(row, Printable), "\t")); err != nil {
			return err
		}
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	return buffered.Flush()
}

// CSV writes rows as comma-separated values. A cell that a spreadsheet would treat as a formula gets a leading apostrophe.
func CSV(w io.Writer, rows [][]string) error {
	escaped := make([][]string, len(rows))
	for i, row := range rows {
		escaped[i] = each(row, notFormula)
	}
	return csv.NewWriter(w).WriteAll(escaped)
}

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Printable uses Go escapes for the characters that could move a terminal's cursor or reorder its text.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

var (
	// Spreadsheets skip blanks before a formula, and some accept the full-width signs too.
	formula = regexp.MustCompile(`^[\s\pZ\pC]*[-+=@－＋＝＠]`)
	number  = regexp.MustCompile(`^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Inf)$`)
)

func notFormula(cell string) string {
	if formula.MatchString(cell) && !number.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func each(row []string, change func(string) string) []string {
	out := make([]string, len(row))
	for i, cell := range row {
		out[i] = change(cell)
	}
	return out
}

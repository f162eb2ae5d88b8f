package leaderboard

import (
	"bufio"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/usher/usher/internal/cli/table"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{"percent": percent, "printable": table.Printable}).Parse(pageSource))

// page is what the template draws.
type page struct {
	*Board
	EndedTrials, RankedTrials int
	Header                    []string
	Rows                      [][]string // one for each of Trials

	// These are set if a trial has a rank.
	Best        string
	History     history
	Coordinates coordinates
}

// WriteHTML writes one page with plots. It has no script and loads nothing.
func (b *Board) WriteHTML(w io.Writer) error {
	ranked := b.ranked()
	p := page{Board: b, EndedTrials: b.countEnded(), RankedTrials: len(ranked), Header: b.readableHeader(strings.ToLower), Rows: b.readable(false)}
	if len(ranked) > 0 {
		p.Best, p.History, p.Coordinates = readable(b.value(ranked[0])), b.history(), b.coordinates()
	}
	buffered := bufio.NewWriter(w)
	if err := pageTemplate.Execute(buffered, p); err != nil {
		return err
	}
	return buffered.Flush()
}

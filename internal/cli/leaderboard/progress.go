package leaderboard

import (
	"fmt"
	"io"
	"strings"

	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const barWidth = 20

// Status is the Experiment's state, with the controller's message if that adds information.
func (b *Board) Status() string {
	status := fmt.Sprintf("Experiment %s/%s: %s", b.Namespace, b.Experiment, b.State)
	if b.Message != "" && b.State != v1beta1.ExperimentRunning {
		status += ": " + b.Message
	}
	return table.Printable(status)
}

// Matters says in a sentence which parameters matter. It is "" if there is nothing to compare.
func (b *Board) Matters() string {
	if b.Importance == nil {
		return ""
	}
	if b.Importance.Unknown != "" {
		return "Importance: " + b.Importance.Unknown
	}
	var shares []string
	for _, s := range b.Importance.Shares {
		shares = append(shares, s.Parameter+" "+percent(s.Share))
	}
	return table.Printable(fmt.Sprintf("Importance, from %d trials: %s", b.Importance.Trials, strings.Join(shares, ", ")))
}

func (b *Board) countEnded() (n int) {
	for _, t := range b.all {
		if t.ended() {
			n++
		}
	}
	return n
}

// bar is the progress on one line. Without maxTrialCount there is no total, so it shows only the counts.
func (b *Board) bar() string {
	ended := b.countEnded()
	line := fmt.Sprintf("%d ended", ended)
	if b.Budget > 0 {
		filled := barWidth * min(ended, b.Budget) / b.Budget
		line = fmt.Sprintf("[%s%s] %d/%d ended", strings.Repeat("#", filled), strings.Repeat("-", barWidth-filled), ended, b.Budget)
	}
	line += fmt.Sprintf(", %d active", len(b.all)-ended)
	if ranked := b.ranked(); len(ranked) > 0 {
		line += fmt.Sprintf(", best %s %s", b.Objective.ObjectiveMetricName, readable(b.value(ranked[0])))
	}
	return table.Printable(line)
}

// Progress reports on a series of boards: a line for each trial that ends and each change of state, and a bar.
type Progress struct {
	Out io.Writer
	// Width is that of the terminal, on which the bar is redrawn in place. If it is 0, each new bar gets a line.
	Width int

	ended       map[string]bool // nil before the first board
	status, bar string
}

// Show writes what has changed since the last board. Trials that had ended before the first get no line.
func (p *Progress) Show(b *Board) {
	var text strings.Builder
	ended := map[string]bool{}
	for _, t := range b.inOrder() {
		if ended[t.Name] = t.ended(); t.ended() && p.ended != nil && !p.ended[t.Name] {
			text.WriteString(b.outcome(t) + "\n")
		}
	}
	status, bar := b.Status(), b.bar()
	if status != p.status {
		text.WriteString(status + "\n")
	}
	switch {
	case p.Width > 0:
		// A bar that wrapped could not be erased.
		fmt.Fprintf(p.Out, "\r\x1b[K%s%.*s", &text, p.Width-1, bar)
	case bar != p.bar:
		fmt.Fprintln(p.Out, text.String()+bar)
	default:
		fmt.Fprint(p.Out, &text)
	}
	p.ended, p.status, p.bar = ended, status, bar
}

// End leaves the last bar on the terminal, and moves below it.
func (p *Progress) End() {
	if p.Width > 0 && p.ended != nil {
		fmt.Fprintln(p.Out)
	}
}

// outcome describes a trial on one line.
func (b *Board) outcome(t Trial) string {
	line := fmt.Sprintf("%s %s", t.Name, t.status())
	if t.Rank > 0 {
		line += fmt.Sprintf(" with %s %s", b.Objective.ObjectiveMetricName, readable(b.value(t)))
	}
	return table.Printable(line)
}

package leaderboard

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// WriteDetails writes all that is known about each of the trials, as kubectl describe would.
func (b *Board) WriteDetails(w io.Writer) error {
	for _, t := range b.Trials {
		parameters := [][]string{{"PARAMETER", "VALUE"}}
		for _, p := range b.parameters {
			parameters = append(parameters, []string{p.Name, t.Parameters[p.Name]})
		}
		lines := [][]string{{"LAST LINES"}}
		for line := range strings.Lines(t.LastLines) {
			lines = append(lines, []string{strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")})
		}
		for i, section := range [][][]string{b.facts(t), parameters, b.observations(t), lines} {
			if len(section) == 1 {
				continue
			}
			if i > 0 {
				section = append([][]string{nil}, section...)
			}
			if err := table.Text(w, section); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Board) facts(t Trial) [][]string {
	facts := [][]string{{"Trial:", t.Name}, {"Experiment:", b.Namespace + "/" + b.Experiment}, {"State:", t.status()}}
	if t.Message != "" {
		facts = append(facts, []string{"Message:", t.Message})
	}
	if t.Rank > 0 {
		facts = append(facts, []string{"Rank:", fmt.Sprintf("%d of %d", t.Rank, len(b.ranked()))})
	}
	if !t.StartTime.IsZero() {
		facts = append(facts, []string{"Started:", t.StartTime.UTC().Format(time.RFC3339)}, []string{"Duration:", b.took(t)})
	}
	if f := t.LastFailure; f != nil {
		cause := fmt.Sprintf("%s, with exit code %d, in container %s of pod %s at %s", f.Reason, f.ExitCode, f.Container, f.Pod, f.Time.UTC().Format(time.RFC3339))
		facts = append(facts, []string{"Last failure:", strings.TrimSuffix(cause+": "+f.Message, ": ")})
	}
	return facts
}

func (b *Board) observations(t Trial) [][]string {
	show := func(value *float64) string {
		if value == nil {
			return "-"
		}
		return readable(*value)
	}
	rows := [][]string{{"METRIC", "STRATEGY", "MIN", "MAX", "LATEST", "REPORTS"}}
	for _, name := range b.metrics() {
		observed, ok := t.Observation[name]
		if !ok {
			continue
		}
		latest, reports := show(observed.Latest), "-"
		for _, summary := range cmp.Or(t.object.Status.Collection, &v1beta1.MetricsCollection{}).Metrics {
			if summary.Name != name {
				continue
			}
			if reports = strconv.FormatInt(summary.Reports, 10); observed.Latest == nil {
				latest = summary.Latest
			}
			if summary.Text != "" {
				latest, reports = summary.Text, "-"
			}
		}
		rows = append(rows, []string{name, string(observed.Strategy), show(observed.Min), show(observed.Max), latest, reports})
	}
	return rows
}

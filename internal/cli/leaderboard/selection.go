package leaderboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Selection says which of a board's trials to write, and in what order. The zero Selection changes nothing.
type Selection struct {
	// Name is that of one trial.
	Name string
	// States are states or notes, in any case. A trial must have one of them.
	States []string
	// Sort is a column, with a - before it for descending order.
	Sort string
	// Top is the most trials to keep, once they are sorted.
	Top int
}

// Select narrows and sorts Trials. The counts, the plots and the importance still cover all the trials.
func (b *Board) Select(s Selection) error {
	if err := b.checkStates(s.States); err != nil {
		return err
	}
	if s.Name != "" && !slices.ContainsFunc(b.all, func(t Trial) bool { return t.Name == s.Name }) {
		return fmt.Errorf("the Experiment %s has no trial %s: `usher trials %[1]s` lists them", b.Experiment, s.Name)
	}
	trials := slices.DeleteFunc(slices.Clone(b.all), func(t Trial) bool {
		inState := slices.ContainsFunc(s.States, func(state string) bool { return containsFold(t.states(), state) })
		return (s.Name != "" && t.Name != s.Name) || (len(s.States) > 0 && !inState)
	})
	if s.Sort != "" {
		column, descending := strings.CutPrefix(s.Sort, "-")
		key, err := b.keyOf(column)
		if err != nil {
			return err
		}
		slices.SortStableFunc(trials, func(x, y Trial) int { return key(x).compare(key(y), descending) })
	}
	if b.Trials = trials; s.Top > 0 {
		b.Trials = trials[:min(s.Top, len(trials))]
	}
	return nil
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

func (b *Board) checkStates(wanted []string) error {
	known := []string{v1beta1.StoppedReason, v1beta1.DeadlineExceededReason, "OOMKilled", "Error", "Evicted"}
	for _, state := range slices.Concat(notedConditions, []v1beta1.ConditionType{
		pending, v1beta1.TrialQueued, v1beta1.TrialRunning, v1beta1.TrialSucceeded, v1beta1.TrialEarlyStopped,
		v1beta1.TrialFailed, v1beta1.TrialKilled, v1beta1.TrialMetricsUnavailable,
	}) {
		known = append(known, string(state))
	}
	// The kubelet has more reasons for a failure.
	for _, t := range b.all {
		known = append(known, t.Notes...)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, state := range wanted {
		if !containsFold(known, state) {
			return fmt.Errorf("--state is %q: use one of %s", state, strings.Join(known, ", "))
		}
	}
	return nil
}

// sortKey is a trial's cell in a column. One that is not known comes last, in either order.
type sortKey struct {
	number float64
	text   string
	known  bool
}

func (k sortKey) compare(other sortKey, descending bool) int {
	switch {
	case k.known && !other.known:
		return -1
	case other.known && !k.known:
		return 1
	case descending:
		k, other = other, k
	}
	return cmp.Or(cmp.Compare(k.number, other.number), cmp.Compare(k.text, other.text))
}

// keyOf looks among the metrics and the parameters first, as one may have the name of a fixed column, which can be written in capitals.
func (b *Board) keyOf(column string) (func(Trial) sortKey, error) {
	if slices.Contains(b.metrics(), column) {
		return func(t Trial) sortKey {
			value, reported := t.Metrics[column]
			return sortKey{number: value, known: reported}
		}, nil
	}
	if slices.ContainsFunc(b.parameters, func(p v1beta1.ParameterSpec) bool { return p.Name == column }) {
		return func(t Trial) sortKey {
			text, assigned := t.Parameters[column]
			value, _ := space.ParseNumber(text)
			return sortKey{value, text, assigned}
		}, nil
	}
	key := map[string]func(Trial) sortKey{
		"rank":   func(t Trial) sortKey { return sortKey{number: float64(t.Rank), known: t.Rank > 0} },
		"number": func(t Trial) sortKey { return sortKey{number: float64(t.Number), known: true} },
		"trial":  func(t Trial) sortKey { return sortKey{text: t.Name, known: true} },
		"state":  func(t Trial) sortKey { return sortKey{text: t.status(), known: true} },
		"duration": func(t Trial) sortKey {
			d, known := t.duration(b.now)
			return sortKey{number: d.Seconds(), known: known}
		},
	}[strings.ToLower(column)]
	if key == nil {
		return nil, fmt.Errorf("--sort is %q: use one of %q", column, append(b.header("duration", strings.ToLower), "number"))
	}
	return key, nil
}

// Package why says why an object waits or has failed, and what to do. It follows owner references down to the pod at fault.
package why

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/usher/usher/internal/cli/table"
)

// Verdict is how an object is doing.
type Verdict string

// The verdicts.
const (
	Healthy   Verdict = "Healthy"
	Completed Verdict = "Completed"
	// Waiting is an ordinary wait: the object is starting, queued or suspended.
	Waiting Verdict = "Waiting"
	// Degraded objects run, but a part of them does not.
	Degraded Verdict = "Degraded"
	// Stuck objects are not expected to go on until someone acts.
	Stuck  Verdict = "Stuck"
	Failed Verdict = "Failed"
	// Unknown objects say nothing of themselves, and have no pod that can be seen.
	Unknown Verdict = "Unknown"
)

// NeedsAttention reports whether something is wrong.
func (v Verdict) NeedsAttention() bool { return v == Degraded || v == Stuck || v == Failed }

// Ref names an object in the namespace of an Answer.
type Ref struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Answer is the output of `usher why -o json`. Scripts read it, so never remove or rename a field.
type Answer struct {
	Ref
	Namespace string  `json:"namespace"`
	Verdict   Verdict `json:"verdict"`
	// Reason is the deepest cause in one word, such as OOMKilled.
	Reason string `json:"reason,omitempty"`
	// Summary is about the object itself.
	Summary string `json:"summary"`
	// Path leads from what the object owns down to the object at fault.
	Path []Ref `json:"path,omitempty"`
	// Details are sentences about the object at fault.
	Details   []string   `json:"details,omitempty"`
	Placement *Placement `json:"placement,omitempty"`
	// Log is the end of the log of the container at fault.
	Log     []string `json:"log,omitempty"`
	Fix     string   `json:"fix,omitempty"`
	Command string   `json:"command,omitempty"`
	// Unchecked says what could not be read.
	Unchecked []string `json:"unchecked,omitempty"`
}

// say sets what is known of the object itself, with the usual fix for the reason.
func (a *Answer) say(verdict Verdict, reason, format string, args ...any) {
	a.Verdict, a.Reason, a.Summary, a.Fix = verdict, reason, sentence(fmt.Sprintf(format, args...)), fixes[reason]
}

// blame makes the cause of an object below this one its own. through are the owners between the two.
func (a *Answer) blame(through []Ref, below *Answer) {
	a.Path = slices.Concat(through, []Ref{below.Ref}, below.Path)
	a.Details = slices.Concat([]string{below.String() + ": " + below.Summary}, below.Details)
	a.Reason, a.Placement, a.Log, a.Fix, a.Command = below.Reason, below.Placement, below.Log, below.Fix, below.Command
	a.Unchecked = append(a.Unchecked, below.Unchecked...)
}

// sentence makes one of a message, which other programs begin and end as they like.
func sentence(text string) string {
	text = strings.TrimRight(text, " :.\n")
	if first, size := utf8.DecodeRuneInString(text); size > 0 {
		text = string(unicode.ToUpper(first)) + text[size:] + "."
	}
	return text
}

// Write writes the answer for a person.
func (a *Answer) Write(w io.Writer) error {
	state := map[Verdict]string{
		Healthy: "Nothing is wrong with %s.", Completed: "Nothing is wrong with %s.", Waiting: "%s is waiting.", Degraded: "%s is degraded.",
		Stuck: "%s is stuck.", Failed: "%s has failed.", Unknown: "The state of %s is not known.",
	}[a.Verdict]
	lines := slices.Concat([]string{fmt.Sprintf(state, a.Kind+" "+a.Namespace+"/"+a.Name) + " " + a.Summary}, a.Details)
	for _, line := range a.Log {
		lines = append(lines, "  | "+strings.ReplaceAll(line, "\t", "    "))
	}
	if a.Fix != "" {
		lines = append(lines, "What to do: "+a.Fix)
	}
	if a.Command != "" {
		lines = append(lines, "  "+a.Command)
	}
	var text strings.Builder
	for _, line := range append(lines, a.Unchecked...) {
		text.WriteString(table.Printable(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

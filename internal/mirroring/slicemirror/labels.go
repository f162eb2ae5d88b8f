package slicemirror

import (
	"maps"
	"strings"

	discoveryv1 "k8s.io/api/discovery/v1"
)

// Labels on an Endpoints object. Usher's state is in labels, not annotations, so that a selector can find it.
const (
	// OptInLabel, set to "true" by a user, asks Usher to mirror the object.
	OptInLabel = "usher.dev/mirror"
	// StateLabel is "held" while the skip-mirror label is Usher's, and "releasing-TOKEN" during a hand-back.
	StateLabel = "usher.dev/mirror-state"
	// formerSkipLabel stores the value of the skip-mirror label that Usher overwrote.
	formerSkipLabel = "usher.dev/skip-mirror-was"

	stateHeld      = "held"
	stateReleasing = "releasing-"
)

// OptedIn reports whether the labels ask Usher to mirror the object.
func OptedIn(labels map[string]string) bool { return labels[OptInLabel] == "true" }

// SkippedByUser reports whether someone other than Usher has told the built-in controller to skip the object.
func SkippedByUser(labels map[string]string) bool {
	return labels[discoveryv1.LabelSkipMirror] == "true" && labels[StateLabel] != stateHeld
}

// Unmarked returns the labels without Usher's changes.
func Unmarked(labels map[string]string) map[string]string {
	out := make(map[string]string, len(labels))
	maps.Copy(out, labels)
	if out[StateLabel] == stateHeld && out[discoveryv1.LabelSkipMirror] == "true" {
		delete(out, discoveryv1.LabelSkipMirror)
		if former, ok := out[formerSkipLabel]; ok {
			out[discoveryv1.LabelSkipMirror] = former
		}
	}
	delete(out, StateLabel)
	delete(out, formerSkipLabel)
	return out
}

// Held returns labels that make the built-in controller skip the object. If the user's labels already do, it adds nothing.
func Held(labels map[string]string) map[string]string {
	out := Unmarked(labels)
	if SkippedByUser(out) {
		return out
	}
	if former, ok := out[discoveryv1.LabelSkipMirror]; ok {
		out[formerSkipLabel] = former
	}
	out[discoveryv1.LabelSkipMirror] = "true"
	out[StateLabel] = stateHeld
	return out
}

// Releasing returns labels that let the built-in controller mirror again. That controller copies labels, so a slice
// that has the token was written for this hand-back, and is not an old one that it is about to delete.
func Releasing(labels map[string]string, token string) map[string]string {
	state, marked := labels[StateLabel]
	if !marked || strings.HasPrefix(state, stateReleasing) {
		return labels
	}
	out := Unmarked(labels)
	out[StateLabel] = stateReleasing + token
	return out
}

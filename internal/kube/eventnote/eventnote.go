// Package eventnote describes Events as values, so that a pure decision can return them.
package eventnote

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// maxBytes leaves room for an ellipsis within the 1,024 bytes that the API server allows in a note.
const maxBytes = 1000

// Event is an Event that is yet to be recorded.
type Event struct {
	Type, Reason, Action, Note string
	// Related may be nil. A recorder merges Events that differ only in their note, but not those that differ in this.
	Related runtime.Object
}

// Normal returns an Event of the type Normal and the action Reconcile.
func Normal(reason, format string, args ...any) Event {
	return Event{Type: corev1.EventTypeNormal, Reason: reason, Action: "Reconcile", Note: Truncate(fmt.Sprintf(format, args...))}
}

// Warning is like Normal, with the type Warning.
func Warning(reason, format string, args ...any) Event {
	e := Normal(reason, format, args...)
	e.Type = corev1.EventTypeWarning
	return e
}

// Object returns the Event as the API server stores it, for a caller that has no recorder. It has no name yet.
func (e Event) Object(regarding corev1.ObjectReference, controller, instance string, now time.Time) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: regarding.Namespace}, Regarding: regarding,
		EventTime: metav1.NewMicroTime(now), ReportingController: controller, ReportingInstance: instance,
		Type: e.Type, Reason: e.Reason, Action: e.Action, Note: e.Note,
	}
}

// Truncate cuts text to valid UTF-8 that fits in a note. Messages in a status get the same limit, as Events repeat them.
func Truncate(text string) string {
	if len(text) > maxBytes {
		text = text[:maxBytes] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

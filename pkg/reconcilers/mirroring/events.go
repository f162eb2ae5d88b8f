package mirroring

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/mirroring/slicemirror"
)

// Reasons of the Events on an Endpoints object.
const (
	reasonTakenOver      = "TakenOver"
	reasonHandedBack     = "HandedBack"
	reasonAbandoned      = "NoLongerMirrored"
	reasonWillDrop       = "AddressesWillBeDropped"
	reasonWaiting        = "WaitingForBuiltInController"
	reasonBuiltInRunning = "BuiltInControllerRunning"
	reasonInvalidAddress = "InvalidIPAddress"
	reasonTooLarge       = "TooLargeToMirror"
	reasonFailed         = "FailedToMirror"
)

func (r *reconciler) inform(in *input, reason, format string, args ...any) {
	r.Events.Eventf(in.endpoints, nil, corev1.EventTypeNormal, reason, "Mirror", "%s", eventnote.Truncate(fmt.Sprintf(format, args...)))
}

func (r *reconciler) warn(in *input, reason, format string, args ...any) {
	r.Events.Eventf(in.endpoints, nil, corev1.EventTypeWarning, reason, "Mirror", "%s", eventnote.Truncate(fmt.Sprintf(format, args...)))
}

func countAddresses(n int) string {
	if n == 1 {
		return "1 address"
	}
	return fmt.Sprintf("%d addresses", n)
}

// quoteSome names as many addresses as always fit in a note.
func quoteSome(addresses []string) string {
	const most = 10
	var quoted []string
	for _, address := range addresses[:min(len(addresses), most)] {
		quoted = append(quoted, fmt.Sprintf("%.64q", address))
	}
	if len(addresses) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(addresses)-most))
	}
	return strings.Join(quoted, ", ")
}

// directRecorder writes each Event before it returns. The usual recorder would lose those still queued when the
// process exits.
type directRecorder struct {
	ctx    context.Context
	client client.Client
}

func (d directRecorder) Eventf(regarding, _ runtime.Object, eventType, reason, action, note string, args ...any) {
	endpoints := regarding.(*corev1.Endpoints)
	ref := corev1.ObjectReference{APIVersion: "v1", Kind: "Endpoints", Namespace: endpoints.Namespace, Name: endpoints.Name, UID: endpoints.UID}
	event := eventnote.Event{Type: eventType, Reason: reason, Action: action, Note: fmt.Sprintf(note, args...)}.Object(ref, slicemirror.ManagedBy, "release", time.Now())
	event.GenerateName = endpoints.Name + "-"
	if err := d.client.Create(d.ctx, event); err != nil {
		log.FromContext(d.ctx).Error(err, "Could not record an Event", "endpoints", client.ObjectKeyFromObject(endpoints), "note", event.Note)
	}
}

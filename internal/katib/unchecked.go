// Package unchecked tells of work that Usher starts with its own rights, though it may never have checked its author's.
// In audit and off mode nothing is denied, and what was stored then runs once the mode is full.
package katib

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/katib/trialspec"
)

// Warn is called as the first job of an Experiment or a Trial is made. It warns if the object is older than the
// reconciler: a mark from admission would not do, as anyone could have written one. A plain Job gives its author
// no more than the pods that an Experiment is known to grant.
func Warn(ctx context.Context, recorder events.EventRecorder, object client.Object, job schema.GroupVersionKind, started time.Time) {
	if job.GroupKind() == trialspec.JobKind || !object.GetCreationTimestamp().Time.Before(started) {
		return
	}
	log.FromContext(ctx).Info("Running jobs whose author's right to create them may not have been checked", "jobKind", job.GroupKind().String())
	recorder.Eventf(object, nil, corev1.EventTypeWarning, "RightsNotChecked", "Create",
		"This was stored before Usher began to run it. If the mode was then audit or off, no one checked that its author may create a %s", job.GroupKind())
}

// Package katib holds the folders that decide about experiments: the search, early stopping, trial templates, and
// collecting metrics. Code belongs here if it is about Katib's kinds, and is neither a webhook nor a reconciler.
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

// WarnIfUnchecked is called when the first job of an Experiment or a Trial is created with Usher's own rights.
// In audit and off mode nothing is denied, so what was stored then may never have had its author's rights checked.
// It warns if the object is older than the reconciler. A mark from admission would not do, as anyone could write one.
// A plain Job needs no warning: it gives its author only the pods that an Experiment is known to grant.
func WarnIfUnchecked(ctx context.Context, recorder events.EventRecorder, object client.Object, job schema.GroupVersionKind, started time.Time) {
	if job.GroupKind() == trialspec.JobKind || !object.GetCreationTimestamp().Time.Before(started) {
		return
	}
	log.FromContext(ctx).Info("Running jobs whose author's right to create them may not have been checked", "jobKind", job.GroupKind().String())
	recorder.Eventf(object, nil, corev1.EventTypeWarning, "RightsNotChecked", "Create",
		"This was stored before Usher began to run it. If the mode was then audit or off, no one checked that its author may create a %s", job.GroupKind())
}

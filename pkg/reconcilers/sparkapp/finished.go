package sparkapp

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// trim keeps of a finished application what its schedule and the metrics read, and what tells whether it needs another step.
// The result has an observed generation only if the stored status is as a step would leave it.
func trim(app *v1beta2.SparkApplication) *v1beta2.SparkApplication {
	status := &app.Status
	if !sparksubmit.Finished(*status) {
		return app
	}
	kept := &v1beta2.SparkApplication{
		ObjectMeta: stored.TrimmedMeta(app),
		Spec:       v1beta2.SparkApplicationSpec{ManagedBy: app.Spec.ManagedBy, TimeToLiveSeconds: app.Spec.TimeToLiveSeconds},
		Status: v1beta2.SparkApplicationStatus{
			SparkApplicationID: status.SparkApplicationID, SubmissionID: status.SubmissionID, TerminationTime: status.TerminationTime,
			DriverInfo: v1beta2.DriverInfo{PodName: status.DriverInfo.PodName, PodState: status.DriverInfo.PodState},
			AppState:   v1beta2.ApplicationState{State: status.AppState.State}, HistoryURL: status.HistoryURL, Defaults: status.Defaults,
		},
	}
	if len(app.OwnerReferences) > 0 {
		kept.Status.AppState.ErrorMessage = strings.Clone(eventnote.Truncate(status.AppState.ErrorMessage))
	}
	if hash, err := hashSpec(app.Spec); err == nil {
		p := decide(input{app: app, specHash: hash, now: time.Now()})
		p.summarize("")
		if p.status.HistoryURL = status.HistoryURL; equality.Semantic.DeepEqual(p.status, *status) {
			kept.Status.ObservedGeneration = app.Generation
		}
	}
	return kept
}

// rests reports whether a trimmed application has nothing to do, so that it need not be read, and when that may change.
func (r *reconciler) rests(ctx context.Context, app *v1beta2.SparkApplication) (wait time.Duration, _ bool) {
	if app.Status.ObservedGeneration != app.Generation {
		return 0, false
	}
	in, err := r.gather(ctx, app)
	if err != nil {
		return 0, false
	}
	p := &plan{input: in, status: app.Status}
	p.retain()
	return p.wait, p.action == 0 && p.historyURL(r.HistoryURLFormat) == app.Status.HistoryURL
}

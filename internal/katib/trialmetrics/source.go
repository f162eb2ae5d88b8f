package trialmetrics

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Source is where running trials' metrics come from, which is their pods' logs or the DB manager.
type Source interface {
	// Collect resumes a trial's collection from its status, until ctx ends. It calls notify, which must not block, when the
	// trial should be reconciled: at the first metric, at each rung of early stopping, at a gap and at the end.
	Collect(ctx context.Context, trial *v1beta1.Trial, notify func()) (Collection, error)
}

// Collection gathers the metrics of one trial in the background.
type Collection interface {
	// Follow says which pods the trial's job has now.
	Follow(trial *v1beta1.Trial, pods []*corev1.Pod)
	// Finish is the last Follow. What has been reported so far is still collected, even from a pod that runs on.
	Finish(trial *v1beta1.Trial, pods []*corev1.Pod)
	// Progress is given the trial as it now is, whose status holds the reports that were pushed.
	Progress(trial *v1beta1.Trial) Progress
	// Close stops all collecting.
	Close()
}

// Progress is what a Collection has read so far.
type Progress struct {
	// Saved and History are enough to resume from.
	Saved       v1beta1.MetricsCollection
	History     *v1beta1.History
	Observation *v1beta1.Observation
	// Crashed is set if the reports are those of an attempt that failed, which are kept only until a retry starts.
	Crashed bool
	// Complete is set once Finish has been called and nothing is left to read.
	Complete bool
	// Failure is why a log has been unreadable for a while.
	Failure error
}

package dbmanager

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Source is the leader's side of pushed metrics. They are already in the Trial, so there is nothing to read in the background.
type Source struct{}

// Collect makes Source a trialmetrics.Source.
func (Source) Collect(_ context.Context, trial *v1beta1.Trial, notify func()) (trialmetrics.Collection, error) {
	_, err := trialmetrics.Of(trial, trialmetrics.Schedule{})
	return &collection{notify: notify}, err
}

// collection is used only by its trial's reconciles, which never overlap.
type collection struct {
	notify   func()
	pods     []*corev1.Pod
	finished bool
}

func (c *collection) Follow(_ *v1beta1.Trial, pods []*corev1.Pod) { c.pods = pods }

func (c *collection) Finish(_ *v1beta1.Trial, pods []*corev1.Pod) {
	c.pods, c.finished = pods, true
	c.notify()
}

// Progress may be given a trial that lacks the last report. No result comes of that, as the write of such a trial conflicts.
func (c *collection) Progress(trial *v1beta1.Trial) trialmetrics.Progress {
	aggregate, err := trialmetrics.Of(trial, trialmetrics.Schedule{})
	if err != nil {
		return trialmetrics.Progress{Complete: c.finished}
	}
	// Some controllers delete the pods of a job that has succeeded, and the leader does not look for every secondary pod.
	crashed := allFailed(trial, c.pods, func(attempt v1beta1.LogCheckpoint) bool {
		return attempt.Secondary || len(trialspec.PrimaryPods(trial, c.pods)) == 0
	})
	return trialmetrics.Progress{
		Saved: *cmp.Or(trial.Status.Collection, &v1beta1.MetricsCollection{}), History: trial.Status.History,
		Observation: aggregate.Progress().Observation, Crashed: crashed, Complete: c.finished,
	}
}

func (*collection) Close() {}

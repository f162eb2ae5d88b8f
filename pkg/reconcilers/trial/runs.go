package trial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/dbmanager"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// run is what is kept in memory about a trial that has not ended. A restart rebuilds it from the cluster.
type run struct {
	trial   types.UID
	metrics trialmetrics.Collection
	// lastJob is kept for a job that deletes itself as it ends, so that it is not mistaken for one that never ran.
	lastJob atomic.Pointer[unstructured.Unstructured]

	// rungs are those that the trial has passed, which its rivals need sooner than its status shows them.
	rungs atomic.Pointer[[]float64]
	// The rest are used only by the trial's reconciles, which never overlap.
	owned map[types.UID]bool // by pod, for those that are not the job's own children
	jobState
}

// jobState is what earlier reconciles have learned of a trial's job.
type jobState struct {
	// result is nil until the job is seen to end, which was at endedAt.
	result  *jobResult
	endedAt time.Time
	// finishing is set once the collection of metrics has been given the last pods. The job is not read again.
	finishing bool
	// pods are the job's when it was last read, sorted by name.
	pods []*corev1.Pod
	// writtenAt is more exact than the time in the status. It is zero until this run has written that.
	writtenAt time.Time
}

// remember keeps what later reconciles need from a plan that has been recorded.
func (r *run) remember(p *plan, now time.Time) {
	if p.write {
		r.writtenAt = now
	}
	if p.rivals != nil {
		r.rungs.Store(new(p.early().Rungs))
	}
}

// runs holds the runs of one term of leadership.
type runs struct {
	logs trialmetrics.Source

	mu    sync.Mutex
	ctx   context.Context
	queue controllers.Queue
	byKey map[client.ObjectKey]*run
}

func newRuns(logs trialmetrics.Source) *runs {
	return &runs{logs: logs, byKey: map[client.ObjectKey]*run{}}
}

// start gives the collections their lifetime, and a way to requeue their trials.
func (rs *runs) start(ctx context.Context, q controllers.Queue) error {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.ctx, rs.queue = ctx, q
	return nil
}

// of returns the trial's run, which it resumes from the status if there is none.
func (rs *runs) of(trial *v1beta1.Trial) (*run, error) {
	key := client.ObjectKeyFromObject(trial)
	rs.mu.Lock()
	ctx, q, existing := rs.ctx, rs.queue, rs.byKey[key]
	rs.mu.Unlock()
	if existing != nil && existing.trial == trial.UID {
		return existing, nil
	}
	rs.end(key)
	source := rs.logs
	if collector.IsPushed(&trial.Spec.MetricsCollector) {
		source = dbmanager.Source{}
	}
	metrics, err := source.Collect(ctx, trial, func() { q.Add(reconcile.Request{NamespacedName: key}) })
	if err != nil {
		return nil, err
	}
	resumed := &run{trial: trial.UID, metrics: metrics, owned: map[types.UID]bool{}}
	resumed.rungs.Store(new(trialmetrics.EarlyOf(trial.Spec.Objective, trial.Status.Collection).Rungs))
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.byKey[key] = resumed
	return resumed, nil
}

// end stops collecting a trial's metrics and forgets it.
func (rs *runs) end(key client.ObjectKey) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if ended := rs.byKey[key]; ended != nil {
		ended.metrics.Close()
		delete(rs.byKey, key)
	}
}

// rungsOf returns the rungs that a trial has reached.
func (rs *runs) rungsOf(trial *v1beta1.Trial) []float64 {
	rs.mu.Lock()
	running := rs.byKey[client.ObjectKeyFromObject(trial)]
	rs.mu.Unlock()
	if running != nil && running.trial == trial.UID {
		return *running.rungs.Load()
	}
	return trialmetrics.EarlyOf(trial.Spec.Objective, trial.Status.Collection).Rungs
}

// noteJob keeps the latest state of a running trial's job.
func (rs *runs) noteJob(job *unstructured.Unstructured) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if running := rs.byKey[client.ObjectKeyFromObject(job)]; running != nil && metav1.IsControlledBy(job, &metav1.ObjectMeta{UID: running.trial}) {
		running.lastJob.Store(job)
	}
}

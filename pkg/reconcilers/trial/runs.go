package trial

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// run is what is kept in memory about a trial that has not ended. A restart rebuilds it from the cluster.
type run struct {
	trial types.UID
	logs  *triallogs.Collection
	// lastJob outlives a job that deletes itself as it ends, so that it is not taken for one that never ran.
	lastJob atomic.Pointer[unstructured.Unstructured]

	// The rest belong to the trial's passes, which never overlap.
	outdated string             // the resourceVersion that our last write replaced
	owned    map[types.UID]bool // by pod, for those that are not the job's own children
	verdict  *verdict
	judgedAt time.Time
	sealed   bool // whether logs has been told its last containers
}

// runs holds the runs of one term of leadership.
type runs struct {
	reader *triallogs.Reader

	mu    sync.Mutex
	ctx   context.Context
	queue queue
	byKey map[client.ObjectKey]*run
}

func newRuns(reader *triallogs.Reader) *runs {
	return &runs{reader: reader, byKey: map[client.ObjectKey]*run{}}
}

// start gives the logs their lifetime, and a way to requeue their trials.
func (rs *runs) start(ctx context.Context, q queue) error {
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
	logs, err := rs.reader.Collect(ctx, trial, startStep(trial), func() { q.Add(reconcile.Request{NamespacedName: key}) })
	if err != nil {
		return nil, err
	}
	resumed := &run{trial: trial.UID, logs: logs, owned: map[types.UID]bool{}}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.byKey[key] = resumed
	return resumed, nil
}

// end stops reading a trial's logs and forgets it.
func (rs *runs) end(key client.ObjectKey) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if ended := rs.byKey[key]; ended != nil {
		ended.logs.Close()
		delete(rs.byKey, key)
	}
}

// noteJob keeps the latest state of a running trial's job.
func (rs *runs) noteJob(job *unstructured.Unstructured) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if running := rs.byKey[client.ObjectKeyFromObject(job)]; running != nil && controlledBy(job, running.trial) {
		running.lastJob.Store(job)
	}
}

package sparkapp

import (
	"cmp"
	"errors"
	"iter"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// term is what the metrics know during one term of leadership. A nil term has nothing.
type term struct {
	metrics *teamMetrics
	cache   controllers.LeaderCache

	mu       sync.Mutex
	accounts map[string]*account
}

// account is what the pods of a namespace request, and since when that has not been added to the counters.
type account struct {
	milliCores, bytes int64
	since             time.Time
}

// begin makes the metrics follow the manager until it stops.
func (m *teamMetrics) begin(mgr manager.Manager) (*term, error) {
	t := &term{metrics: m, accounts: map[string]*account{}}
	m.term.Store(t)
	return t, errors.Join(t.cache.Follow(mgr), controllers.OnStop(mgr, func() {
		t.settleAll(time.Now())
		m.term.CompareAndSwap(t, nil)
	}))
}

func (t *term) applications() iter.Seq[*v1beta2.SparkApplication] {
	return func(yield func(*v1beta2.SparkApplication) bool) {
		var apps v1beta2.SparkApplicationList
		if t != nil {
			t.cache.List(&apps)
		}
		for i := range apps.Items {
			if app := &apps.Items[i]; sparksubmit.RunsHere(&app.Spec) && !yield(app) {
				return
			}
		}
	}
}

// charge adds a trimmed pod's requests to its namespace's, or takes them away, if it holds them on a node.
func (t *term) charge(object client.Object, sign int64) {
	pod := object.(*corev1.Pod)
	if pod.Spec.NodeName == "" || kube.Ended(pod.Status.Phase) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	own, requests := cmp.Or(t.accounts[pod.Namespace], &account{}), pod.Spec.Containers[0].Resources.Requests
	t.settle(pod.Namespace, own, time.Now())
	own.milliCores += sign * requests.Cpu().MilliValue()
	own.bytes += sign * requests.Memory().Value()
	if t.accounts[pod.Namespace] = own; own.milliCores == 0 && own.bytes == 0 {
		delete(t.accounts, pod.Namespace)
	}
}

func (t *term) settleAll(now time.Time) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for namespace, own := range t.accounts {
		t.settle(namespace, own, now)
	}
}

func (t *term) settle(namespace string, own *account, now time.Time) {
	elapsed := max(0, now.Sub(own.since).Seconds())
	own.since = now
	t.metrics.use(namespace, now)
	// A counter panics at a negative number, which an absurd request could overflow to.
	t.metrics.cores.WithLabelValues(namespace).Add(float64(max(0, own.milliCores)) / 1000 * elapsed)
	t.metrics.memory.WithLabelValues(namespace).Add(float64(max(0, own.bytes)) * elapsed)
}

package sparkapp

import (
	"cmp"
	"maps"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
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

	mu       sync.Mutex
	accounts map[string]*account
	// These follow the watch, as a list of the cache would copy every application at each scrape.
	byState      map[teamState]int
	waitingSince map[client.ObjectKey]time.Time
	active       running
}

type teamState struct{ namespace, state string }

type running struct{ applications, executors int }

// account is what the pods of a namespace request, and since when that has not been added to the counters.
type account struct {
	milliCores, bytes int64
	since             time.Time
}

// begin makes the metrics follow the manager until it stops.
func (m *teamMetrics) begin(mgr manager.Manager) (*term, error) {
	t := &term{metrics: m, accounts: map[string]*account{}, byState: map[teamState]int{}, waitingSince: map[client.ObjectKey]time.Time{}}
	m.term.Store(t)
	return t, controllers.OnStop(mgr, func() {
		t.settleAll(time.Now())
		m.term.CompareAndSwap(t, nil)
	})
}

// count follows a change of an application. It is nil before its creation and after its deletion.
func (t *term) count(before, after client.Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	add := func(object client.Object, change int) {
		app, _ := object.(*v1beta2.SparkApplication)
		if app == nil || !sparksubmit.RunsHere(&app.Spec) {
			return
		}
		key, state := client.ObjectKeyFromObject(app), teamState{app.Namespace, string(cmp.Or(app.Status.AppState.State, "NEW"))}
		if t.byState[state] += change; t.byState[state] == 0 {
			delete(t.byState, state)
		}
		if app.Status.AppState.State == v1beta2.RunningState {
			t.active.applications += change
			t.active.executors += change * int(countExecutors(app.Status.ExecutorState).Running)
		}
		delete(t.waitingSince, key)
		if waiting := meta.FindStatusCondition(app.Status.Conditions, v1beta2.ConditionWaiting); waiting != nil && change > 0 {
			t.waitingSince[key] = waiting.LastTransitionTime.Time
		}
	}
	add(before, -1)
	add(after, 1)
}

func (t *term) running() running {
	if t == nil {
		return running{}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.active
}

// gauges returns the applications in each state, and the longest wait of each namespace that has any.
func (t *term) gauges(now time.Time) (byState map[teamState]int, longest map[string]time.Duration) {
	if t == nil {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	longest = map[string]time.Duration{}
	for state := range t.byState {
		longest[state.namespace] = 0
	}
	for key, since := range t.waitingSince {
		longest[key.Namespace] = max(longest[key.Namespace], now.Sub(since))
	}
	return maps.Clone(t.byState), longest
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

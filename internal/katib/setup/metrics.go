package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// stateMetrics keeps Katib's metrics of one kind. It counts what the watch delivers, so each stored change is counted once.
type stateMetrics struct {
	reached map[v1beta1.ConditionType]*prometheus.CounterVec
	deleted *prometheus.CounterVec
	current *prometheus.GaugeVec
}

func newStateMetrics(metrics promauto.Factory, kind string, counted ...v1beta1.ConditionType) *stateMetrics {
	counter := func(name, help string) *prometheus.CounterVec {
		return metrics.NewCounterVec(prometheus.CounterOpts{Name: fmt.Sprintf("katib_%s_%s_total", kind, name), Help: help}, []string{"namespace"})
	}
	m := &stateMetrics{
		reached: map[v1beta1.ConditionType]*prometheus.CounterVec{},
		deleted: counter("deleted", "Deletions of "+kind+"s."),
		current: metrics.NewGaugeVec(prometheus.GaugeOpts{
			Name: "katib_" + kind + "s_current", Help: "The " + kind + "s that exist, by the type of their last condition.",
		}, []string{"namespace", "status"}),
	}
	for _, condition := range counted {
		name := strings.ToLower(string(condition))
		if condition == v1beta1.TrialMetricsUnavailable {
			name = "metrics_unavailable"
		}
		m.reached[condition] = counter(name, fmt.Sprintf("The %ss that gained the condition %s.", kind, condition))
	}
	return m
}

// watch counts the kind's objects while the manager runs.
func (m *stateMetrics) watch(mgr manager.Manager, kind client.Object) error {
	informer, err := mgr.GetCache().GetInformer(context.Background(), kind)
	if err != nil {
		return err
	}
	term := &termMetrics{stateMetrics: m, counts: map[series]int{}}
	_, err = informer.AddEventHandler(term)
	return errors.Join(err, controllers.OnStop(mgr, term.end))
}

type series struct{ namespace, status string }

// termMetrics counts during one term of leadership. Only the leader has the gauges, so a sum over replicas is right.
type termMetrics struct {
	*stateMetrics
	mu     sync.Mutex
	counts map[series]int // nil once the term has ended
}

func (t *termMetrics) OnAdd(object any, _ bool) { t.count(object, 1) }

func (t *termMetrics) OnUpdate(before, after any) {
	_, old := conditionsOf(before)
	namespace, conditions := conditionsOf(after)
	for condition, counter := range t.reached {
		if conditions.IsTrue(condition) && !old.IsTrue(condition) {
			counter.WithLabelValues(namespace).Inc()
		}
	}
	t.count(after, 1)
	t.count(before, -1)
}

func (t *termMetrics) OnDelete(object any) {
	if tombstone, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	namespace, _ := conditionsOf(object)
	t.deleted.WithLabelValues(namespace).Inc()
	t.count(object, -1)
}

func (t *termMetrics) count(object any, change int) {
	namespace, conditions := conditionsOf(object)
	s := series{namespace, "Unknown"}
	if len(conditions) > 0 {
		s.status = string(conditions[len(conditions)-1].Type)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		return
	}
	if t.counts[s] += change; t.counts[s] > 0 {
		t.current.WithLabelValues(s.namespace, s.status).Set(float64(t.counts[s]))
	} else {
		delete(t.counts, s)
		t.current.DeleteLabelValues(s.namespace, s.status)
	}
}

func (t *termMetrics) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts = nil
	t.current.Reset()
}

func conditionsOf(object any) (namespace string, conditions v1beta1.Conditions) {
	if trial, ok := object.(*v1beta1.Trial); ok {
		return trial.Namespace, trial.Status.Conditions
	}
	exp := object.(*v1beta1.Experiment)
	return exp.Namespace, exp.Status.Conditions
}

package sparkapp

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// forgetAfter is how long a namespace without applications keeps its series.
const forgetAfter = time.Hour

var (
	// results are keyed by the reason of the event that they count.
	results = map[string]string{applicationCompleted: "completed", applicationFailed: "failed", applicationKilled: "killed"}

	byStateDesc = prometheus.NewDesc("usher_spark_applications", "Spark applications in each state.", []string{"namespace", "state"}, nil)
	longestDesc = prometheus.NewDesc("usher_spark_application_longest_wait_seconds",
		"How long the application that has waited longest has been queued, starting or without executors.", []string{"namespace"}, nil)
)

// teamMetrics is the collector of the figures of each namespace.
type teamMetrics struct {
	results, cores, memory *prometheus.CounterVec
	waits                  *prometheus.HistogramVec
	// term is nil unless this replica leads, so that a sum over replicas counts nothing twice.
	term atomic.Pointer[term]

	mu       sync.Mutex
	lastUsed map[string]time.Time
}

func newTeamMetrics() *teamMetrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"namespace"}, labels...))
	}
	return &teamMetrics{
		results: counter("usher_spark_application_results_total", "Spark applications that have ended.", "result"),
		cores:   counter("usher_spark_requested_core_seconds_total", "CPU requests of the pods of Spark, times their time on a node."),
		memory:  counter("usher_spark_requested_memory_byte_seconds_total", "Memory requests of the pods of Spark, times their time on a node."),
		waits: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "usher_spark_application_wait_seconds", Help: "Time that an application was queued, starting or without executors.",
			Buckets: prometheus.ExponentialBuckets(1, 4, 8),
		}, []string{"namespace"}),
		lastUsed: map[string]time.Time{},
	}
}

func (m *teamMetrics) vectors() []*prometheus.MetricVec {
	return []*prometheus.MetricVec{m.results.MetricVec, m.cores.MetricVec, m.memory.MetricVec, m.waits.MetricVec}
}

func (m *teamMetrics) Describe(out chan<- *prometheus.Desc) {
	out <- byStateDesc
	out <- longestDesc
	for _, vector := range m.vectors() {
		vector.Describe(out)
	}
}

func (m *teamMetrics) Collect(out chan<- prometheus.Metric) {
	now, term := time.Now(), m.term.Load()
	byState, longest := term.gauges(now)
	for labels, count := range byState {
		out <- prometheus.MustNewConstMetric(byStateDesc, prometheus.GaugeValue, float64(count), labels.namespace, labels.state)
	}
	for namespace, wait := range longest {
		out <- prometheus.MustNewConstMetric(longestDesc, prometheus.GaugeValue, wait.Seconds(), namespace)
		m.use(namespace, now)
	}
	term.settleAll(now)
	m.prune(now)
	for _, vector := range m.vectors() {
		vector.Collect(out)
	}
}

// use starts a namespace's counters at zero, as rate() misses the increase that creates a series.
func (m *teamMetrics) use(namespace string, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastUsed[namespace] = now
	m.waits.WithLabelValues(namespace)
	for _, result := range results {
		m.results.WithLabelValues(namespace, result)
	}
}

func (m *teamMetrics) prune(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for namespace, used := range m.lastUsed {
		if now.Sub(used) > forgetAfter {
			delete(m.lastUsed, namespace)
			for _, vector := range m.vectors() {
				vector.DeletePartialMatch(prometheus.Labels{"namespace": namespace})
			}
		}
	}
}

package schedule

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Metrics are read from the schedules' statuses at each scrape, so they outlast a change of leader.
type Metrics struct {
	misses *prometheus.Desc
	cache  controllers.LeaderCache
}

// NewMetrics registers the metrics, so a process calls it once.
func NewMetrics(registerer prometheus.Registerer) *Metrics {
	m := &Metrics{misses: prometheus.NewDesc("usher_spark_schedule_misses",
		"Runs in a row that a schedule has missed, by cause: failed or skipped. A suspended schedule has none.",
		[]string{"namespace", "schedule", "cause"}, nil)}
	registerer.MustRegister(m)
	return m
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- m.misses }

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(metrics chan<- prometheus.Metric) {
	var schedules v1beta2.ScheduledSparkApplicationList
	m.cache.List(&schedules)
	for i := range schedules.Items {
		s := &schedules.Items[i]
		// Nothing could end its alert.
		if ptr.Deref(s.Spec.Suspend, false) {
			continue
		}
		for cause, count := range map[string]int32{"failed": s.Status.ConsecutiveFailures, "skipped": s.Status.ConsecutiveSkips} {
			metrics <- prometheus.MustNewConstMetric(m.misses, prometheus.GaugeValue, float64(count), s.Namespace, s.Name, cause)
		}
	}
}

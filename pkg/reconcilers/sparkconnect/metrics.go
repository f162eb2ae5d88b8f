package sparkconnect

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

// causes are the values of the label cause, by the reason of the Event that they count.
var causes = map[string]string{serverFailed: "failed", serverDeleted: "deleted", serverReplaced: "edited"}

// Metrics last longer than a term of leadership.
type Metrics struct {
	servers  *prometheus.Desc
	restarts *prometheus.CounterVec
	cache    controllers.LeaderCache
}

// NewMetrics registers the metrics, so a process calls it once.
func NewMetrics(registerer prometheus.Registerer) *Metrics {
	m := &Metrics{
		servers: prometheus.NewDesc("usher_spark_connect_servers", "Spark Connect servers, by state: Ready or NotReady.", []string{"namespace", "state"}, nil),
		restarts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_spark_connect_restarts_total", Help: "Spark Connect servers that had to start again, by cause: failed, deleted or edited.",
		}, []string{"cause"}),
	}
	for _, cause := range causes {
		m.restarts.WithLabelValues(cause)
	}
	registerer.MustRegister(m, m.restarts)
	return m
}

func (m *Metrics) count(events []eventnote.Event) {
	for _, e := range events {
		if cause, found := causes[e.Reason]; found {
			m.restarts.WithLabelValues(cause).Inc()
		}
	}
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- m.servers }

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(metrics chan<- prometheus.Metric) {
	var connects v1alpha1.SparkConnectList
	m.cache.List(&connects)
	all, ready := map[string]float64{}, map[string]float64{}
	for i := range connects.Items {
		connect := &connects.Items[i]
		if all[connect.Namespace]++; connect.Status.State == v1alpha1.SparkConnectStateReady {
			ready[connect.Namespace]++
		}
	}
	for namespace, count := range all {
		metrics <- prometheus.MustNewConstMetric(m.servers, prometheus.GaugeValue, ready[namespace], namespace, string(v1alpha1.SparkConnectStateReady))
		metrics <- prometheus.MustNewConstMetric(m.servers, prometheus.GaugeValue, count-ready[namespace], namespace, string(v1alpha1.SparkConnectStateNotReady))
	}
}

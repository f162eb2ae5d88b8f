package sparkapp

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Metrics are the Spark operator's, under its names, and those of each namespace. They last longer than a term of leadership.
type Metrics struct {
	// counters are keyed by the reason of the event that they count.
	counters                 map[string]prometheus.Counter
	successTime, failureTime prometheus.Observer
	submitLatency            latency
	startLatency             latency
	teams                    *teamMetrics
}

// latency is published both as a summary and as a histogram.
type latency struct{ summary, histogram prometheus.Observer }

// NewMetrics registers the metrics, so a process calls it once.
func NewMetrics(registerer prometheus.Registerer) *Metrics {
	factory := promauto.With(registerer)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	summary := func(name, help string) prometheus.Observer {
		return factory.NewSummary(prometheus.SummaryOpts{Name: name, Help: help})
	}
	both := func(name, help string, buckets []float64) latency {
		return latency{summary(name, help), factory.NewHistogram(prometheus.HistogramOpts{Name: name + "_histogram", Help: help, Buckets: buckets})}
	}
	m := &Metrics{
		teams: newTeamMetrics(),
		counters: map[string]prometheus.Counter{
			applicationAdded:            counter("spark_application_count", "Spark applications seen for the first time."),
			applicationSubmitted:        counter("spark_application_submit_count", "Drivers created."),
			applicationSubmissionFailed: counter("spark_application_failed_submission_count", "Drivers that could not be created."),
			applicationCompleted:        counter("spark_application_success_count", "Spark applications that reached COMPLETED."),
			applicationFailed:           counter("spark_application_failure_count", "Spark applications that reached FAILED."),
			executorCompleted:           counter("spark_executor_success_count", "Executors that completed."),
			executorFailed:              counter("spark_executor_failure_count", "Executors that failed."),
		},
		successTime: summary("spark_application_success_execution_time_seconds", "Time from the last submission to COMPLETED."),
		failureTime: summary("spark_application_failure_execution_time_seconds", "Time from the last submission to FAILED."),
		submitLatency: both("spark_application_submit_latency_seconds", "Time from an application's creation to its first driver's.",
			prometheus.ExponentialBuckets(0.5, 2, 10)),
		startLatency: both("spark_application_start_latency_seconds", "Time from an application's creation until its first driver runs.",
			prometheus.LinearBuckets(30, 30, 10)),
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "spark_application_running_count", Help: "Spark applications that are RUNNING."},
		func() float64 { return float64(m.teams.term.Load().running().applications) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "spark_executor_running_count", Help: "Executors that are RUNNING."},
		func() float64 { return float64(m.teams.term.Load().running().executors) })
	registerer.MustRegister(m.teams)
	return m
}

func (m *Metrics) observe(app *v1beta2.SparkApplication, reason string, now time.Time) {
	if counter, found := m.counters[reason]; found {
		counter.Inc()
	}
	if result, ended := results[reason]; ended {
		m.teams.results.WithLabelValues(app.Namespace, result).Inc()
	}
	status := app.Status
	ran := status.TerminationTime.Sub(status.LastSubmissionAttemptTime.Time).Seconds()
	timed := !status.LastSubmissionAttemptTime.IsZero()
	// After a retry, an edit or a suspension, the application's age does not measure a latency.
	first := status.ExecutionAttempts == 1 && app.Generation == 1
	switch {
	case reason == applicationCompleted && timed:
		m.successTime.Observe(ran)
	case reason == applicationFailed && timed:
		m.failureTime.Observe(ran)
	case reason == applicationSubmitted && first:
		m.submitLatency.observe(now.Sub(app.CreationTimestamp.Time))
	case reason == driverRunning && first:
		m.startLatency.observe(now.Sub(app.CreationTimestamp.Time))
	}
}

func (l latency) observe(took time.Duration) {
	l.summary.Observe(took.Seconds())
	l.histogram.Observe(took.Seconds())
}

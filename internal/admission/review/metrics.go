package review

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The values of the label "outcome".
const (
	outcomeAllowed = "allowed"
	outcomePatched = "patched"
	outcomeDenied  = "denied"
	outcomeError   = "error"
	outcomeInvalid = "bad_request"
	auditPrefix    = "audit_"
)

// Metrics counts and times the reviews of every route that it serves.
type Metrics struct {
	reviews  *prometheus.CounterVec
	duration *prometheus.HistogramVec
}

// NewMetrics registers the metrics of admission.
func NewMetrics(registerer prometheus.Registerer) *Metrics {
	factory := promauto.With(registerer)
	return &Metrics{
		reviews: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_admission_reviews_total",
			Help: "Reviews of every route but /mutate/pods, by outcome: allowed, patched, denied, error or bad_request. " +
				"In audit mode the outcome that would have been has the prefix audit_.",
		}, []string{"route", "outcome"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "usher_admission_duration_seconds",
			Help:    "Time taken to answer a review, on every route but /mutate/pods.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 2.5, 12),
		}, []string{"route"}),
	}
}

func outcomeOf(result Result, err error) string {
	switch {
	case err != nil:
		return outcomeError
	case len(result.Denial) > 0:
		return outcomeDenied
	case len(result.Patch) > 0:
		return outcomePatched
	}
	return outcomeAllowed
}

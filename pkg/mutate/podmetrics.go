package mutate

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/usher/usher/internal/placement/archfilter"
)

// The outcomes of a review that reaches no decision.
const (
	outcomeBadRequest archfilter.Outcome = "bad_request"
	outcomeError      archfilter.Outcome = "error"
)

type podMetrics struct {
	// Looking a series up by its labels would allocate on every review.
	reviews  map[archfilter.Outcome]prometheus.Counter
	duration prometheus.Histogram
}

func newPodMetrics(registerer prometheus.Registerer, audit bool) *podMetrics {
	factory := promauto.With(registerer)
	reviews := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "usher_placement_reviews_total",
		Help: "Reviews of /mutate/pods, by outcome: placed, gated, unknown, conflict, skipped, error or bad_request. " +
			"In audit mode the outcome that would have been has the prefix audit_.",
	}, []string{"outcome"})
	m := &podMetrics{
		reviews: map[archfilter.Outcome]prometheus.Counter{
			outcomeBadRequest: reviews.WithLabelValues(string(outcomeBadRequest)),
			outcomeError:      reviews.WithLabelValues(string(outcomeError)),
		},
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name:    "usher_placement_duration_seconds",
			Help:    "Time taken to answer a review of /mutate/pods.",
			Buckets: []float64{0.00005, 0.0001, 0.00025, 0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 0.6, 1, 2.5, 10},
		}),
	}
	prefix := ""
	if audit {
		prefix = "audit_"
	}
	for _, outcome := range []archfilter.Outcome{archfilter.Placed, archfilter.Gated, archfilter.Unknown, archfilter.Conflict, archfilter.Skipped} {
		m.reviews[outcome] = reviews.WithLabelValues(prefix + string(outcome))
	}
	return m
}

func (m *podMetrics) observe(outcome archfilter.Outcome, took time.Duration) {
	m.reviews[outcome].Inc()
	m.duration.Observe(took.Seconds())
}

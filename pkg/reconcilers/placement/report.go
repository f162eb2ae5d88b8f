package placement

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/internal/placement/archfilter"
)

// The reasons of Events. The Events replace the warnings that admission could not give to a pod's author.
const (
	reasonConflict   = "PlacementConflict"
	reasonExpired    = "PlacementGateExpired"
	reasonIncomplete = "PlacementIncomplete"
	reasonRefused    = "PlacementRefused"
)

const eventPrefix = "usher-placement-"

// warn writes the Event itself: a recorder belongs to a manager, which only the leader has.
func (g *Gates) warn(ctx context.Context, pod *corev1.Pod, reason, note string) {
	event := g.newWarning(podReference(pod), "LiftGate", reason, note)
	event.GenerateName = eventPrefix
	if err := g.options.Client.Create(ctx, event); err != nil {
		log.FromContext(ctx).Error(err, "Cannot write an Event", "reason", reason, "note", note)
	}
}

// newWarning returns an Event that has no name yet.
func (g *Gates) newWarning(regarding corev1.ObjectReference, action, reason, note string) *eventsv1.Event {
	warning := eventnote.Event{Type: corev1.EventTypeWarning, Reason: reason, Action: action, Note: eventnote.Truncate(note)}
	return warning.Object(regarding, "usher.dev/placement", "usher", g.now())
}

func podReference(pod metav1.Object) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.GetNamespace(), Name: pod.GetName(), UID: pod.GetUID()}
}

type metrics struct {
	removals *prometheus.CounterVec
	duration prometheus.Histogram
}

func newMetrics(registerer prometheus.Registerer, gated client.Reader) *metrics {
	factory := promauto.With(registerer)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "usher_placement_gated_pods", Help: "Pods that have placement's gate. Every replica reports all of them.",
	}, func() float64 { return float64(len(gateAges(gated))) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "usher_placement_oldest_gate_age_seconds", Help: "Age of the oldest pod that has placement's gate, or 0 if none has.",
	}, func() (oldest float64) {
		for _, age := range gateAges(gated) {
			oldest = max(oldest, age.Seconds())
		}
		return oldest
	})
	m := &metrics{
		removals: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "usher_placement_gates_lifted_total",
			Help: "Gates removed, by outcome (placed, unknown, conflict, skipped or released) and by whether the deadline had expired.",
		}, []string{"outcome", "expired"}),
		duration: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "usher_placement_gate_duration_seconds", Help: "Age of pods when their gate was removed.",
			Buckets: []float64{1, 2, 5, 10, 20, 40, 65, 120},
		}),
	}
	// A rate needs the series to exist before its first event.
	for _, outcome := range []archfilter.Outcome{archfilter.Placed, archfilter.Unknown, archfilter.Conflict, archfilter.Skipped, archfilter.Released} {
		m.removals.WithLabelValues(string(outcome), "false")
		m.removals.WithLabelValues(string(outcome), "true")
	}
	return m
}

func (m *metrics) countRemoval(outcome archfilter.Outcome, expired bool, age time.Duration) {
	m.removals.WithLabelValues(string(outcome), strconv.FormatBool(expired)).Inc()
	m.duration.Observe(age.Seconds())
}

// gateAges is empty until the cache has its first list.
func gateAges(gated client.Reader) []time.Duration {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	var pods corev1.PodList
	if gated.List(ctx, &pods, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	var ages []time.Duration
	for i := range pods.Items {
		if pod := &pods.Items[i]; archfilter.IsGated(pod) {
			ages = append(ages, time.Since(pod.CreationTimestamp.Time))
		}
	}
	return ages
}

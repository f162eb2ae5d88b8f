package review

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/kube/turns"
)

const (
	// maxTimeout is the longest timeout that a webhook configuration can set.
	maxTimeout = 30 * time.Second
	// largeReview is larger than almost any handwritten object.
	largeReview = 64 << 10
)

// largeReviews are handled one at a time for each namespace. Many of them from one tenant then use only one core and the memory
// of one review, and do not delay other tenants.
var largeReviews = turns.NewSlots(4, 1)

// Webhook is the handler of one route.
type Webhook struct {
	Route string
	// Kind is empty if Decide takes several, and checks them itself.
	Kind   schema.GroupVersionKind
	Decide Func
	// Audit admits every request unchanged, with warnings that tell what Decide wanted.
	Audit bool
}

// Routes returns a handler for each webhook, by route.
func (m *Metrics) Routes(webhooks ...Webhook) map[string]http.Handler {
	routes := make(map[string]http.Handler, len(webhooks))
	for _, webhook := range webhooks {
		routes[webhook.Route] = &handler{Webhook: webhook, metrics: m}
		// A rate needs the series to exist before its first event.
		for _, outcome := range []string{outcomeAllowed, outcomeDenied, outcomeError} {
			m.reviews.WithLabelValues(webhook.Route, outcome)
		}
		m.duration.WithLabelValues(webhook.Route)
	}
	return routes
}

type handler struct {
	Webhook
	metrics *Metrics
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	request, requestErr := read(w, r)
	if requestErr != nil {
		h.metrics.reviews.WithLabelValues(h.Route, outcomeInvalid).Inc()
		http.Error(w, requestErr.Reason, requestErr.Status)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), timeout(r))
	defer cancel()
	response, outcome := h.answer(ctx, request)
	if h.Audit {
		outcome = auditPrefix + outcome
	}
	h.metrics.reviews.WithLabelValues(h.Route, outcome).Inc()
	h.metrics.duration.WithLabelValues(h.Route).Observe(time.Since(start).Seconds())
	slog.DebugContext(ctx, "Reviewed", "route", h.Route, "namespace", request.Namespace, "name", request.Name, "outcome", outcome)

	w.Header().Set("Content-Type", jsonType)
	// A write fails only if the API server has closed the connection, and it reports that itself.
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: reviewType, Response: response})
}

func (h *handler) answer(ctx context.Context, request *admissionv1.AdmissionRequest) (*admissionv1.AdmissionResponse, string) {
	if kind := schema.GroupVersionKind(request.Kind); kind != h.Kind && !h.Kind.Empty() {
		return h.undecided(request, apierrors.NewBadRequest(fmt.Sprintf(
			"%s reviews %q, not %.200q: fix the rules of the webhook configuration", h.Route, h.Kind, kind))), outcomeInvalid
	}
	if IsProbe(request.Name, request.DryRun != nil && *request.DryRun) {
		return respond(request, Result{Warnings: []string{ProbeAnswer(h.Route)}}), outcomeAllowed
	}
	result, err := h.decide(ctx, request)
	outcome := outcomeOf(result, err)
	if err != nil {
		slog.ErrorContext(ctx, "Could not decide a review",
			"route", h.Route, "namespace", request.Namespace, "name", request.Name, "err", err)
		return h.undecided(request, apierrors.NewInternalError(err)), outcome
	}
	if h.Audit {
		result = result.Audited()
	}
	return respond(request, result), outcome
}

func (h *handler) undecided(request *admissionv1.AdmissionRequest, err *apierrors.StatusError) *admissionv1.AdmissionResponse {
	if h.Audit {
		return respond(request, Result{Warnings: []string{"audit: could not decide: " + err.Error()}})
	}
	return fail(request, err)
}

func (h *handler) decide(ctx context.Context, request *admissionv1.AdmissionRequest) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "Panic in a review", "route", h.Route, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s panicked; Usher's log has the details", h.Route)
		}
	}()
	if len(request.Object.Raw)+len(request.OldObject.Raw) > largeReview {
		end, err := largeReviews.Take(ctx, request.Namespace)
		if err != nil {
			return Result{}, fmt.Errorf("waiting behind other large objects: %w", err)
		}
		defer end()
	}
	return h.Decide(ctx, request)
}

// timeout is how long the API server will wait. It rounds that up to whole seconds.
func timeout(r *http.Request) time.Duration {
	wait, err := time.ParseDuration(r.URL.Query().Get("timeout"))
	if err != nil || wait <= 0 {
		return maxTimeout
	}
	return min(wait, maxTimeout)
}

package mutate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/podreview"
)

// A larger buffer is not reused, so that one huge review does not hold memory for ever.
const maxPooledBytes = 64 << 10

var (
	scratches       = sync.Pool{New: func() any { return new(scratch) }}
	jsonContentType = []string{"application/json"}
)

// scratch is the reusable memory of one review. Its buffer holds the request body, and then the response.
type scratch struct {
	buffer bytes.Buffer
	pod    podreview.Storage
}

func (s *scratch) recycle() {
	if s.buffer.Cap() <= maxPooledBytes {
		s.buffer.Reset()
		scratches.Put(s)
	}
}

// PodOptions configure the handler of pod placement.
type PodOptions struct {
	// Placer comes from NewPlacer.
	Placer *Placer
	// Budget is how long a pod waits for lookups before it is gated.
	Budget time.Duration
	// Audit changes no pod, and warns of what would be done.
	Audit bool
	// Serves tells whether a namespace's pods are placed. If it is nil, the Placer's options and the namespace's label decide.
	Serves func(namespace string) bool
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Pods returns the handler of /mutate/pods. It admits every review that it can answer.
func Pods(options PodOptions) http.Handler {
	if options.Serves == nil {
		options.Serves = options.Placer.Serves
	}
	return &podHandler{PodOptions: options, metrics: newPodMetrics(options.Metrics, options.Audit)}
}

type podHandler struct {
	PodOptions
	metrics *podMetrics
}

func (h *podHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	memory := scratches.Get().(*scratch)
	defer memory.recycle()

	response, outcome, requestErr := h.answer(w, r, memory, start)
	h.metrics.observe(outcome, time.Since(start))
	if requestErr != nil {
		http.Error(w, requestErr.Reason, requestErr.Status)
		return
	}
	memory.buffer.Reset()
	w.Header()["Content-Type"] = jsonContentType
	// A write fails only if the API server has closed the connection, and it reports that itself.
	_, _ = w.Write(response.AppendReview(memory.buffer.AvailableBuffer()))
}

func (h *podHandler) answer(w http.ResponseWriter, r *http.Request, memory *scratch, start time.Time) (podreview.Response, archfilter.Outcome, *review.RequestError) {
	if requestErr := review.ReadBody(w, r, &memory.buffer); requestErr != nil {
		return podreview.Response{}, outcomeBadRequest, requestErr
	}
	request, err := podreview.Decode(memory.buffer.Bytes(), &memory.pod)
	if err == nil && request.Kind == podreview.PodKind {
		response, outcome := h.place(r.Context(), request, start.Add(budgetWithin(h.Budget, r.URL.RawQuery)))
		response.UID = request.UID
		return response, outcome, nil
	}

	// The full decoder gives better error messages.
	full, fullErr := review.Decode(memory.buffer.Bytes())
	if fullErr != nil {
		return podreview.Response{}, outcomeBadRequest, &review.RequestError{Status: http.StatusBadRequest, Reason: fullErr.Error()}
	}
	response := notPlaced("the review's object is not a valid pod")
	if full.Kind != podreview.PodKind {
		response.Warnings = []string{fmt.Sprintf("%s reviews pods, not %.200q: fix the rules of the webhook configuration", routes.Pods.Path, full.Kind.String())}
	} else if limit, ok := errors.AsType[podreview.LimitError](err); ok {
		response = notPlaced(limit.Error())
	}
	response.UID = full.UID
	return response, outcomeBadRequest, nil
}

func (h *podHandler) place(ctx context.Context, request *podreview.Request, deadline time.Time) (response podreview.Response, outcome archfilter.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("Panic in placement", "namespace", request.Namespace, "cause", cause, "stack", string(debug.Stack()))
			response, outcome = notPlaced("Usher failed; its log has the details"), outcomeError
		}
	}()
	if review.IsProbe(request.Name, request.DryRun) {
		return podreview.Response{Warnings: []string{review.ProbeAnswer(routes.Pods.Path)}}, archfilter.Skipped
	}
	pod := request.Pod
	if request.Operation != admissionv1.Create {
		return response, archfilter.Skipped
	}
	if pod == nil {
		return notPlaced("the review has no object"), outcomeBadRequest
	}
	pod.Namespace = cmp.Or(request.Namespace, pod.Namespace)
	if !h.Serves(pod.Namespace) {
		return response, archfilter.Skipped
	}
	decision := h.decide(ctx, pod, deadline)
	if h.Audit {
		return podreview.Response{Warnings: decision.Audited()}, decision.Outcome
	}

	response.Warnings = decision.Warnings
	if patch := archfilter.PatchFor(pod, decision.Record); len(patch) > 0 {
		if !request.HasMetadata {
			patch = patch.WithMetadata()
		}
		response.Patch = patch.JSON()
	}
	// The new annotation must not take the pod over the API server's limit. The patch's length is an upper bound of its size.
	if decision.Outcome != archfilter.Skipped && request.AnnotationBytes+len(response.Patch) > validation.TotalAnnotationSizeLimitB {
		return notPlaced("its annotations leave no room for " + archfilter.Annotation), archfilter.Skipped
	}
	return response, decision.Outcome
}

func (h *podHandler) decide(ctx context.Context, pod *corev1.Pod, deadline time.Time) archfilter.Decision {
	if archfilter.IsGated(pod) {
		// This is a reinvocation, and the pod has already waited once.
		deadline = time.Time{}
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return h.Placer.DecideOrGate(pod, h.Placer.Images(ctx, pod))
}

func notPlaced(reason string) podreview.Response {
	return podreview.Response{Warnings: []string{"the pod is not placed, because " + reason}}
}

// budgetWithin shortens the budget to fit the ?timeout= of a query. The API server rounds that timeout up to whole seconds, so
// this leaves the last second unused, or the second half of a one-second timeout.
func budgetWithin(budget time.Duration, query string) time.Duration {
	for parameter := range strings.SplitSeq(query, "&") {
		if text, ok := strings.CutPrefix(parameter, "timeout="); ok {
			if timeout, err := time.ParseDuration(text); err == nil && timeout > 0 {
				return min(budget, max(timeout-time.Second, timeout/2))
			}
		}
	}
	return budget
}

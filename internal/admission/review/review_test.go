package review

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const validReview = `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview",
	"request":{"uid":"7","kind":{"group":"g","version":"v1","kind":"Thing"},"name":"a","operation":"CREATE","object":{}}}`

func call(metrics *Metrics, audit bool, decide Func, body string) *httptest.ResponseRecorder {
	webhook := Webhook{Route: "/route", Kind: schema.GroupVersionKind{Group: "g", Version: "v1", Kind: "Thing"}, Decide: decide, Audit: audit}
	request := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/route?timeout=3s", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	recorder := httptest.NewRecorder()
	metrics.Routes(webhook)["/route"].ServeHTTP(recorder, request)
	return recorder
}

func responseOf(t *testing.T, recorder *httptest.ResponseRecorder) *admissionv1.AdmissionResponse {
	t.Helper()
	var answer admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil || answer.TypeMeta != reviewType || answer.Response == nil {
		t.Fatalf("%q is no answer to a review: %v", recorder.Body, err)
	}
	return answer.Response
}

func giving(result Result, err error) Func {
	return func(context.Context, *admissionv1.AdmissionRequest) (Result, error) { return result, err }
}

func TestOutcomes(t *testing.T) {
	denial := field.ErrorList{field.Required(field.NewPath("spec", "a"), "add it")}
	for _, c := range []struct {
		outcome string
		decide  Func
		allowed bool
		says    string
		audited string
	}{
		{outcomeAllowed, giving(Result{Warnings: []string{"mind\nthis"}}, nil), true, "mind this", "mind this"},
		{outcomePatched, giving(Result{Patch: []jsonpatch.Operation{jsonpatch.NewOperation("add", "/a", 1)}}, nil), true, `"path":"/a"`, "would add /a: 1"},
		{outcomeDenied, giving(Result{Denial: denial}, nil), false, "spec.a: Required value: add it", "would deny: spec.a"},
		{outcomeError, giving(Result{}, errors.New("no cluster")), false, "no cluster", "could not decide"},
		{outcomeError, func(context.Context, *admissionv1.AdmissionRequest) (Result, error) { panic("bug") }, false, "panicked", "could not decide"},
	} {
		metrics := NewMetrics(prometheus.NewRegistry())
		response := responseOf(t, call(metrics, false, c.decide, validReview))
		said := string(response.Patch) + response.Result.String() + strings.Join(response.Warnings, "")
		if response.UID != "7" || response.Allowed != c.allowed || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %v, want allowed=%t and %q", c.outcome, response, c.allowed, c.says)
		}
		response = responseOf(t, call(metrics, true, c.decide, validReview))
		if !response.Allowed || response.Patch != nil || !strings.Contains(strings.Join(response.Warnings, ""), c.audited) {
			t.Errorf("%s in audit: got %v, want only the warning %q", c.outcome, response, c.audited)
		}
		for _, outcome := range []string{c.outcome, auditPrefix + c.outcome} {
			if count := testutil.ToFloat64(metrics.reviews.WithLabelValues("/route", outcome)); count != 1 {
				t.Errorf("%s was counted %v times", outcome, count)
			}
		}
	}
}

func TestAnAnswerIsBounded(t *testing.T) {
	var result Result
	for i := range maxMessages + 5 {
		result.Denial = append(result.Denial, field.Required(field.NewPath("a").Index(i), ""))
		result.Warnings = append(result.Warnings, "w")
	}
	response := responseOf(t, call(NewMetrics(nil), false, giving(result, nil), validReview))
	if len(response.Result.Details.Causes) != maxMessages || !strings.HasSuffix(response.Result.Message, "and 5 more errors") {
		t.Errorf("got %d causes and %q", len(response.Result.Details.Causes), response.Result.Message)
	}
	if got := response.Warnings[len(response.Warnings)-1]; got != "and 5 more warnings" {
		t.Errorf("the last warning is %q", got)
	}
}

func TestADecisionEndsWhenTheAPIServerStopsWaiting(t *testing.T) {
	var deadline time.Time
	call(NewMetrics(nil), false, func(ctx context.Context, _ *admissionv1.AdmissionRequest) (Result, error) {
		deadline, _ = ctx.Deadline()
		return Result{}, nil
	}, validReview)
	if deadline.IsZero() || time.Until(deadline) > 3*time.Second {
		t.Errorf("the deadline is %v", deadline)
	}
}

// FuzzReview holds that any body gets an HTTP error with a reason, or an answer to its own request.
func FuzzReview(f *testing.F) {
	for _, seed := range []string{validReview, "", "null", `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}`} {
		f.Add(seed)
	}
	metrics := NewMetrics(nil)
	f.Fuzz(func(t *testing.T, body string) {
		recorder := call(metrics, false, giving(Result{}, nil), body)
		request, err := Decode([]byte(body))
		if err != nil {
			if recorder.Code != http.StatusBadRequest || !strings.Contains(recorder.Body.String(), err.Error()) {
				t.Fatalf("got %d %q for %v", recorder.Code, recorder.Body, err)
			}
			return
		}
		if response := responseOf(t, recorder); response.UID != request.UID {
			t.Fatalf("%q was answered as %q", request.UID, response.UID)
		}
	})
}

func TestALargeReviewHoldsUpOnlyLargeOnesOfItsNamespace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		metrics := NewMetrics(nil)
		reviewIn := func(namespace string, size int) string {
			return strings.Replace(validReview, `"object":{}`, `"namespace":"`+namespace+`","object":{"a":"`+strings.Repeat("a", size)+`"}`, 1)
		}
		responseOf(t, call(metrics, false, func(context.Context, *admissionv1.AdmissionRequest) (Result, error) {
			for body, want := range map[string]bool{reviewIn("busy", 1): true, reviewIn("other", largeReview): true, reviewIn("busy", largeReview): false} {
				if response := responseOf(t, call(metrics, false, giving(Result{}, nil), body)); response.Allowed != want {
					t.Errorf("%.200s got %v", body, response)
				}
			}
			return Result{}, nil
		}, reviewIn("busy", largeReview)))
	})
}

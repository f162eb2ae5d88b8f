package placement_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/mutate"
)

const maxAllocations = 120

func usherHandler(tb testing.TB, registryHost string) http.Handler {
	resolver, err := imagearch.New(imagearch.Flags{Insecure: []string{registryHost}}, imagearch.Options{})
	testenv.Must(tb, err)
	return mutate.Pods(mutate.PodOptions{Placer: &placer.Placer{Resolver: resolver}, Budget: time.Minute, Serves: func(string) bool { return true }})
}

// caller returns a function that calls a handler with no network and allocates nothing itself.
// The first call, which warms the cache, has been made and checked.
func caller(tb testing.TB, handler http.Handler, review []byte) func() {
	body, recorder := bytes.NewReader(review), httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, route+"?timeout=30s", io.NopCloser(body))
	request.Header.Set("Content-Type", "application/json")
	call := func() {
		body.Reset(review)
		recorder.Body.Reset()
		handler.ServeHTTP(recorder, request)
	}
	if call(); !narrows(recorder.Body.Bytes()) {
		tb.Fatalf("the pod is not placed: %s", recorder.Body)
	}
	return call
}

func TestHandlerAllocations(t *testing.T) {
	review, registry := sampleReview(t, "shop")
	if got := testing.AllocsPerRun(200, caller(t, usherHandler(t, registry.Host()), review)); got > maxAllocations {
		t.Errorf("a warm request takes %v allocations, want at most %d", got, maxAllocations)
	}
}

// BenchmarkHandler measures the handlers alone. It makes its own repeats, to suit -benchtime 1x.
func BenchmarkHandler(b *testing.B) {
	const calls = 5000
	review, registry := sampleReview(b, "shop")
	measure := func(handler http.Handler) func(*testing.B) {
		return func(b *testing.B) {
			call := caller(b, handler, review)
			var allocations float64
			for b.Loop() {
				allocations = testing.AllocsPerRun(calls, call)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*calls), "µs/request")
			b.ReportMetric(allocations, "allocs/request")
		}
	}
	b.Run("usher", measure(usherHandler(b, registry.Host())))
	b.Run("typical", measure(typicalHandler()))
}

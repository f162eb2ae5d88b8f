package server

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestWorkEndsWithItsCallerButNotWithTheShutdown(t *testing.T) {
	for _, shuttingDown := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var stopping atomic.Bool
			connection, end := context.WithCancel(t.Context())
			drainable(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				stopping.Store(shuttingDown)
				end()
				synctest.Wait()
				if goesOn := r.Context().Err() == nil; goesOn != shuttingDown {
					t.Errorf("shutting down: %t; the work goes on: %t", shuttingDown, goesOn)
				}
			}), &stopping).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(connection, http.MethodPost, "/", nil))
		})
	}
}

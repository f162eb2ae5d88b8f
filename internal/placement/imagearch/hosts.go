package imagearch

import (
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/usher/usher/internal/kube/turns"
)

const (
	// One tenant alone cannot use up a host's limit.
	maxLookupsPerHost = 4 * maxLoadsPerTenantHost
	// Errors other than a timeout or a 429 are often brief, so the back-off starts only after several in a row.
	failuresBeforeBackoff = 3

	firstBackoff = time.Second
	maxBackoff   = 30 * time.Second
)

// backoff returns the wait after a number of failures in a row.
func backoff(failures int) time.Duration {
	return min(firstBackoff<<min(failures, 10), maxBackoff)
}

// hosts limits the concurrent lookups on each registry, and backs off after failures.
type hosts struct {
	turns  *turns.Keyed[string]
	health *otter.Cache[account, health]
}

// An account is a host with one credential. Quotas are per account, and one tenant's quota must not block another tenant.
type account struct{ host, credential string }

type health struct {
	failures int
	backoffs int
	until    time.Time
	cause    Failure
}

func newHosts() *hosts {
	return &hosts{turns: turns.NewKeyed[string](maxLookupsPerHost), health: otter.Must(&otter.Options[account, health]{MaximumSize: 1024})}
}

// do waits for a slot and runs a lookup. While the account is backing off, it returns the cause instead.
//
// Tenants share accounts, and choose the images. So once the host has answered, a failure counts only against the image, unless
// it says that the quota is used up.
func (h *hosts) do(a account, now func() time.Time, lookup func() (answered bool, err error)) error {
	defer h.turns.Wait(a.host)()
	if state, ok := h.health.GetIfPresent(a); ok && now().Before(state.until) {
		return state.cause
	}
	answered, err := lookup()
	ofHost := err
	if answered && classify(err) != RateLimited {
		ofHost = nil
	}
	h.health.Compute(a, func(state health, _ bool) (health, otter.ComputeOp) {
		return state.after(ofHost, now()), otter.WriteOp
	})
	return err
}

// after returns the health once a lookup has ended with err.
func (s health) after(err error, now time.Time) health {
	var retryAfter time.Duration
	if overloaded, ok := errors.AsType[*overloadedError](err); ok {
		retryAfter = overloaded.retryAfter
	}
	cause := classify(err)
	switch {
	case now.Before(s.until):
		// The lookup began before the back-off, so it matters only if it asks for a longer one.
		if until := now.Add(retryAfter); until.After(s.until) {
			s.until = until
		}
		return s
	case !cause.isHostProblem():
		return health{}
	}
	s.failures++
	if s.failures >= failuresBeforeBackoff || cause == TimedOut || cause == RateLimited || retryAfter > 0 {
		s.until, s.cause = now.Add(max(backoff(s.backoffs), retryAfter)), cause
		s.backoffs++
	}
	return s
}

package imagearch

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// People use the pull policy Always to follow a moving tag, so the answer for such a pod must be more recent.
	pullAlwaysTTL = 2 * time.Second
	// A pod cannot start without its command, so a command is cached for longer, and the pod waits less often.
	commandTTL = 10 * time.Second
	// A pod that has an old answer does not wait for a check that has already taken this long.
	checkWaitTimeout = 5 * time.Second
	// It also does not wait for a check that starts this soon after a timeout.
	failureRememberedFor = 2 * maxBackoff

	// Once an image has failed this often in a row, no gated pod waits for another try.
	failuresBeforeGivingUp = 3
	// A new pod does not wait either, if the registry times out and was tried this recently. Otherwise a cluster with no route to a
	// registry would gate every new pod.
	timeoutRememberedFor = 10 * time.Minute
)

// A query is what one container needs to know about its image.
type query struct {
	ref        *reference
	queryType  queryType
	pullAlways bool
}

// A reply is the promise of an answer, with the old answer to use if the new one does not come in time.
type reply struct {
	promise[answer]
	old *answer
}

// await returns the best available answer when ctx ends, which may be nil, and whether a lookup is still running.
func (r reply) await(ctx context.Context) (_ *answer, looking bool) {
	a := r.wait(ctx)
	if r.old != nil && (a == nil || !a.isKnown()) {
		return r.old, a == nil
	}
	return a, a == nil
}

// resolve answers from the cache if it can, and starts a lookup if the cache is empty or out of date.
func (r *Resolver) resolve(pod *corev1.Pod, q query, podKeys, ownKeys []keyring) reply {
	attempts := r.attempts(q.ref, podKeys, ownKeys)
	key := keyOf(q.ref, attempts, q.queryType)
	cached, state := r.answers.get(key), expired
	if cached != nil {
		state = r.freshness(cached, q, pod.CreationTimestamp.Time)
	}
	if state == fresh {
		r.metrics.hits.Inc()
		return reply{promise: promise[answer]{value: cached}}
	}
	// The name is kept with the answer, and a caller other than the API server can send one of any length.
	tenant := strings.Clone(pod.Namespace[:min(len(pod.Namespace), validation.DNS1123LabelMaxLength)])
	next := reply{promise: r.answers.load(key, cached, tenantHost{tenant, q.ref.sources[0].RegistryStr()}, func() (*answer, int) {
		return r.lookUp(tenant, q, attempts, cached)
	})}
	// An old command could run the wrong program, so it is used only after the registry has failed.
	if cached != nil && cached.isKnown() && q.queryType == platformsQuery {
		next.old = cached
	}
	if state == stale || next.old != nil && (next.flight == nil || r.now().Sub(next.flight.since) >= checkWaitTimeout) {
		r.metrics.staleHits.Inc()
		return reply{promise: promise[answer]{value: cached}}
	}
	r.metrics.misses.Inc()
	return next
}

type freshness int

const (
	// A fresh answer is used as it is.
	fresh freshness = iota
	// A stale answer is used, and checked in the background.
	stale
	// An expired answer is checked while the pod waits.
	expired
)

// freshness evaluates an answer for a pod. In admission, the pod's creation time is zero.
func (r *Resolver) freshness(a *answer, q query, created time.Time) freshness {
	now := r.now()
	switch {
	case r.options.AskOnce:
		return fresh
	case a.failure != "":
		return a.freshnessOfFailure(now.Sub(a.at), q.queryType)
	case q.ref.isDigest:
		return fresh
	}
	// An answer does not age while a gated pod waits. Otherwise each reconcile of the pod could find it expired again.
	if !created.IsZero() && created.Before(now) {
		now = created
	}
	limit := 2 * r.settings.tagTTL
	if q.queryType == commandQuery {
		limit = min(commandTTL, r.settings.tagTTL)
	} else if q.pullAlways {
		limit = min(pullAlwaysTTL, r.settings.tagTTL)
	}
	// The check begins at half the limit, so that the pods of an image in steady use never wait.
	switch age := now.Sub(a.at); {
	case age < limit/2:
		return fresh
	case age < limit:
		return stale
	default:
		return expired
	}
}

func (a *answer) freshnessOfFailure(age time.Duration, kind queryType) freshness {
	switch {
	case age < backoff(a.failures):
		return fresh
	case a.isKnown() && age < failureRememberedFor && (a.failure == TimedOut || kind == commandQuery),
		!a.isKnown() && age < timeoutRememberedFor && a.failure == TimedOut && a.failures >= failuresBeforeGivingUp:
		return stale
	default:
		return expired
	}
}

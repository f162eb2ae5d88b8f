package server

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

var errLeaseExpired = errors.New("the lease may have expired, so this replica writes nothing until it is elected again")

// fence is the lock of one term. It blocks the term's writes when the lease has not been renewed for too long. The elector cannot
// do that: a process that was paused wakes up as the leader, and stays so until its renewals time out.
type fence struct {
	resourcelock.Interface
	limit time.Duration
	// endTerm ends the term. Another replica may have led in the meantime, so even after a renewal the caches cannot be trusted.
	endTerm func()

	mu      sync.Mutex
	renewed time.Time
	expired bool
}

func (f *fence) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return f.renew(func() error { return f.Interface.Create(ctx, record) })
}

func (f *fence) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return f.renew(func() error { return f.Interface.Update(ctx, record) })
}

func (f *fence) renew(write func() error) error {
	// Other candidates start counting the lease's duration no earlier than this.
	began := time.Now()
	err := write()
	if err == nil && f.holds() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.renewed = began
	}
	return err
}

func (f *fence) holds() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	// The monotonic clock stops while a machine is suspended, so the wall clock is checked too.
	if !f.renewed.IsZero() && max(time.Since(f.renewed), time.Since(f.renewed.Round(0))) > f.limit {
		f.expired = true
		f.endTerm()
	}
	return !f.expired
}

// guard is a transport.WrapperFunc.
func (f *fence) guard(next http.RoundTripper) http.RoundTripper { return fencedTransport{f, next} }

type fencedTransport struct {
	fence *fence
	next  http.RoundTripper
}

func (t fencedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func (t fencedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || t.fence.holds() {
		return t.next.RoundTrip(request)
	}
	if request.Body != nil {
		return nil, errors.Join(errLeaseExpired, request.Body.Close())
	}
	return nil, errLeaseExpired
}

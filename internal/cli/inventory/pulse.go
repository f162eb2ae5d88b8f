package inventory

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
)

const pulseTimeout = 5 * time.Second

// pulse tells whether the cluster answers. A watch cannot: one that hangs, or whose connections are dropped, only falls silent.
type pulse struct {
	client rest.Interface
	mu     sync.Mutex
	// due is far off while a request is under way.
	due time.Time
	err error
}

// check returns the last result, and asks again in the background if that is old.
func (p *pulse) check(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().After(p.due) {
		p.due = time.Now().Add(time.Hour)
		go func() {
			err := p.client.Get().AbsPath("/version").MaxRetries(0).Timeout(pulseTimeout).Do(ctx).Error()
			if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsTooManyRequests(err) {
				err = nil
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.err, p.due = err, time.Now().Add(retryInterval)
		}()
	}
	return p.err
}

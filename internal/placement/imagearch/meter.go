package imagearch

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxBodySize caps any answer: a manifest, an image's config or a token. maxAttemptSize caps their sum.
	maxBodySize    = 1 << 20
	maxAttemptSize = 3 << 20

	// Few attempts may read past smallSize at once, which bounds the memory of all lookups together.
	smallSize         = 64 << 10
	maxLarge          = 16
	maxLargePerTenant = maxLarge / shares

	// Other tenants may be waiting for the same lookup, so it waits only this long for one of its own tenant's slots.
	slotTimeout = 250 * time.Millisecond
)

// tenantBusy ends a lookup whose tenant has too many large attempts. It says nothing about the image, so it is never cached.
const tenantBusy Failure = "tenant busy"

// A meter is the transport of one attempt. It counts and limits the bytes that the attempt reads.
type meter struct {
	next http.RoundTripper
	// grow waits for a slot for a large attempt, and keeps it until the attempt ends.
	grow func() error

	size atomic.Int64
	// answered is set once the host has answered the first request, which names no image.
	answered atomic.Bool
}

// newMeter returns the meter of an attempt that ends with ctx.
func (r *Resolver) newMeter(ctx context.Context, tenant string) *meter {
	return &meter{next: r.transport, grow: sync.OnceValue(func() error {
		briefly, cancel := context.WithTimeout(context.Background(), slotTimeout)
		defer cancel()
		free, err := r.largeOfTenant.Take(briefly, tenant)
		if err != nil {
			return tenantBusy
		}
		context.AfterFunc(ctx, free)
		if r.large.Acquire(ctx, 1) == nil {
			context.AfterFunc(ctx, func() { r.large.Release(1) })
		}
		return ctx.Err()
	})}
}

func (m *meter) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := m.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	m.answered.Store(true)
	resp.Body = &meteredBody{ReadCloser: resp.Body, meter: m}
	return resp, nil
}

type meteredBody struct {
	io.ReadCloser
	meter *meter
	size  int
}

func (b *meteredBody) Read(p []byte) (int, error) {
	if b.meter.size.Load() > smallSize {
		if err := b.meter.grow(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	if b.size += n; b.meter.size.Add(int64(n)) > maxAttemptSize || b.size > maxBodySize {
		return 0, TooLarge
	}
	return n, err
}

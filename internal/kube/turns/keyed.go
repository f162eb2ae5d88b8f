package turns

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Keyed is a semaphore for each key, which serves callers in the order that they came.
// It holds nothing for a key that is not in use.
type Keyed[K comparable] struct {
	perKey int

	mu     sync.Mutex
	shares map[K]*share
}

type share struct {
	slots *semaphore.Weighted
	users int
}

// NewKeyed returns a Keyed that has perKey slots for every key.
func NewKeyed[K comparable](perKey int) *Keyed[K] {
	return &Keyed[K]{perKey: perKey, shares: map[K]*share{}}
}

// An acquirer takes one slot of a semaphore, or fails.
type acquirer func(*semaphore.Weighted) error

// Take waits for a slot, and returns the function that frees it. It fails only when ctx ends.
func (k *Keyed[K]) Take(ctx context.Context, key K) (free func(), err error) {
	return k.take(key, func(slots *semaphore.Weighted) error { return slots.Acquire(ctx, 1) })
}

// Wait is Take for a caller that never gives up.
func (k *Keyed[K]) Wait(key K) (free func()) {
	free, _ = k.Take(context.Background(), key)
	return free
}

func (k *Keyed[K]) take(key K, acquire acquirer) (free func(), err error) {
	own := k.join(key)
	if err := acquire(own.slots); err != nil {
		k.leave(key)
		return nil, err
	}
	return func() { own.slots.Release(1); k.leave(key) }, nil
}

func (k *Keyed[K]) join(key K) *share {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.shares[key] == nil {
		k.shares[key] = &share{slots: semaphore.NewWeighted(int64(k.perKey))}
	}
	k.shares[key].users++
	return k.shares[key]
}

func (k *Keyed[K]) leave(key K) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.shares[key].users--; k.shares[key].users == 0 {
		delete(k.shares, key)
	}
}

// Package turns shares what is scarce among namespaces, so that one with many objects cannot crowd out one with few.
package turns

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
)

// timeSlice is how long a Turn keeps the core while others wait.
const timeSlice = 10 * time.Millisecond

// Places is a semaphore in which one namespace can hold, or be in line for, only some of the places.
type Places struct {
	all *semaphore.Weighted
	own *Keyed[string]
}

// NewPlaces returns total places, of which a namespace may have each.
func NewPlaces(total, each int) *Places {
	return &Places{all: semaphore.NewWeighted(int64(total)), own: NewKeyed[string](each)}
}

// Take waits for a place, and returns the function that frees it. It fails only when ctx ends.
func (p *Places) Take(ctx context.Context, namespace string) (free func(), err error) {
	freeOwn, err := p.own.Take(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if err := p.all.Acquire(ctx, 1); err != nil {
		freeOwn()
		return nil, err
	}
	return func() { p.free(freeOwn) }, nil
}

// TryTake is Take for a caller that has something else to do if there is no place now.
func (p *Places) TryTake(namespace string) (free func(), ok bool) {
	freeOwn, ok := p.own.tryTake(namespace)
	if !ok {
		return nil, false
	}
	if !p.all.TryAcquire(1) {
		freeOwn()
		return nil, false
	}
	return func() { p.free(freeOwn) }, true
}

func (p *Places) free(freeOwn func()) {
	p.all.Release(1)
	freeOwn()
}

// Core lets one computation run at a time. The namespaces take turns, and within each its computations do.
type Core struct{ places *Places }

// NewCore returns a free Core.
func NewCore() Core { return Core{NewPlaces(1, 1)} }

// Turn returns the context of one computation, which does not hold the core yet.
func (c Core) Turn(ctx context.Context, namespace string) *Turn {
	return &Turn{Context: ctx, core: c, namespace: namespace}
}

// Turn is the context of a computation, which must call Err before it starts and then every few milliseconds,
// and Release when it ends or waits for something else. It belongs to one goroutine.
type Turn struct {
	context.Context
	core      Core
	namespace string
	free      func() // nil unless the core is held
	began     time.Time
}

// Err returns nil once the computation may go on. It first gives way to the others if its time slice is over.
func (t *Turn) Err() (err error) {
	if t.free != nil && time.Since(t.began) < timeSlice {
		return t.Context.Err()
	}
	t.Release()
	t.free, err = t.core.places.Take(t.Context, t.namespace)
	t.began = time.Now()
	return err
}

// Release gives up the core until the next call of Err.
func (t *Turn) Release() {
	if t.free != nil {
		t.free()
		t.free = nil
	}
}

// Package turns shares limited resources fairly among namespaces, so that a busy namespace cannot starve the others.
package turns

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"
)

// timeSlice is how long a Turn keeps the core while others wait.
const timeSlice = 10 * time.Millisecond

// Slots is a semaphore in which one namespace can hold, or wait for, only some of the slots.
type Slots struct {
	all *semaphore.Weighted
	own *Keyed[string]
}

// NewSlots returns total slots, of which one namespace may have perKey.
func NewSlots(total, perKey int) *Slots {
	return &Slots{all: semaphore.NewWeighted(int64(total)), own: NewKeyed[string](perKey)}
}

// Take waits for a slot, and returns the function that frees it. It fails only when ctx ends.
func (p *Slots) Take(ctx context.Context, namespace string) (free func(), err error) {
	return p.take(namespace, func(slots *semaphore.Weighted) error { return slots.Acquire(ctx, 1) })
}

// TryTake is like Take, but does not wait if there is no free slot.
func (p *Slots) TryTake(namespace string) (free func(), ok bool) {
	free, err := p.take(namespace, func(slots *semaphore.Weighted) error {
		if !slots.TryAcquire(1) {
			return errors.New("no slot is free")
		}
		return nil
	})
	return free, err == nil
}

func (p *Slots) take(namespace string, acquire acquirer) (free func(), err error) {
	freeOwn, err := p.own.take(namespace, acquire)
	if err != nil {
		return nil, err
	}
	if err := acquire(p.all); err != nil {
		freeOwn()
		return nil, err
	}
	return func() { p.all.Release(1); freeOwn() }, nil
}

// Core lets one computation run at a time. Namespaces take turns, and so do the computations of one namespace.
type Core struct{ slots *Slots }

// NewCore returns a free Core.
func NewCore() Core { return Core{NewSlots(1, 1)} }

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

// Err returns nil once the computation may continue. If its time slice is over, it first lets the others run.
func (t *Turn) Err() (err error) {
	if t.free != nil && time.Since(t.began) < timeSlice {
		return t.Context.Err()
	}
	t.Release()
	t.free, err = t.core.slots.Take(t.Context, t.namespace)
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

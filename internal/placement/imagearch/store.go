package imagearch

import (
	"sync"

	"github.com/maypok86/otter/v2"
)

// shares is how many tenants it takes to fill a store.
const shares = 8

// A store is a bounded cache that one tenant cannot empty for the others. What a tenant adds beyond
// its share goes to a second cache, where it competes only with other such entries.
type store[K comparable, V any] struct {
	main, overflow *otter.Cache[K, entry[V]]
	size           func(K, *V) uint32
	share          int

	mu   sync.Mutex
	held map[string]int
}

type entry[V any] struct {
	value  *V
	tenant string
	size   int
}

// newStore returns a store that holds about maxBytes, and half as much of overflow.
func newStore[K comparable, V any](maxBytes uint64, size func(K, *V) uint32) *store[K, V] {
	s := &store[K, V]{size: size, share: int(maxBytes / shares), held: map[string]int{}}
	weigh := func(_ K, e entry[V]) uint32 { return uint32(e.size) }
	s.overflow = otter.Must(&otter.Options[K, entry[V]]{MaximumWeight: maxBytes / 2, Weigher: weigh})
	s.main = otter.Must(&otter.Options[K, entry[V]]{
		MaximumWeight: maxBytes, Weigher: weigh,
		OnAtomicDeletion: func(event otter.DeletionEvent[K, entry[V]]) { s.charge(event.Value.tenant, -event.Value.size) },
	})
	return s
}

// get returns the value, or nil.
func (s *store[K, V]) get(key K) *V {
	e, ok := s.main.GetIfPresent(key)
	if !ok {
		e, _ = s.overflow.GetIfPresent(key)
	}
	return e.value
}

// set must not be called twice at once for one key.
func (s *store[K, V]) set(key K, value *V, tenant string) {
	e := entry[V]{value: value, tenant: tenant, size: int(s.size(key, value))}
	// A renewed entry stays in the main cache, whichever tenant renews it.
	old, ok := s.main.GetEntryQuietly(key)
	renewed := ok && e.size <= old.Value.size
	if renewed {
		e.tenant = old.Value.tenant
	}
	into, other := s.main, s.overflow
	if s.charge(e.tenant, e.size) > s.share && !renewed {
		s.charge(e.tenant, -e.size)
		into, other = other, into
	}
	into.Set(key, e)
	other.Invalidate(key)
}

// charge adds to what a tenant holds in the main cache, and returns the sum.
func (s *store[K, V]) charge(tenant string, bytes int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return add(s.held, tenant, bytes)
}

func (s *store[K, V]) len() int { return s.main.EstimatedSize() + s.overflow.EstimatedSize() }

// add changes a count and returns it. A count of zero takes no memory.
func add[K comparable](counts map[K]int, key K, change int) int {
	if counts[key] += change; counts[key] == 0 {
		delete(counts, key)
	}
	return counts[key]
}

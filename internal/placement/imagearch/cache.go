package imagearch

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/usher/usher/internal/kube/turns"
)

// Limits on loads. Past them a pod waits, as it would for a slow registry.
const (
	// These count queued loads too. A tenant may also hold only one share of the room that is still
	// free, so that some is left for the next.
	maxFlights        = 1024
	maxFlightsPerLane = 64

	maxLoadsPerLane = 8

	// A tenant's loads are paced by the bytes that they read, with loadCost more for each.
	bytesPerSecond = 1 << 20
	burstBytes     = 8 << 20
	loadCost       = 8 << 10

	reloadAfter = time.Second
)

// A lane is one tenant's way to one host. A tenant is a namespace.
type lane struct{ tenant, host string }

// A loader returns a value, and how many bytes it read to get it. Nil means that it must be called again later.
type loader[V any] func() (value *V, bytes int)

// A memo is a bounded cache whose values are loaded in the background, once for any number of callers.
// A caller may stop waiting; the load goes on and its value is kept.
//
// Tenants share a load only once it runs. Until then each has a flight of its own, so that none
// waits in another's queue.
type memo[K comparable, V any] struct {
	*store[K, V]
	turns *turns.Keyed[lane]
	paces *otter.Cache[string, *rate.Limiter]
	now   func() time.Time
	log   logr.Logger

	mu      sync.Mutex
	flights map[request[K]]*flight[V]
	running map[K]*flight[V]
	tenants map[string]int
	lanes   map[lane]int
}

type request[K comparable] struct {
	key K
	lane
}

// A flight is one load. Its value is set when done is closed.
type flight[V any] struct {
	since time.Time
	done  chan struct{}
	value *V
}

// A promise is a value, or a load that is under way, or one that must wait for room to start.
type promise[V any] struct {
	value  *V
	flight *flight[V]
	start  func() *flight[V]
}

// wait returns the value, or nil if ctx ends first.
func (p promise[V]) wait(ctx context.Context) *V {
	if p.value != nil {
		return p.value
	}
	for p.flight == nil {
		select {
		case <-time.After(50 * time.Millisecond):
			p.flight = p.start()
		case <-ctx.Done():
			return nil
		}
	}
	select {
	case <-p.flight.done:
	case <-ctx.Done():
	}
	// If both are ready, the value wins.
	select {
	case <-p.flight.done:
		return p.flight.value
	default:
		return nil
	}
}

func newMemo[K comparable, V any](values *store[K, V], now func() time.Time, log logr.Logger) *memo[K, V] {
	return &memo[K, V]{
		store: values, turns: turns.NewKeyed[lane](maxLoadsPerLane), now: now, log: log,
		paces:   otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: maxFlights}),
		flights: map[request[K]]*flight[V]{}, running: map[K]*flight[V]{}, tenants: map[string]int{}, lanes: map[lane]int{},
	}
}

// load replaces seen, the value that the caller got, unless someone else is doing so or has done so.
func (m *memo[K, V]) load(key K, seen *V, by lane, load loader[V]) promise[V] {
	start := func() *flight[V] { return m.start(request[K]{key, by}, seen, load) }
	return promise[V]{flight: start(), start: start}
}

// start returns nil if there is no room for the flight.
func (m *memo[K, V]) start(r request[K], seen *V, load loader[V]) *flight[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f, ok := m.flights[r]; ok {
		return f
	}
	f := m.newFlight(r.key, seen)
	if f.value != nil {
		return f
	}
	if m.tenants[r.tenant]*shares >= maxFlights-len(m.flights) || m.lanes[r.lane] >= maxFlightsPerLane {
		return nil
	}
	m.flights[r] = f
	add(m.tenants, r.tenant, 1)
	add(m.lanes, r.lane, 1)
	go func() {
		f.value = m.loadInTurn(r, seen, load)
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.flights, r)
		add(m.tenants, r.tenant, -1)
		add(m.lanes, r.lane, -1)
		close(f.done)
	}()
	return f
}

// newFlight returns one that is already done if seen has been replaced.
func (m *memo[K, V]) newFlight(key K, seen *V) *flight[V] {
	f := &flight[V]{since: m.now(), done: make(chan struct{})}
	if value := m.get(key); value != nil && value != seen {
		f.value = value
		close(f.done)
	}
	return f
}

func (m *memo[K, V]) loadInTurn(r request[K], seen *V, load loader[V]) *V {
	defer m.turns.Wait(r.lane)()
	pace, _ := m.paces.SetIfAbsent(r.tenant, rate.NewLimiter(bytesPerSecond, burstBytes))
	for {
		time.Sleep(pace.ReserveN(time.Now(), loadCost).Delay())
		f, ours := m.claim(r.key, seen)
		if ours {
			// The tenant's next load waits for these bytes.
			pace.ReserveN(time.Now(), min(m.run(r, f, load), burstBytes))
		}
		if <-f.done; f.value != nil {
			return f.value
		}
		if ours {
			// Meanwhile another tenant can take the load over.
			time.Sleep(reloadAfter)
		}
	}
}

// claim returns the one flight of a key that all tenants share, and whether the caller must run it.
func (m *memo[K, V]) claim(key K, seen *V) (f *flight[V], ours bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if f, ok := m.running[key]; ok {
		return f, false
	}
	if f = m.newFlight(key, seen); f.value != nil {
		return f, false
	}
	m.running[key] = f
	return f, true
}

func (m *memo[K, V]) run(r request[K], f *flight[V], load loader[V]) (bytes int) {
	defer func() {
		// Loads parse what tenants and their registries wrote, outside any handler's protection.
		if cause := recover(); cause != nil {
			m.log.Error(fmt.Errorf("%v", cause), "A lookup panicked", "host", r.host, "stack", string(debug.Stack()))
			f.value = new(V)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.running, r.key)
		close(f.done)
	}()
	if f.value, bytes = load(); f.value != nil {
		m.set(r.key, f.value, r.tenant)
	}
	return bytes
}

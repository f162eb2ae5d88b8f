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
	// These count queued loads too. A tenant may also hold only a share of the capacity that is still free, so that some is left for
	// the next tenant.
	maxFlights              = 1024
	maxFlightsPerTenantHost = 64

	maxLoadsPerTenantHost = 8

	// A tenant's loads are rate limited by the bytes that they read, plus loadCost for each.
	bytesPerSecond = 1 << 20
	burstBytes     = 8 << 20
	loadCost       = 8 << 10

	reloadAfter = time.Second
)

// A tenantHost identifies one tenant's queue for one host. A tenant is a namespace.
type tenantHost struct{ tenant, host string }

// A loader returns a value, and how many bytes it read to get it. Nil means that it must be called again later.
type loader[V any] func() (value *V, bytes int)

// A loadingCache is a bounded cache whose values are loaded in the background, once for any number of callers. If a caller stops
// waiting, the load continues and its value is kept.
//
// Tenants share a load only once it runs. Until then each has its own flight, so that no tenant waits in another's queue.
type loadingCache[K comparable, V any] struct {
	*store[K, V]
	turns    *turns.Keyed[tenantHost]
	limiters *otter.Cache[string, *rate.Limiter]
	now      func() time.Time
	log      logr.Logger

	mu          sync.Mutex
	flights     map[request[K]]*flight[V]
	running     map[K]*flight[V]
	tenants     map[string]int
	tenantHosts map[tenantHost]int
}

type request[K comparable] struct {
	key K
	tenantHost
}

// A flight is one load that is queued or running. Its value is set when done is closed.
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

func newLoadingCache[K comparable, V any](values *store[K, V], now func() time.Time, log logr.Logger) *loadingCache[K, V] {
	return &loadingCache[K, V]{
		store: values, turns: turns.NewKeyed[tenantHost](maxLoadsPerTenantHost), now: now, log: log,
		limiters: otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: maxFlights}),
		flights:  map[request[K]]*flight[V]{}, running: map[K]*flight[V]{}, tenants: map[string]int{}, tenantHosts: map[tenantHost]int{},
	}
}

// load replaces seen, the value that the caller got, unless someone else is doing so or has done so.
func (c *loadingCache[K, V]) load(key K, seen *V, by tenantHost, load loader[V]) promise[V] {
	start := func() *flight[V] { return c.start(request[K]{key, by}, seen, load) }
	return promise[V]{flight: start(), start: start}
}

// start returns nil if there is no room for the flight.
func (c *loadingCache[K, V]) start(r request[K], seen *V, load loader[V]) *flight[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f, ok := c.flights[r]; ok {
		return f
	}
	f := c.newFlight(r.key, seen)
	if f.value != nil {
		return f
	}
	if c.tenants[r.tenant]*shares >= maxFlights-len(c.flights) || c.tenantHosts[r.tenantHost] >= maxFlightsPerTenantHost {
		return nil
	}
	c.flights[r] = f
	add(c.tenants, r.tenant, 1)
	add(c.tenantHosts, r.tenantHost, 1)
	go func() {
		f.value = c.loadInTurn(r, seen, load)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.flights, r)
		add(c.tenants, r.tenant, -1)
		add(c.tenantHosts, r.tenantHost, -1)
		close(f.done)
	}()
	return f
}

// newFlight returns one that is already done if seen has been replaced.
func (c *loadingCache[K, V]) newFlight(key K, seen *V) *flight[V] {
	f := &flight[V]{since: c.now(), done: make(chan struct{})}
	if value := c.get(key); value != nil && value != seen {
		f.value = value
		close(f.done)
	}
	return f
}

func (c *loadingCache[K, V]) loadInTurn(r request[K], seen *V, load loader[V]) *V {
	defer c.turns.Wait(r.tenantHost)()
	limiter, _ := c.limiters.SetIfAbsent(r.tenant, rate.NewLimiter(bytesPerSecond, burstBytes))
	for {
		time.Sleep(limiter.ReserveN(time.Now(), loadCost).Delay())
		f, ours := c.claim(r.key, seen)
		if ours {
			// The tenant's next load waits for these bytes.
			limiter.ReserveN(time.Now(), min(c.run(r, f, load), burstBytes))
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
func (c *loadingCache[K, V]) claim(key K, seen *V) (f *flight[V], ours bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f, ok := c.running[key]; ok {
		return f, false
	}
	if f = c.newFlight(key, seen); f.value != nil {
		return f, false
	}
	c.running[key] = f
	return f, true
}

func (c *loadingCache[K, V]) run(r request[K], f *flight[V], load loader[V]) (bytes int) {
	defer func() {
		// Loads parse input from tenants and their registries, and no HTTP handler recovers a panic here.
		if cause := recover(); cause != nil {
			c.log.Error(fmt.Errorf("%v", cause), "A lookup panicked", "host", r.host, "stack", string(debug.Stack()))
			f.value = new(V)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.running, r.key)
		close(f.done)
	}()
	if f.value, bytes = load(); f.value != nil {
		c.set(r.key, f.value, r.tenant)
	}
	return bytes
}

package dbmanager

import (
	"context"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/kube/turns"
)

// The limits of one replica. docs/collectors.md states them.
const (
	maxRequestBytes = 1 << 20
	maxRows         = 20_000
	// A caller that waits for each answer is slowed to these rates and never refused, as the SDK does not retry.
	podCallsPerSecond, namespaceCallsPerSecond = 10, 50
	// bytesPerCall is the size of a request that costs its namespace one more call.
	bytesPerCall                   = 16 << 10
	maxPodCalls, maxPodConnections = 8, 32
	// maxNamespaceCalls bounds the requests that are in memory. Further calls wait, unread.
	maxNamespaceCalls = 4
	// refusalDelay keeps a caller that retries at once from keeping a core busy.
	refusalDelay = 100 * time.Millisecond
	// callTimeout is the SDK's own.
	callTimeout = 2 * time.Minute
)

type limits struct {
	callers *otter.Cache[netip.Addr, *caller]
	tenants *otter.Cache[string, *rate.Limiter]
	turns   *turns.Keyed[string]
}

func newLimits() *limits {
	const forgetAfter = 10 * time.Minute
	return &limits{
		callers: otter.Must(&otter.Options[netip.Addr, *caller]{ExpiryCalculator: otter.ExpiryAccessing[netip.Addr, *caller](forgetAfter)}),
		tenants: otter.Must(&otter.Options[string, *rate.Limiter]{ExpiryCalculator: otter.ExpiryAccessing[string, *rate.Limiter](forgetAfter)}),
		turns:   turns.NewKeyed[string](maxNamespaceCalls),
	}
}

// caller is all that is kept about a source address.
type caller struct {
	address            netip.Addr
	rate               *rate.Limiter
	calls, connections atomic.Int32
	// turn is held by the one call that is being answered. It guards the rest.
	turn sync.Mutex
	// pod had the address when it last called. Only its namespace and name are set.
	pod *corev1.Pod
}

func (l *limits) callerAt(from net.Addr) *caller {
	address := from.(*net.TCPAddr).AddrPort().Addr().Unmap()
	found, _ := l.callers.ComputeIfAbsent(address, func() (*caller, bool) {
		return &caller{address: address, rate: rate.NewLimiter(podCallsPerSecond, podCallsPerSecond)}, false
	})
	return found
}

func (l *limits) tenant(namespace string) *rate.Limiter {
	found, _ := l.tenants.ComputeIfAbsent(namespace, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(namespaceCallsPerSecond, maxRequestBytes/bytesPerCall), false
	})
	return found
}

// enter waits until it is the call's turn among those of its address.
func (c *caller) enter(ctx context.Context) (leave func(), err error) {
	if c.calls.Add(1) > maxPodCalls {
		c.calls.Add(-1)
		time.Sleep(refusalDelay)
		return nil, status.Errorf(codes.ResourceExhausted, "a pod may have %d calls open at once: wait for each answer, or send several values in one call", maxPodCalls)
	}
	c.turn.Lock()
	leave = func() { c.turn.Unlock(); c.calls.Add(-1) }
	if err := c.rate.Wait(ctx); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// limitedListener closes the connections that an address opens beyond maxPodConnections.
type limitedListener struct {
	net.Listener
	limits *limits
}

func (l limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		open := &l.limits.callerAt(conn.RemoteAddr()).connections
		counted := countedConn{conn, sync.OnceFunc(func() { open.Add(-1) })}
		if open.Add(1) <= maxPodConnections {
			return counted, nil
		}
		_ = counted.Close()
	}
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

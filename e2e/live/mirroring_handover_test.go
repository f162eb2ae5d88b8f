//go:build live

package live

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/usher/usher/internal/testing/testmirror"
)

// handover is an Endpoints object that passes between the two controllers, under a watch of its slices.
type handover struct {
	*testing.T
	endpoints *corev1.Endpoints
	watcher   *testmirror.Watcher
}

// startHandover has the built-in controller mirror the addresses.
func startHandover(t *testing.T, addresses []corev1.EndpointAddress) handover {
	t.Helper()
	namespace := newNamespace(t, "handover")
	h := handover{t, testmirror.Endpoints(namespace, "fleet", testmirror.HTTP(slices.Clone(addresses))), testmirror.Watch(t, kube, namespace)}
	h.endpoints.Labels = map[string]string{"app": "db"}
	noError(t, testmirror.Create(t.Context(), kube, h.endpoints))
	h.awaitBuiltIn()
	h.watcher.Take(t)
	return h
}

func (h handover) update(change func()) {
	h.Helper()
	noError(h, testmirror.Update(h.Context(), kube, h.endpoints, change))
}

func (h handover) optIn()  { h.update(func() { testmirror.OptIn(h.endpoints) }) }
func (h handover) optOut() { h.update(func() { delete(h.endpoints.Labels, mirrorLabel) }) }

func (h handover) checkBuiltInServes(ctx context.Context, want int) error {
	found, err := testmirror.Slices(ctx, kube, testmirror.BuiltIn, h.endpoints)
	if n := len(testmirror.IPs(found)); err == nil && n != want {
		return fmt.Errorf("the built-in controller serves %d addresses; want %d", n, want)
	}
	return err
}

func (h handover) awaitUsher() {
	h.Helper()
	eventually(h, "Usher alone mirrors", func(ctx context.Context) error {
		if err := testmirror.CheckHeld(ctx, kube, h.endpoints, 100); err != nil {
			return err
		}
		return h.checkBuiltInServes(ctx, 0)
	})
}

func (h handover) awaitBuiltIn() {
	h.Helper()
	eventually(h, "the built-in controller alone mirrors", func(ctx context.Context) error {
		if err := testmirror.CheckReleased(ctx, kube, h.endpoints, map[string]string{"app": "db"}); err != nil {
			return err
		}
		return h.checkBuiltInServes(ctx, min(1000, len(h.endpoints.Subsets[0].Addresses)))
	})
}

// wantStableSlices fails unless a slice came or went exactly as often as one handover needs, and then all writes stopped.
func (h handover) wantStableSlices(usher watch.EventType, usherSlices int, builtIn watch.EventType, builtInSlices int) {
	h.Helper()
	var writes []testmirror.Write
	eventuallyWithin(h, 30*time.Second, "the slices have been left alone for 2 s", func(context.Context) error {
		writes = append(writes, h.watcher.Take(h)...)
		if time.Since(writes[len(writes)-1].Seen) < 2*time.Second {
			return fmt.Errorf("%d writes so far", len(writes))
		}
		return nil
	})
	// The built-in controller copies each of two changes of labels.
	relabelled := testmirror.Count(writes, testmirror.BuiltIn, watch.Modified)
	if testmirror.Count(writes, testmirror.Usher, usher) != usherSlices || testmirror.Count(writes, testmirror.BuiltIn, builtIn) != builtInSlices ||
		len(writes)-relabelled != usherSlices+builtInSlices || relabelled > 2*builtInSlices {
		h.Errorf("want %d of Usher's slices %s and %d built-in ones %s; saw %v", usherSlices, usher, builtInSlices, builtIn, writes)
	}
}

func TestMirroringTakesOverAndHandsBack(t *testing.T) {
	installUsher(t, nil)
	dualStack := slices.Concat(testmirror.Fleet("10.200.0.1", 600), testmirror.Fleet("2001:db8::1", 300))

	t.Run("with no gap and no repeated writes", func(t *testing.T) {
		h := startHandover(t, dualStack)
		h.watcher.Guard(dualStack)
		h.optIn()
		h.awaitUsher()
		h.wantStableSlices(watch.Added, 9, watch.Deleted, 2)
		h.optOut()
		h.awaitBuiltIn()
		h.wantStableSlices(watch.Deleted, 9, watch.Added, 2)
	})

	t.Run("while the label flaps and an address changes", func(t *testing.T) {
		h := startHandover(t, dualStack)
		h.watcher.Guard(dualStack[1:])
		for i, address := range testmirror.Fleet("10.201.0.1", 40) {
			h.update(func() {
				h.endpoints.Subsets[0].Addresses = slices.Concat([]corev1.EndpointAddress{address}, dualStack[1:])
			})
			[]func(){h.optIn, h.optOut}[i%2]()
			// Each pause lets the label change at another stage of the handover.
			time.Sleep(time.Duration(i*i) * time.Millisecond / 4)
		}
		h.awaitBuiltIn()
		h.Logf("no address was missing in %d writes", len(h.watcher.Take(t)))
	})

	t.Run("when the label goes while Usher is down", func(t *testing.T) {
		small, large := startHandover(t, dualStack), startHandover(t, testmirror.Fleet("10.200.0.1", 5000))
		small.watcher.Guard(dualStack)
		for _, h := range []handover{small, large} {
			h.optIn()
			h.awaitUsher()
		}
		installUsher(t, values{"replicas": 0})
		small.optOut()
		large.optOut()
		installUsher(t, nil)
		small.awaitBuiltIn()
		large.awaitBuiltIn()
		small.watcher.Take(t)
		eventually(t, "an Event counts what is dropped", func(ctx context.Context) error {
			return testmirror.CheckEvent(ctx, kube, large.endpoints, "AddressesWillBeDropped", "4000 addresses")
		})
	})
}

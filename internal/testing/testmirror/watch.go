package testmirror

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Write is a change to a slice, as a watch saw it.
type Write struct {
	Type    watch.EventType
	Manager string
	Seen    time.Time
	// Bytes is the size of the slice in protobuf, as etcd stores it. A deletion has none.
	Bytes int
	// Missing counts the guarded addresses that were in no slice afterwards.
	Missing int
}

// Watcher sees every state of a namespace's slices, in order, as kube-proxy would.
type Watcher struct {
	client    client.Client
	namespace string
	// fences receives the name of each fence that the watch passes, and closes when the watch ends.
	fences chan string

	mu      sync.Mutex
	slices  map[string]discoveryv1.EndpointSlice
	guarded []corev1.EndpointAddress
	writes  []Write
}

const fenceManager = "fence"

// Watch follows the slices of a namespace until the test ends.
func Watch(tb testing.TB, c client.WithWatch, namespace string) *Watcher {
	tb.Helper()
	var list discoveryv1.EndpointSliceList
	// With no resource version, a watch would wait for a cache that only the next write brings up to date.
	stream, err := c.Watch(tb.Context(), &list, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(stream.Stop)
	w := &Watcher{client: c, namespace: namespace, fences: make(chan string, 1), slices: map[string]discoveryv1.EndpointSlice{}}
	go func() {
		defer close(w.fences)
		for event := range stream.ResultChan() {
			if slice, ok := event.Object.(*discoveryv1.EndpointSlice); ok {
				w.see(event.Type, slice)
			}
		}
	}()
	w.Take(tb)
	return w
}

func (w *Watcher) see(change watch.EventType, slice *discoveryv1.EndpointSlice) {
	write := Write{Type: change, Seen: time.Now(), Manager: slice.Labels[discoveryv1.LabelManagedBy]}
	if write.Manager == fenceManager {
		if change == watch.Deleted {
			w.fences <- slice.Name
		}
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if change == watch.Deleted {
		delete(w.slices, slice.Name)
	} else {
		w.slices[slice.Name], write.Bytes = *slice, slice.Size()
	}
	if len(w.guarded) > 0 {
		served := IPs(slices.Collect(maps.Values(w.slices)))
		for _, address := range w.guarded {
			if served[address.IP] == "" {
				write.Missing++
			}
		}
	}
	w.writes = append(w.writes, write)
}

// Guard sets the addresses whose absence is counted from now on.
func (w *Watcher) Guard(addresses []corev1.EndpointAddress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.guarded = slices.Clone(addresses)
}

// Take returns the writes since the last call, including all that were made before this one.
// It fails the test if a guarded address was missing after any of them.
func (w *Watcher) Take(tb testing.TB) []Write {
	tb.Helper()
	if err := w.passFence(tb.Context()); err != nil {
		tb.Fatal(err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	writes := w.writes
	w.writes = nil
	for i, write := range writes {
		if write.Missing > 0 {
			tb.Fatalf("%d addresses were in no slice after write %d of %v", write.Missing, i+1, writes)
		}
	}
	return writes
}

// passFence writes a slice of its own and waits to see it, since a watch keeps the order of writes.
func (w *Watcher) passFence(ctx context.Context) error {
	fence := &discoveryv1.EndpointSlice{AddressType: discoveryv1.AddressTypeIPv4, ObjectMeta: metav1.ObjectMeta{
		Namespace: w.namespace, GenerateName: "fence-", Labels: map[string]string{discoveryv1.LabelManagedBy: fenceManager},
	}}
	if err := w.client.Create(ctx, fence); err != nil {
		return err
	}
	if err := w.client.Delete(ctx, fence); err != nil {
		return err
	}
	if <-w.fences != fence.Name {
		return fmt.Errorf("the watch of namespace %s broke", w.namespace)
	}
	return nil
}

// Count returns how many of the writes are of one kind, to one manager's slices.
func Count(writes []Write, manager string, change watch.EventType) (n int) {
	for _, write := range writes {
		if write.Manager == manager && write.Type == change {
			n++
		}
	}
	return n
}

func (w Write) String() string { return string(w.Type) + " " + w.Manager }

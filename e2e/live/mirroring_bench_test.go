//go:build live

package live

import (
	"context"
	"fmt"
	"maps"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testmirror"
)

const benchAddresses = 250

// BenchmarkMirroring has each controller mirror new Endpoints objects, and then a change of one address in each.
// Usher's objects come with skip-mirror set, so that only one controller is at work. Run it with -benchtime 1x.
func BenchmarkMirroring(b *testing.B) {
	installUsher(b, nil)
	for _, objects := range []int{100, 1000} {
		b.Run(fmt.Sprint("usher/", objects), func(b *testing.B) {
			benchMirroring(b, objects, testmirror.Usher, map[string]string{mirrorLabel: "true", discoveryv1.LabelSkipMirror: "true"})
		})
		b.Run(fmt.Sprint("built-in/", objects), func(b *testing.B) { benchMirroring(b, objects, testmirror.BuiltIn, nil) })
	}
}

func benchMirroring(b *testing.B, objects int, manager string, labels map[string]string) {
	namespace := newNamespace(b, "mirror-bench")
	all := make([]*corev1.Endpoints, objects)
	for i := range all {
		all[i] = testmirror.Endpoints(namespace, fmt.Sprint("fleet-", i), testmirror.HTTP(testmirror.Fleet("10.200.0.1", benchAddresses)))
		all[i].Labels = maps.Clone(labels)
	}
	inParallel := func(write func(*corev1.Endpoints) error) {
		var writers errgroup.Group
		writers.SetLimit(8)
		for _, e := range all {
			writers.Go(func() error { return write(e) })
		}
		noError(b, writers.Wait())
	}
	inParallel(func(e *corev1.Endpoints) error { return kube.Create(b.Context(), testmirror.Service(e)) })
	watcher := testmirror.Watch(b, kube, namespace)

	phase := func(name string, write func(*corev1.Endpoints) error) {
		start := time.Now()
		inParallel(write)
		writes := awaitMirroredAll(b, watcher, manager, all)
		bytes := 0
		for _, w := range writes {
			bytes += w.Bytes
		}
		b.ReportMetric(writes[len(writes)-1].Seen.Sub(start).Seconds(), name+"-s")
		b.ReportMetric(float64(len(writes)), name+"-writes")
		b.ReportMetric(float64(bytes)/1e3, name+"-kB")
	}
	phase("create", func(e *corev1.Endpoints) error { return kube.Create(b.Context(), e) })
	phase("change", func(e *corev1.Endpoints) error {
		e.Subsets[0].Addresses[0].IP = "10.201.0.1"
		return kube.Update(b.Context(), e)
	})
	b.ReportMetric(0, "ns/op")

	// Left to the rate-limited garbage collector, these would slow the next run.
	noError(b, kube.DeleteAllOf(b.Context(), &corev1.Endpoints{}, client.InNamespace(namespace)))
	noError(b, kube.DeleteAllOf(b.Context(), &discoveryv1.EndpointSlice{}, client.InNamespace(namespace)))
	noError(b, kube.DeleteAllOf(b.Context(), &corev1.Service{}, client.InNamespace(namespace)))
}

// awaitMirroredAll returns the writes that it took. It reads the slices only when those have paused, so that it
// does not compete with the controller.
func awaitMirroredAll(b *testing.B, watcher *testmirror.Watcher, manager string, all []*corev1.Endpoints) (writes []testmirror.Write) {
	eventuallyWithin(b, 10*time.Minute, "all are mirrored", func(ctx context.Context) error {
		writes = append(writes, watcher.Take(b)...)
		if len(writes) < len(all) || time.Since(writes[len(writes)-1].Seen) < time.Second {
			return fmt.Errorf("%d writes so far", len(writes))
		}
		found, err := testmirror.Slices(ctx, kube, manager, testmirror.Endpoints(all[0].Namespace, ""))
		if err != nil {
			return err
		}
		byName := map[string][]discoveryv1.EndpointSlice{}
		for _, slice := range found {
			name := slice.Labels[discoveryv1.LabelServiceName]
			byName[name] = append(byName[name], slice)
		}
		for _, e := range all {
			if err := testmirror.Check(e.Subsets, byName[e.Name], benchAddresses); err != nil {
				return err
			}
		}
		return nil
	})
	return append(writes, watcher.Take(b)...)
}

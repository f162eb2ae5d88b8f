package spark

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// history is every version of an application, and every driver that it has had.
type history struct {
	mu       sync.Mutex
	versions []*v1beta2.SparkApplication
	drivers  []types.UID
}

// record starts a history, and fails the test if the application ever has two drivers at once.
func record(t *testing.T, namespace, name string) *history {
	t.Helper()
	h := &history{}
	follow(t, &v1beta2.SparkApplicationList{}, func(e watch.Event) {
		if app, ok := e.Object.(*v1beta2.SparkApplication); ok {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.versions = append(h.versions, app)
		}
	}, client.InNamespace(namespace), client.MatchingFields{"metadata.name": name})

	alive := 0
	follow(t, &corev1.PodList{}, func(e watch.Event) {
		h.mu.Lock()
		defer h.mu.Unlock()
		switch e.Type {
		case watch.Added:
			h.drivers = append(h.drivers, e.Object.(*corev1.Pod).UID)
			if alive++; alive > 1 {
				t.Errorf("%s has %d drivers at once", name, alive)
			}
		case watch.Deleted:
			alive--
		}
	}, client.InNamespace(namespace), client.MatchingLabels{v1beta2.LabelAppName: name, v1beta2.LabelSparkRole: v1beta2.RoleDriver})
	return h
}

func follow(t *testing.T, list client.ObjectList, handle func(watch.Event), options ...client.ListOption) {
	t.Helper()
	// Any version will do, and a watch from the latest waits for the API server's cache.
	options = append(options, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	watcher, err := cluster.Client.Watch(t.Context(), list, options...)
	testenv.Must(t, err)
	var reading sync.WaitGroup
	reading.Go(func() {
		for e := range watcher.ResultChan() {
			handle(e)
		}
	})
	t.Cleanup(func() {
		watcher.Stop()
		reading.Wait()
	})
}

// upTo returns the versions up to the given one.
func (h *history) upTo(t *testing.T, resourceVersion string) (versions []*v1beta2.SparkApplication) {
	t.Helper()
	testenv.Eventually(t, func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		last := slices.IndexFunc(h.versions, func(app *v1beta2.SparkApplication) bool { return app.ResourceVersion == resourceVersion })
		if last < 0 {
			return fmt.Errorf("the watch has not shown version %s", resourceVersion)
		}
		versions = slices.Clone(h.versions[:last+1])
		return nil
	})
	return versions
}

// driversUpTo counts the drivers that were created, up to the given one.
func (h *history) driversUpTo(t *testing.T, last *corev1.Pod) (count int) {
	t.Helper()
	testenv.Eventually(t, func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if count = slices.Index(h.drivers, last.UID) + 1; count == 0 {
			return fmt.Errorf("the watch has not shown %s", last.Name)
		}
		return nil
	})
	return count
}

package placement_test

import (
	"context"
	"errors"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	"github.com/usher/usher/pkg/mutate"
	"github.com/usher/usher/pkg/reconcilers/placement"
)

// The manager's cache holds every pod of the namespace, as it may in another project.
func TestPlacementRunsInAnotherProjectsManager(t *testing.T) {
	t.Parallel()
	registry := testregistry.Start(testregistry.Options{})
	t.Cleanup(registry.Close)
	image := registry.PushIndex("graviton:1", "linux/arm64")
	namespace, optedOut := cluster.Namespace(t), cluster.Namespace(t)
	testenv.Must(t, cluster.Client.Patch(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: optedOut}},
		client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"usher.dev/placement": "off"}}}`))))
	ordinary := podIn(namespace, image)
	testenv.Must(t, cluster.Client.Create(t.Context(), ordinary))

	placer, err := mutate.NewPlacer(mutate.PlacerOptions{Config: cluster.Config, InsecureRegistries: []string{registry.Host()}})
	testenv.Must(t, err)
	gates, err := placement.New(placement.Options{
		Config: cluster.Config, Client: cluster.Client, Namespaces: []string{namespace}, Placer: placer, Deadline: time.Hour,
	})
	testenv.Must(t, err)
	mgr, err := manager.New(cluster.Config, manager.Options{
		Cache:   cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}},
		Metrics: metricsserver.Options{BindAddress: "0"},
	})
	testenv.Must(t, err)
	testenv.Must(t, errors.Join(mgr.Add(placer), gates.Setup(mgr)))
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(ctx) }()
	defer func() {
		stop()
		testenv.Must(t, <-stopped)
	}()

	gated := podIn(namespace, image)
	gated.Labels = map[string]string{archfilter.GatedLabel: archfilter.GatedValue}
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: archfilter.Gate}}
	testenv.Must(t, cluster.Client.Create(t.Context(), gated))
	testenv.Eventually(t, func() error {
		var stored corev1.Pod
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(gated), &stored); err != nil || archfilter.IsGated(&stored) {
			return errors.Join(err, errors.New("the pod is still gated"))
		}
		if gated = &stored; placer.Serves(optedOut) {
			return errors.New("the placer has not seen the namespace's label")
		}
		return nil
	})
	expectPlace(t, gated, archfilter.Placed, "arm64")
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(ordinary), ordinary))
	if len(ordinary.Annotations) > 0 {
		t.Errorf("a pod that was never gated got the annotations %v", ordinary.Annotations)
	}
}

package mirroring

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
	"github.com/usher/usher/pkg/reconcilers/mirroring"
)

func TestLabelGoesWhileUsherIsDown(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in")
	large, empty := fleet(usher.Namespace, "large", 1200), testmirror.Endpoints(usher.Namespace, "empty")
	for _, e := range []*corev1.Endpoints{large, empty} {
		e.Labels = map[string]string{"app": "db", optInLabel: "true"}
		awaitHeld(t, create(t, e))
	}
	watcher := testmirror.Watch(t, cluster.Client, usher.Namespace)
	watcher.Guard(large.Subsets[0].Addresses[:1000])

	usher.Replica().Kill()
	for _, e := range []*corev1.Endpoints{large, empty} {
		update(t, e, func() { delete(e.Labels, optInLabel) })
	}
	usher.Add(t)
	awaitEvent(t, large, "AddressesWillBeDropped", "200 addresses")
	awaitMirrored(t, large)

	// A second restart falls in the middle of the hand-back.
	usher.Replica().Kill()
	usher.Add(t)
	awaitBuiltIn(t, large)
	for _, e := range []*corev1.Endpoints{large, empty} {
		awaitReleased(t, e, map[string]string{"app": "db"})
	}
	watcher.Take(t)
}

func TestRelease(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--mirroring=opt-in")
	optedIn := map[string]string{optInLabel: "true"}
	e := create(t, testmirror.OptIn(fleet(usher.Namespace, "db", 1001)))
	awaitHeld(t, e)
	testenv.Must(t, usher.Replica().Stop())
	watcher := testmirror.Watch(t, cluster.Client, usher.Namespace)
	watcher.Guard(e.Subsets[0].Addresses[:1000])

	t.Log("With no built-in controller, the marks go and the slices stay.")
	kept, err := mirroring.Release(t.Context(), cluster.Config, []string{usher.Namespace}, 0)
	if err != nil || !slices.Equal(kept, []types.NamespacedName{client.ObjectKeyFromObject(e)}) {
		t.Fatalf("Release kept %v, with the error %v", kept, err)
	}
	awaitMirrored(t, e)
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(e), e))
	if len(e.Labels) != 1 {
		t.Errorf("the labels are %v; want %v", e.Labels, optedIn)
	}

	t.Log("With one, the slices go too.")
	usher.Add(t)
	awaitHeld(t, e)
	testenv.Must(t, usher.Replica().Stop())
	done := make(chan error, 1)
	go func() {
		kept, err = mirroring.Release(t.Context(), cluster.Config, []string{usher.Namespace}, testenv.Timeout)
		done <- err
	}()
	awaitBuiltIn(t, e)
	if err := <-done; err != nil || len(kept) > 0 {
		t.Fatalf("Release kept %v, with the error %v", kept, err)
	}
	awaitReleased(t, e, optedIn)
	awaitEvent(t, e, "HandedBack", "drops 1 address")
	watcher.Take(t)
}

//go:build live

package live

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/manifest"
)

// Flux, and Argo CD's server-side diff, find drift this way: they apply each object as a dry run and compare.
func TestApplyingAgainChangesNothing(t *testing.T) {
	installUsher(t, nil)
	release, err := manifest.Parse("the release", strings.NewReader(helm(t, "get", "manifest", "usher")))
	noError(t, err)
	for _, rendered := range release {
		applied := &rendered.Unstructured
		stored := applied.DeepCopy()
		noError(t, kube.Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
		noError(t, kube.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(applied), client.FieldOwner("gitops"), client.DryRunAll))
		for _, object := range []*unstructured.Unstructured{stored, applied} {
			object.SetManagedFields(nil)
			object.SetResourceVersion("")
			delete(object.Object, "status")
		}
		if diff := cmp.Diff(stored.Object, applied.Object); diff != "" {
			t.Errorf("%s %s (-stored +applied):\n%s", stored.GetKind(), stored.GetName(), diff)
		}
	}
}

package stored_test

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/stored"
)

func TestATrimmedObjectIsNotWrittenBack(t *testing.T) {
	// This client knows no kind, so it fails with another error and sends nothing.
	unguarded, err := client.New(&rest.Config{}, client.Options{Mapper: meta.NewDefaultRESTMapper(nil)})
	if err != nil {
		t.Fatal(err)
	}
	guarded := stored.WholeOnly(unguarded)
	pod := &corev1.Pod{ObjectMeta: stored.TrimmedMeta(&metav1.ObjectMeta{Name: "driver"})}
	if err := guarded.Update(t.Context(), pod.DeepCopy()); !errors.Is(err, stored.ErrNotWhole) {
		t.Errorf("an update gave %v", err)
	}
	if err := guarded.Status().Update(t.Context(), pod.DeepCopy()); !errors.Is(err, stored.ErrNotWhole) {
		t.Errorf("an update of the status gave %v", err)
	}
}

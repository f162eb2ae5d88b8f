//go:build live

package live

import (
	"context"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/kube/shape"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var noisePath = flag.String("noise", "testdata/noise.yaml", "The file or folder of manifests that the noisy tenant sends")

func TestANoisyTenantHarmsNoOther(t *testing.T) {
	noisy, quiet := newNamespace(t, "noisy"), newNamespace(t, "quiet")
	objects, err := manifest.Read([]string{*noisePath}, nil)
	noError(t, err)
	// The manifests' images are on no registry of ours, so none may be asked.
	confined := values{"placement.allowedRegistries": []string{registryHost}}
	installUsher(t, confined)
	installUsher(t, values{"placement.allowedRegistries": []string{registryHost}, "spark.mode": "audit", "experiments.mode": "audit"})
	for i, object := range objects {
		object.SetNamespace(noisy)
		if stored := object.DeepCopy(); object.GetKind() != "Pod" {
			stored.SetName(fmt.Sprint("stored-", i))
			t.Logf("in audit mode, %s: %v", object, kube.Create(t.Context(), stored))
		}
	}
	installUsher(t, confined)

	var noise sync.WaitGroup
	defer noise.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	noise.Go(func() {
		rounds := 0
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			for _, object := range objects {
				sendNoise(ctx, t, object.DeepCopy())
			}
			rounds++
		}, 50*time.Millisecond)
		t.Logf("the noisy tenant sent its %d manifests %d times", len(objects), rounds)
	})
	underLoad(t, quiet, func() {
		for i := range 3 {
			exp := scriptExperiment(t, quiet, fmt.Sprint("quiet-", i), "echo loss=$N", "1", "2")
			noError(t, kube.Create(t.Context(), exp))
			if awaitExperimentEnd(t, exp, timeout, katib.ExperimentMaxTrialsReachedReason); exp.Status.TrialsSucceeded != 2 {
				t.Errorf("got %+v, want two trials that succeeded", exp.Status)
			}
		}
	})
	for _, pod := range usherPods(t) {
		if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts > 0 {
			t.Errorf("%s restarted %d times", pod.Name, restarts)
		}
	}
}

// sendNoise sends an object straight to each route of its kind, and then to the API server. If that stores it, it is broken and deleted.
func sendNoise(ctx context.Context, t *testing.T, object *unstructured.Unstructured) {
	resource := strings.ToLower(object.GetKind()) + "s"
	routes := []string{"mutate/" + resource, "validate/" + resource}
	if resource == "pods" {
		routes = []string{"mutate/pods", "mutate/spark-pods", "mutate/trial-pods"}
	}
	review, err := json.Marshal(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": map[string]any{
		"operation": "CREATE", "namespace": object.GetNamespace(), "kind": metav1.GroupVersionKind(object.GroupVersionKind()), "object": object.Object,
	}})
	for _, route := range routes {
		if err == nil {
			err = clientset.CoreV1().RESTClient().Post().Namespace(usherNamespace).Resource("services").Name("https:usher:443").SubResource("proxy").
				Suffix(route).SetHeader("Content-Type", "application/json").Body(review).Do(ctx).Error()
		}
	}
	if err != nil && ctx.Err() == nil {
		t.Errorf("%s got no answer: %v", object.GetName(), err)
	}
	// The API server parses a pod's quantities itself, with no limit, before it calls any webhook.
	if resource == "pods" && len(shape.CheckQuantitiesIn(object.Object, reflect.TypeFor[corev1.Pod](), nil)) > 0 || kube.Create(ctx, object) != nil {
		return
	}
	// It does not matter whether these are rejected.
	if resource == "experiments" {
		_ = kube.Patch(ctx, object, client.RawPatch(types.MergePatchType,
			[]byte(`{"spec": {"metricsCollectorSpec": {"collector": {"customCollector": {"securityContext": {"runAsUser": 9223372036854775808}}}}}}`)))
		_ = kube.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"status": {"startTime": "2027-01-01t00:00:00z"}}`)))
	}
	_ = kube.Delete(ctx, object, client.GracePeriodSeconds(0))
}

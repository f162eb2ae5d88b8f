//go:build live

package live

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testregistry"
)

// placementPool is the label and the taint that keep this test's pods and nodes to each other.
const placementPool = "test.usher.dev/pool"

func TestPlacementWithTheRealScheduler(t *testing.T) {
	namespace := newNamespace(t, "placement")
	for _, arch := range []string{"amd64", "arm64"} {
		createPlacementNode(t, namespace, arch)
	}
	// Each weight is followed in turn, so the test cannot pass by chance or by the scheduler's own preference.
	for _, preferred := range []string{"arm64", "amd64"} {
		weights := map[string]int{"amd64": 10, "arm64": 10}
		weights[preferred] = 100
		// With no budget, a cold image always gates its pod, and a cached one never does.
		installUsher(t, values{"placement.weight": weights, "placement.lookupBudget": "0s"})

		for i, test := range []struct {
			images []string
			want   string
		}{
			{[]string{"amd64"}, "amd64"},
			{[]string{"arm64"}, "arm64"},
			{[]string{"amd64,arm64"}, preferred},
			{[]string{"amd64,arm64", "amd64,s390x"}, "amd64"},
			{[]string{"amd64,arm64", "arm64,s390x"}, "arm64"},
		} {
			template := placementPod(t, namespace, fmt.Sprint(preferred, i), test.images)
			var gated, inline []*corev1.Pod
			for len(inline) < 3 {
				pod := template.DeepCopy()
				noError(t, kube.Create(t.Context(), pod))
				if archfilter.IsGated(pod) {
					gated = append(gated, pod)
				} else {
					inline = append(inline, pod)
				}
				if got := awaitPlacement(t, pod); got != test.want || archfilter.RecordOf(pod).Outcome != archfilter.Placed {
					t.Fatalf("with images for %q, preferring %s, pod %s is on %s, want %s: %v", test.images, preferred, pod.Name, got, test.want, pod.Annotations)
				}
			}
			if len(gated) == 0 {
				t.Errorf("no pod with images for %q was gated", test.images)
			}
		}
	}
}

// createPlacementNode adds a Node with no kubelet, to which the scheduler binds pods all the same.
func createPlacementNode(t *testing.T, pool, arch string) {
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("500"), corev1.ResourceCPU: resource.MustParse("1000"), corev1.ResourceMemory: resource.MustParse("1Ti")}
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: pool + "-" + arch, Labels: map[string]string{placementPool: pool, corev1.LabelArchStable: arch}},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: placementPool, Effect: corev1.TaintEffectNoSchedule}}},
		Status:     corev1.NodeStatus{Capacity: room, Allocatable: room},
	}
	noError(t, kube.Create(t.Context(), node))
	t.Cleanup(func() {
		ctx := context.Background()
		// No kubelet will ever confirm that the pods have stopped.
		noError(t, errors.Join(kube.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(pool), client.GracePeriodSeconds(0)), kube.Delete(ctx, node)))
	})
}

// placementPod pushes a new image for each list of architectures, and returns a pod of them all.
func placementPod(t *testing.T, pool, tag string, images []string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: pool, GenerateName: tag + "-"},
		Spec: corev1.PodSpec{
			NodeSelector: map[string]string{placementPool: pool},
			// The nodes are also tainted as not ready.
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		},
	}
	for i, architectures := range images {
		index := testregistry.Index(strings.Split("linux/"+strings.ReplaceAll(architectures, ",", ",linux/"), ",")...)
		ref, err := name.NewTag(fmt.Sprintf("%s/%s:%s-%d", registryHost, pool, tag, i), name.Insecure)
		noError(t, err)
		noError(t, remote.WriteIndex(ref, index, remote.WithContext(t.Context())))
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: fmt.Sprint("c", i), Image: ref.String()})
	}
	return pod
}

// awaitPlacement refreshes the pod until it is bound, and returns its node's architecture.
func awaitPlacement(t *testing.T, pod *corev1.Pod) string {
	t.Helper()
	eventually(t, "the pod is bound", func(ctx context.Context) error {
		if err := kube.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil || pod.Spec.NodeName != "" {
			return err
		}
		return fmt.Errorf("%v", pod.Status.Conditions)
	})
	return strings.TrimPrefix(pod.Spec.NodeName, pod.Namespace+"-")
}

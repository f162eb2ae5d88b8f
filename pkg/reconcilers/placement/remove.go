package placement

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/placement/archfilter"
)

const listPageSize = 200

// LiftGates removes placement's gate from every pod in the namespaces, or in all namespaces if the list is empty, without placing
// the pods. Use it when no replica is left. An error for one pod does not stop the others.
func LiftGates(ctx context.Context, c client.Client, namespaces []string) (removed int, err error) {
	for _, namespace := range kube.OrAllNamespaces(namespaces) {
		gated, listErr := listGated(ctx, c, namespace)
		err = errors.Join(err, listErr)
		for _, pod := range gated {
			if removeErr := removeGate(ctx, c, pod); removeErr == nil {
				removed++
			} else if client.IgnoreNotFound(removeErr) != nil {
				err = errors.Join(err, fmt.Errorf("removing the gate of pod %s/%s: %w", pod.Namespace, pod.Name, removeErr))
			}
		}
	}
	return removed, err
}

// listGated looks at every unscheduled pod, to find those that have lost the label too.
func listGated(ctx context.Context, c client.Client, namespace string) (gated []*corev1.Pod, err error) {
	for next := ""; ; {
		var page corev1.PodList
		err := c.List(ctx, &page, client.InNamespace(namespace), client.MatchingFields{"spec.nodeName": ""}, client.Limit(listPageSize), client.Continue(next))
		if err != nil {
			return gated, fmt.Errorf("listing gated pods: %w", err)
		}
		for i := range page.Items {
			if archfilter.IsGated(&page.Items[i]) {
				gated = append(gated, named(&page.Items[i]))
			}
		}
		if next = page.Continue; next == "" {
			return gated, nil
		}
	}
}

// removeGate removes the gate and its label, and leaves the rest of the spec alone. If the pod has a resourceVersion, it must be
// current.
func removeGate(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	record := archfilter.Record{Outcome: archfilter.Released}
	metadata := map[string]any{
		"labels":      map[string]any{archfilter.GatedLabel: nil},
		"annotations": map[string]any{archfilter.Annotation: record.String()},
	}
	if pod.ResourceVersion != "" {
		metadata["resourceVersion"] = pod.ResourceVersion
	}
	spec := map[string]any{"schedulingGates": []any{map[string]any{"$patch": "delete", "name": archfilter.Gate}}}
	encoded, err := json.Marshal(map[string]any{"metadata": metadata, "spec": spec})
	if err != nil {
		return err
	}
	return c.Patch(ctx, named(pod), client.RawPatch(types.StrategicMergePatchType, encoded))
}

// named returns a pod with only a name, for a client to decode its answer into.
func named(pod *corev1.Pod) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
}

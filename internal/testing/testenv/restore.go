package testenv

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Restore creates, in a namespace, the objects of a recording that has one on each line, with their status and owners.
func (c *Cluster) Restore(tb testing.TB, file, namespace string) {
	tb.Helper()
	text, err := os.ReadFile(file)
	Must(tb, err)
	uids := map[types.UID]types.UID{}
	for waiting := slices.Collect(bytes.Lines(text)); len(waiting) > 0; {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(line []byte) bool {
			object := &unstructured.Unstructured{}
			Must(tb, object.UnmarshalJSON(line))
			// The namespace is also in specs.
			line = bytes.ReplaceAll(line, []byte(strconv.Quote(object.GetNamespace())), []byte(strconv.Quote(namespace)))
			Must(tb, object.UnmarshalJSON(line))
			owners := object.GetOwnerReferences()
			for i := range owners {
				if owners[i].UID = uids[owners[i].UID]; owners[i].UID == "" {
					return false
				}
			}
			recorded, status := object.GetUID(), object.Object["status"]
			object.SetOwnerReferences(owners)
			object.SetResourceVersion("")
			object.SetUID("")
			if object.GetKind() == "Job" {
				Must(tb, unstructured.SetNestedField(object.Object, true, "spec", "manualSelector"))
			} else if ip, _, _ := unstructured.NestedString(object.Object, "spec", "clusterIP"); ip != corev1.ClusterIPNone {
				unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
				unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
			}
			Must(tb, c.Client.Create(tb.Context(), object))
			uids[recorded], object.Object["status"] = object.GetUID(), status
			Must(tb, c.Client.Status().Update(tb.Context(), object))
			return true
		})
		if len(waiting) == before {
			tb.Fatalf("%s lacks the owner of %s", file, waiting[0])
		}
	}
}

package trialspec

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func typeOfKind(kind schema.GroupKind) shape.Type {
	switch kind {
	case JobKind:
		return shape.For[batchv1.Job]()
	case SparkKind:
		return shape.For[v1beta2.SparkApplication]()
	case schema.GroupKind{Kind: "Pod"}:
		return shape.For[corev1.Pod]()
	}
	return shape.Type{}
}

// integerFields are the integers of Kubeflow's training kinds, whose Go types we do not import.
var integerFields = sets.New("replicas", "minReplicas", "maxReplicas", "maxRestarts", "numNodes", "nProcPerNode",
	"slotsPerWorker", "minAvailable", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished")

// memberType is Type.Member for a job. It also knows the pod templates and integers of the kinds that have no Go type here.
func memberType(parent shape.Type, key string, value any) (shape.Type, bool) {
	member, known := parent.Member(key)
	switch {
	// Spark's types keep a pod template as raw JSON.
	case key == "template" && (parent.Go == nil && isPod(value) || member == shape.For[runtime.RawExtension]()):
		return shape.For[corev1.PodTemplateSpec](), true
	case parent.Go == nil && integerFields.Has(key):
		return shape.For[int64](), true
	}
	return member, known
}

// isPod reports whether node is a pod or a pod template.
func isPod(node any) bool {
	object, _ := node.(map[string]any)
	containers, _, _ := unstructured.NestedFieldNoCopy(object, "spec", "containers")
	_, ok := containers.([]any)
	return ok
}

// Conform compares a filled job, which is at path, with the known types of its fields.
// It returns the first fields that the types lack, and the values of the wrong type, which it removes so that the rest decodes.
func Conform(job *unstructured.Unstructured, path *field.Path) (unknown, mistyped field.ErrorList) {
	return shape.Prune(job.Object, typeOfKind(job.GroupVersionKind().GroupKind()), path, memberType)
}

package placement_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/placement/podreview"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

const reviewUID = "705ab4f5-6393-41e8-b7cc-42010a800002"

// sampleReview returns the review of the sample pod, and a registry that has its images.
func sampleReview(tb testing.TB, namespace string) ([]byte, *testregistry.Registry) {
	registry := testregistry.Start(testregistry.Options{})
	tb.Cleanup(registry.Close)
	registry.PushIndex("shop/checkout:4.18.2", "linux/arm64")
	registry.PushIndex("mesh/proxy:1.31.0", "linux/amd64", "linux/arm64", "linux/s390x")

	manifest, err := os.ReadFile("testdata/pod.yaml")
	testenv.Must(tb, err)
	var pod corev1.Pod
	testenv.Must(tb, yaml.UnmarshalStrict(bytes.ReplaceAll(manifest, []byte("REGISTRY"), []byte(registry.Host())), &pod))
	pod.Namespace = namespace
	object, err := json.Marshal(&pod)
	testenv.Must(tb, err)
	if len(object) < 4000 {
		tb.Fatalf("the pod has %d bytes, want 4 KB", len(object))
	}
	resource := metav1.GroupVersionResource{Version: "v1", Resource: "pods"}
	review, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			UID: reviewUID, Kind: podreview.PodKind, RequestKind: &podreview.PodKind, Resource: resource, RequestResource: &resource,
			Namespace: namespace, Operation: admissionv1.Create, DryRun: new(false),
			UserInfo: authenticationv1.UserInfo{
				Username: "system:serviceaccount:kube-system:replicaset-controller",
				Groups:   []string{"system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"},
			},
			Object: runtime.RawExtension{Raw: object},
		},
	})
	testenv.Must(tb, err)
	return review, registry
}

// narrows reports whether an answer admits the pod with the affinity that its images call for.
func narrows(answer []byte) bool {
	var review admissionv1.AdmissionReview
	return json.Unmarshal(answer, &review) == nil && review.Response != nil && review.Response.Allowed &&
		bytes.Contains(review.Response.Patch, []byte(`"values":["arm64"]`))
}

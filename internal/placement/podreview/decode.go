// Package podreview reads and writes the AdmissionReviews of pod placement. Every pod in the cluster waits for it, so it reads a
// review only once and keeps only the fields that placement needs.
package podreview

import (
	"errors"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	reviewAPIVersion = "admission.k8s.io/v1"
	reviewKind       = "AdmissionReview"
)

// PodKind is the kind that placement reviews.
var PodKind = metav1.GroupVersionKind{Version: "v1", Kind: "Pod"}

// Request is the part of a review's request that placement needs. It shares no memory with the body.
type Request struct {
	UID       types.UID
	Kind      metav1.GroupVersionKind
	Operation admissionv1.Operation
	Namespace string
	Name      string
	DryRun    bool

	// Pod has the fields that archfilter.Trim keeps. It is nil if the request has no object.
	Pod *corev1.Pod
	// HasMetadata is false for a pod whose JSON has no metadata field.
	HasMetadata bool
	// AnnotationBytes is at least the size that the API server counts against its limit on annotations.
	AnnotationBytes int
}

// Storage has room for a typical pod. Reusing it halves the garbage of a review.
type Storage struct {
	pod                        corev1.Pod
	containers, initContainers [3]corev1.Container
	tolerations                [4]corev1.Toleration
	owners                     [1]metav1.OwnerReference
}

func (s *Storage) emptyPod() *corev1.Pod {
	s.pod = corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{OwnerReferences: s.owners[:0]},
		Spec:       corev1.PodSpec{Containers: s.containers[:0], InitContainers: s.initContainers[:0], Tolerations: s.tolerations[:0]},
	}
	return &s.pod
}

// Decode reads a review whose object, if it has one, is shaped like a pod.
// The pod is valid until the storage is used again.
func Decode(body []byte, storage *Storage) (*Request, error) {
	d := decoder{data: body, storage: storage}
	var request *Request
	var apiVersion, kind string
	err := d.object(func(key []byte) error {
		switch string(key) {
		case "apiVersion":
			return text(&d, &apiVersion)
		case "kind":
			return text(&d, &kind)
		case "request":
			return optional(&d, &request, d.request)
		}
		return d.skip()
	})
	switch _, end := peek(body, d.at); {
	case err != nil:
		return nil, err
	case end != len(body):
		return nil, errors.New("there is more after the review")
	case apiVersion != reviewAPIVersion || kind != reviewKind || request == nil:
		return nil, errors.New("it is not an AdmissionReview with a request")
	}
	return request, nil
}

// DecodePod reads a pod, or a pod template, that comes with no review. It sets only the fields of
// the Request that describe the pod.
func DecodePod(object []byte) (*Request, error) {
	d := decoder{data: object}
	request := &Request{Pod: &corev1.Pod{}}
	return request, d.pod(request)
}

func (d *decoder) request(r *Request) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "uid":
			return text(d, &r.UID)
		case "kind":
			return d.kind(&r.Kind)
		case "operation":
			return text(d, &r.Operation)
		case "namespace":
			return text(d, &r.Namespace)
		case "name":
			return text(d, &r.Name)
		case "dryRun":
			return d.boolean(&r.DryRun)
		case "object":
			if !d.isNull() {
				r.Pod = d.storage.emptyPod()
			}
			return d.pod(r)
		}
		return d.skip()
	})
}

func (d *decoder) kind(kind *metav1.GroupVersionKind) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "group":
			return text(d, &kind.Group)
		case "version":
			return text(d, &kind.Version)
		case "kind":
			return text(d, &kind.Kind)
		}
		return d.skip()
	})
}

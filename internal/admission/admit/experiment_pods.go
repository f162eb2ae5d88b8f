package admit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/decode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// entrypointTimeout leaves time to answer within the 3 seconds that the chart gives the pods of a JobSet.
const entrypointTimeout = 2500 * time.Millisecond

// mutateTrialPod gives a trial's pod what could not be set in its job's template.
func (e Experiments) mutateTrialPod(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
	if request.Operation != admissionv1.Create {
		return review.Result{}, nil
	}
	metadata := gjson.GetBytes(request.Object.Raw, "metadata")
	if !metadata.IsObject() {
		return review.Result{Denial: field.ErrorList{field.Required(field.NewPath("metadata"), "send a Pod")}}, nil
	}
	trial, err := e.trialOf(ctx, request.Namespace, []byte(metadata.Raw))
	if trial == nil {
		return review.Result{}, err
	}
	pod := &corev1.Pod{}
	if errs := decode.JSON(request.Object.Raw, pod, nil); len(errs) > 0 {
		return review.Result{Denial: errs}, nil
	}
	pod.Namespace = request.Namespace
	patch, err := trialspec.PodPatch(trial, &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}, trialspec.PodOptions{
		CollectorImage: e.CollectorImage,
		Entrypoint: func(image string) ([]string, error) {
			if e.Entrypoint == nil {
				return nil, errors.New("this server looks up no images")
			}
			ctx, cancel := context.WithTimeout(ctx, entrypointTimeout)
			defer cancel()
			return e.Entrypoint(ctx, pod, image)
		},
	})
	if err != nil {
		return review.Result{Denial: field.ErrorList{field.Forbidden(field.NewPath("spec", "containers"), err.Error())}}, nil
	}
	return review.Result{Patch: patch}, nil
}

// trialOf returns the Trial of a pod, or nil. It decodes only the metadata, so that our size limits never deny an unrelated pod.
func (e Experiments) trialOf(ctx context.Context, namespace string, metadata []byte) (*katib.Trial, error) {
	var pod metav1.ObjectMeta
	if len(decode.JSON(metadata, &pod, nil)) > 0 {
		return nil, nil
	}
	if name := pod.Labels[katib.LabelTrialName]; name != "" {
		return e.owningTrial(ctx, namespace, name, &pod)
	}
	// Most JobSets do not belong to a trial, so an error here must not deny their pods.
	if name := pod.Labels[trialspec.LabelJobSetName]; name != "" {
		trial, _ := e.owningTrial(ctx, namespace, name, &pod)
		if trial != nil && trialspec.IsKind(trial, trialspec.TrainJobKind) {
			return trial, nil
		}
	}
	return nil, nil
}

// owningTrial returns the named Trial if the pod's owner references lead to it. A patch reveals parts of the Trial. Anyone can
// send a review with the Trial's name, but they would not know the UID of its job.
func (e Experiments) owningTrial(ctx context.Context, namespace, name string, pod metav1.Object) (*katib.Trial, error) {
	trial := &katib.Trial{}
	if err := e.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, trial); err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("reading the pod's Trial: %w", err))
	}
	owner, err := kube.FindOwner(ctx, e.Client, namespace, pod, func(ref *metav1.OwnerReference) bool { return ref.UID == trial.UID })
	if owner == nil {
		return nil, err
	}
	return trial, nil
}

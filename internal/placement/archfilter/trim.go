package archfilter

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The keys that placement reads in a pod's maps. Do not change them.
var (
	LabelKeys      = []string{OptOutLabel, GatedLabel, ConflictLabel}
	AnnotationKeys = []string{Annotation, corev1.MirrorPodAnnotationKey, sccAnnotation, sccSubjectAnnotation}
	SelectorKeys   = []string{corev1.LabelOSStable, corev1.LabelArchStable, LabelArchBeta}
)

// Trim returns a pod with only the fields that placement reads. It shares memory with the original.
// Caches keep pods in this form, and the webhook decodes no more than this.
func Trim(pod *corev1.Pod) *corev1.Pod {
	spec := &pod.Spec
	trimmed := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   pod.Namespace,
			Labels:      pick(pod.Labels, LabelKeys...),
			Annotations: pick(pod.Annotations, AnnotationKeys...),
		},
		Spec: corev1.PodSpec{
			InitContainers:   trimContainers(spec.InitContainers),
			Containers:       trimContainers(spec.Containers),
			ImagePullSecrets: spec.ImagePullSecrets,
			OS:               spec.OS,
			NodeName:         spec.NodeName,
			NodeSelector:     pick(spec.NodeSelector, SelectorKeys...),
			SchedulingGates:  spec.SchedulingGates,
		},
	}
	for _, owner := range pod.OwnerReferences {
		trimmed.OwnerReferences = append(trimmed.OwnerReferences, metav1.OwnerReference{Kind: owner.Kind})
	}
	for _, t := range spec.Tolerations {
		trimmed.Spec.Tolerations = append(trimmed.Spec.Tolerations, corev1.Toleration{Key: t.Key, Value: t.Value, Effect: t.Effect})
	}
	if spec.Affinity != nil {
		trimmed.Spec.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	return trimmed
}

func trimContainers(containers []corev1.Container) []corev1.Container {
	var trimmed []corev1.Container
	for i := range containers {
		trimmed = append(trimmed, corev1.Container{Image: containers[i].Image, ImagePullPolicy: containers[i].ImagePullPolicy})
	}
	return trimmed
}

// pick keeps the given keys. Only a nil map comes back nil, as a patch must know whether the map exists.
func pick(members map[string]string, keys ...string) map[string]string {
	if members == nil {
		return nil
	}
	picked := map[string]string{}
	for _, key := range keys {
		if value, ok := members[key]; ok {
			picked[key] = value
		}
	}
	return picked
}

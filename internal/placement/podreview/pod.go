package podreview

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/placement/archfilter"
)

func (d *decoder) pod(r *Request) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "metadata":
			r.HasMetadata = !d.isNull()
			return d.metadata(&r.Pod.ObjectMeta, &r.AnnotationBytes)
		case "spec":
			return d.spec(&r.Pod.Spec)
		}
		return d.skip()
	})
}

func (d *decoder) metadata(meta *metav1.ObjectMeta, annotationBytes *int) error {
	return d.object(func(key []byte) (err error) {
		switch string(key) {
		case "namespace":
			return text(d, &meta.Namespace)
		case "labels":
			_, err = d.pick(&meta.Labels, archfilter.LabelKeys...)
			return err
		case "annotations":
			*annotationBytes, err = d.pick(&meta.Annotations, archfilter.AnnotationKeys...)
			return err
		case "ownerReferences":
			return list(d, &meta.OwnerReferences, func(owner *metav1.OwnerReference) error { return member(d, "kind", &owner.Kind) })
		}
		return d.skip()
	})
}

func (d *decoder) spec(spec *corev1.PodSpec) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "containers":
			return list(d, &spec.Containers, d.container)
		case "initContainers":
			return list(d, &spec.InitContainers, d.container)
		case "imagePullSecrets":
			return list(d, &spec.ImagePullSecrets, func(secret *corev1.LocalObjectReference) error { return member(d, "name", &secret.Name) })
		case "schedulingGates":
			return list(d, &spec.SchedulingGates, func(gate *corev1.PodSchedulingGate) error { return member(d, "name", &gate.Name) })
		case "tolerations":
			return list(d, &spec.Tolerations, d.toleration)
		case "os":
			return optional(d, &spec.OS, func(os *corev1.PodOS) error { return member(d, "name", &os.Name) })
		case "affinity":
			return optional(d, &spec.Affinity, d.affinity)
		case "nodeName":
			return text(d, &spec.NodeName)
		case "nodeSelector":
			_, err := d.pick(&spec.NodeSelector, archfilter.SelectorKeys...)
			return err
		}
		return d.skip()
	})
}

func (d *decoder) container(container *corev1.Container) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "image":
			return text(d, &container.Image)
		case "imagePullPolicy":
			return text(d, &container.ImagePullPolicy)
		}
		return d.skip()
	})
}

func (d *decoder) toleration(toleration *corev1.Toleration) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "key":
			return text(d, &toleration.Key)
		case "value":
			return text(d, &toleration.Value)
		case "effect":
			return text(d, &toleration.Effect)
		}
		return d.skip()
	})
}

package validate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/trialspec"
)

// trialPod checks a trial's pod template for the common reasons why the API server or the kubelet would refuse it.
func (c *katibCheck) trialPod(pod *corev1.PodTemplateSpec, path *field.Path) {
	c.metadata(pod.Labels, pod.Annotations, path.Child("metadata"))
	path = path.Child("spec")
	c.podParts(&pod.Spec, path)
	volumes := sets.New[string]()
	for i, volume := range pod.Spec.Volumes {
		c.notReserved(volume.Name, trialspec.CollectorVolume, path.Child("volumes").Index(i).Child("name"))
		volumes.Insert(volume.Name)
	}
	if len(pod.Spec.Containers) == 0 {
		c.deny(field.Required(path.Child("containers"), "give the container that runs the trial"))
	}
	names := sets.New[string]()
	check := func(containers []corev1.Container, path *field.Path) {
		for i, container := range containers {
			if len(c.errs) >= enoughErrors {
				return
			}
			at := path.Index(i)
			c.wholeContainer(&container, at)
			c.once(names, container.Name, at.Child("name"))
			c.notReserved(container.Name, trialspec.CollectorContainer, at.Child("name"))
			for j, mount := range container.VolumeMounts {
				if !volumes.Has(mount.Name) {
					c.deny(field.Invalid(at.Child("volumeMounts").Index(j).Child("name"), mount.Name, "must be the name of one of the pod's volumes"))
				}
			}
		}
	}
	check(pod.Spec.InitContainers, path.Child("initContainers"))
	check(pod.Spec.Containers, path.Child("containers"))
}

func (c *katibCheck) notReserved(name, reserved string, path *field.Path) {
	if c.Full && name == reserved {
		c.deny(field.Invalid(path, name, "is kept for the metrics collector: rename it"))
	}
}

// metadata gives each label a path of its own, as a placeholder may fill it.
func (c *katibCheck) metadata(labels, annotations map[string]string, path *field.Path) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		c.labels(map[string]string{key: labels[key]}, path.Child("labels").Key(key))
	}
	c.annotations(annotations, path.Child("annotations"))
}

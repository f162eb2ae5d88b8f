package validate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/fielderrors"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// trialPod checks a trial's pod template for the common reasons why the API server or the kubelet would refuse it.
func (v *katibValidator) trialPod(pod *corev1.PodTemplateSpec, path *field.Path) {
	v.metadata(pod.Labels, pod.Annotations, path.Child("metadata"))
	path = path.Child("spec")
	v.podParts(&pod.Spec, path)
	volumes := sets.New[string]()
	for i, volume := range pod.Spec.Volumes {
		v.notReserved(volume.Name, trialspec.CollectorVolume, path.Child("volumes").Index(i).Child("name"))
		volumes.Insert(volume.Name)
	}
	if len(pod.Spec.Containers) == 0 {
		v.Deny(field.Required(path.Child("containers"), "give the container that runs the trial"))
	}
	names := sets.New[string]()
	check := func(containers []corev1.Container, path *field.Path) {
		for i, container := range containers {
			if len(v.Errors) >= fielderrors.Max {
				return
			}
			at := path.Index(i)
			v.container(&container, at)
			v.unique(names, container.Name, at.Child("name"))
			v.notReserved(container.Name, trialspec.CollectorContainer, at.Child("name"))
			for j, mount := range container.VolumeMounts {
				if !volumes.Has(mount.Name) {
					v.Deny(field.Invalid(at.Child("volumeMounts").Index(j).Child("name"), mount.Name, "must be the name of one of the pod's volumes"))
				}
			}
		}
	}
	check(pod.Spec.InitContainers, path.Child("initContainers"))
	check(pod.Spec.Containers, path.Child("containers"))
}

func (v *katibValidator) notReserved(name, reserved string, path *field.Path) {
	if v.Full && name == reserved {
		v.Deny(field.Invalid(path, name, "is reserved for the metrics collector: rename it"))
	}
}

// metadata gives each label a path of its own, as a placeholder may fill it.
func (v *katibValidator) metadata(labels, annotations map[string]string, path *field.Path) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		v.labels(map[string]string{key: labels[key]}, path.Child("labels").Key(key))
	}
	v.annotations(annotations, path.Child("annotations"))
}

// additions checks the primary containers of a job for what Usher will add to their pods. checkpointDir is empty but under pbt.
func (v *katibValidator) additions(spec *katib.ExperimentSpec, job *unstructured.Unstructured, template *trialspec.Template, checkpointDir string) {
	sidecar := collector.SidecarOf(spec.MetricsCollectorSpec)
	custom, _ := collector.CustomOf(spec.MetricsCollectorSpec)
	if !v.Full || (sidecar == nil && custom == nil && checkpointDir == "") {
		return
	}
	for _, found := range trialspec.PodTemplates(job, template.Path) {
		pod, ok := decodeTrialPart[corev1.PodTemplateSpec](found.Object)
		if !ok {
			continue
		}
		for i, container := range pod.Spec.Containers {
			at := found.Path.Child("spec", "containers").Index(i)
			if custom != nil {
				v.notReserved(container.Name, custom.Name, at.Child("name"))
			}
			if container.Name != spec.TrialTemplate.PrimaryContainerName {
				continue
			}
			if checkpointDir != "" && trialspec.MountAt(&container, checkpointDir) != nil {
				v.Deny(field.Forbidden(at.Child("volumeMounts"), "has a mount at suggestion_trial_dir, where pbt mounts the trial's checkpoint: remove it"))
			}
			if sidecar != nil && ptr.Deref(spec.ParallelTrialCount, 1) > 1 {
				v.sharedFile(trialspec.SharedMount(&pod.Spec, &container, sidecar), job.GetName(), at)
			}
		}
	}
}

// sharedFile warns if trials that run at once may write their metrics to one place, where nothing tells whose a report is.
func (v *katibValidator) sharedFile(mount *corev1.VolumeMount, trial string, container *field.Path) {
	if mount != nil && mount.SubPathExpr == "" && !strings.Contains(mount.SubPath, trial) {
		v.Warn(container.Child("volumeMounts"),
			"trials that run at once may share the metrics file on this volume, and count each other's reports: give the mount subPathExpr: $(%s)", katib.EnvTrialName)
	}
}

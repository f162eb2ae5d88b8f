// Package archfilter turns the architectures of a pod's images into a placement, and a placement
// into a JSON patch. It is pure: it reads no registry and no cluster.
package archfilter

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The names that placement reads and writes on objects.
const (
	// OptOutLabel, with the value OptOutValue, turns placement off for a pod or a namespace.
	OptOutLabel = "usher.dev/placement"
	OptOutValue = "off"
	// Gate is the scheduling gate of a pod whose lookups did not finish during admission.
	Gate = "usher.dev/placement"
	// GatedLabel, with the value GatedValue, marks a pod that has Gate, as gates cannot be selected.
	GatedLabel = "usher.dev/placement-gated"
	GatedValue = "true"
	// ConflictLabel, with the value ConflictValue, marks a pod whose outcome is Conflict, for the controller that writes its Event.
	ConflictLabel = "usher.dev/placement-conflict"
	ConflictValue = "true"
	// Annotation holds the Record of what was decided.
	Annotation = "usher.dev/placement-decision"
	// WeightAnnotation, on a namespace, replaces the policy's weights for its pods.
	WeightAnnotation = "usher.dev/weight"

	// OpenShift records the security context constraint that admitted a pod, and whose permission to use it was checked.
	sccAnnotation        = "openshift.io/scc"
	sccSubjectAnnotation = "security.openshift.io/validated-scc-subject-type"
)

// ImageArch is what is known of one image, for one operating system.
type ImageArch struct {
	Image string
	// Architectures is sorted, and shared with the cache: do not change it.
	// It is empty for a known image that has no build for the operating system.
	Architectures []string
	// Unknown is the class of the failure if the image could not be looked up. It is safe to show to anyone.
	Unknown string
	// Pending marks an Unknown image whose lookup is still going on.
	Pending bool
	// Transient marks an image whose result may change on a retry: an Unknown one whose registry is failing, or a known one whose
	// old answer is being checked.
	Transient bool
	// Arm32 marks an image that has arm64 only because ArchitectureSet.Widen counted its 32-bit build.
	Arm32 bool
}

func (i *ImageArch) mayRunOn(arch string) bool {
	_, built := slices.BinarySearch(i.Architectures, arch)
	return built || i.Unknown != ""
}

// OS returns the operating system that the pod is meant for.
func OS(spec *corev1.PodSpec) string {
	if spec.OS != nil && spec.OS.Name != "" {
		return string(spec.OS.Name)
	}
	return cmp.Or(spec.NodeSelector[corev1.LabelOSStable], string(corev1.Linux))
}

// Exempt reports whether the pod opted out, or is one whose node is already chosen.
func Exempt(pod *corev1.Pod) bool {
	_, mirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return mirror || pod.Spec.NodeName != "" || pod.Labels[OptOutLabel] == OptOutValue ||
		slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "DaemonSet" })
}

// IsGated reports whether the pod has placement's scheduling gate.
func IsGated(pod *corev1.Pod) bool { return gateIndex(pod) >= 0 }

func gateIndex(pod *corev1.Pod) int {
	return slices.Index(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: Gate})
}

// MayLearnMore reports whether waiting or asking again could change the result for an image.
func MayLearnMore(images []ImageArch) bool {
	return slices.ContainsFunc(images, func(image ImageArch) bool { return image.Pending || image.Transient })
}

// Common returns the architectures that every known image has, and the images that are enough to narrow the choice that far,
// narrowest first. Both are empty if no image is known.
func Common(images []ImageArch) (architectures, narrowedBy []string) {
	known := slices.DeleteFunc(slices.Clone(images), func(image ImageArch) bool { return image.Unknown != "" })
	slices.SortStableFunc(known, func(a, b ImageArch) int { return len(a.Architectures) - len(b.Architectures) })
	for i, image := range known {
		before := len(architectures)
		if i == 0 {
			architectures = slices.Clone(image.Architectures)
		}
		architectures = slices.DeleteFunc(architectures, func(arch string) bool {
			return !slices.Contains(image.Architectures, arch)
		})
		if i == 0 || len(architectures) < before {
			narrowedBy = append(narrowedBy, image.Image)
		}
	}
	return architectures, narrowedBy
}

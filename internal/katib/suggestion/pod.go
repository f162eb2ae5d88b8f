package suggestion

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Port is where every suggestion service listens.
const Port = 6789

// Container is Katib's name for the service's container.
const Container = "suggestion"

// PodSpec returns the pod of a service. claim, unless it is "", is mounted where Katib's services keep their state.
func PodSpec(image string, memory resource.Quantity, claim string) corev1.PodSpec {
	container := corev1.Container{
		Name: Container, Image: image, Ports: []corev1.ContainerPort{{Name: Container, ContainerPort: Port}},
		ReadinessProbe:           &corev1.Probe{PeriodSeconds: 2, ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(Port)}}},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: memory},
			Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: memory},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	// Katib's services do not end on SIGTERM.
	spec := corev1.PodSpec{AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false), TerminationGracePeriodSeconds: new(int64(5))}
	if claim != "" {
		container.VolumeMounts = []corev1.VolumeMount{{Name: Container, MountPath: "/opt/katib/data"}}
		spec.Volumes = []corev1.Volume{{Name: Container, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
		}}}
	}
	spec.Containers = []corev1.Container{container}
	return spec
}

// NonRoot is for a namespace that forbids root, which Katib's images run as. They give their files to the group 0.
func NonRoot() *corev1.PodSecurityContext {
	return &corev1.PodSecurityContext{RunAsNonRoot: new(true), RunAsUser: new(int64(65532)), RunAsGroup: new(int64(0))}
}

package trialspec

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/usher/usher/internal/katib/collector"
)

// headStart is the seconds that a sidecar gets to find the end of a file on a shared volume.
const headStart = 2

// addSidecar adds a collector's sidecar, and shares a directory of the primary container with it.
// As a native sidecar it starts before the primary container, and never keeps a finished pod alive.
func (p *patch) addSidecar(at string, pod *corev1.PodSpec, primary *corev1.Container, spec *collector.Sidecar, image string) {
	mount := corev1.VolumeMount{Name: CollectorVolume, MountPath: spec.SharedDir}
	if own := mountAt(primary, spec.SharedDir); own != nil {
		mount = *own
	} else {
		p.append("/spec/volumes", len(pod.Volumes), corev1.Volume{Name: mount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
		p.append(at+"/volumeMounts", len(primary.VolumeMounts), mount)
	}
	sidecar := corev1.Container{
		Name:          CollectorContainer,
		Image:         image,
		Args:          spec.Args,
		RestartPolicy: new(corev1.ContainerRestartPolicyAlways),
		VolumeMounts: []corev1.VolumeMount{{
			Name: mount.Name, MountPath: collector.MountPath, SubPath: mount.SubPath, SubPathExpr: mount.SubPathExpr, ReadOnly: true,
		}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), corev1.ResourceMemory: resource.MustParse("128Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot:             new(true),
			RunAsUser:                collectorUser(pod, primary),
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}
	if SharedMount(pod, primary, spec) != nil {
		sidecar.Args = slices.Concat(spec.Args, spec.IfShared)
		// The primary container starts after this hook, and so after the sidecar has seen what was there before.
		sidecar.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: headStart}}}
		if grace := pod.TerminationGracePeriodSeconds; grace != nil && *grace <= headStart {
			// The API server refuses a hook that sleeps for longer.
			p.set("/spec/terminationGracePeriodSeconds", int64(headStart+1))
		}
	}
	if mount.SubPathExpr != "" {
		sidecar.Env, sidecar.EnvFrom = primary.Env, primary.EnvFrom
	}
	p.append("/spec/initContainers", len(pod.InitContainers), sidecar)
}

func mountAt(container *corev1.Container, dir string) *corev1.VolumeMount {
	if i := slices.IndexFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == dir }); i >= 0 {
		return &container.VolumeMounts[i]
	}
	return nil
}

// SharedMount returns the mount that holds a collector's directory if its volume outlives the pod, and otherwise nil.
func SharedMount(pod *corev1.PodSpec, primary *corev1.Container, spec *collector.Sidecar) *corev1.VolumeMount {
	mount := mountAt(primary, spec.SharedDir)
	if mount == nil || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && (v.EmptyDir != nil || v.Ephemeral != nil) }) {
		return nil
	}
	return mount
}

// collectorUser is the primary container's user, who can read what it writes, unless that is root.
// Where the pod names no user, neither do we: some clusters assign one.
func collectorUser(pod *corev1.PodSpec, primary *corev1.Container) *int64 {
	var user *int64
	if pod.SecurityContext != nil {
		user = pod.SecurityContext.RunAsUser
	}
	if primary.SecurityContext != nil {
		user = cmp.Or(primary.SecurityContext.RunAsUser, user)
	}
	if user != nil && *user == 0 {
		const nonRoot = 65532
		return new(int64(nonRoot))
	}
	return user
}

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
	mount := p.share(at, pod, primary, spec.SharedDir)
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

// addCustomCollector adds the user's own container as Katib does: it sees the primary container's processes, and must end by itself.
func (p *patch) addCustomCollector(at string, pod *corev1.PodSpec, primary *corev1.Container, custom corev1.Container, sharedDir string) {
	if sharedDir != "" && MountAt(&custom, sharedDir) == nil {
		custom.VolumeMounts = append(custom.VolumeMounts, p.share(at, pod, primary, sharedDir))
	}
	p.set("/spec/shareProcessNamespace", true)
	p.append("/spec/containers", len(pod.Containers), custom)
}

// share returns the primary container's mount at a directory, and first gives it an empty volume there if it has none.
func (p *patch) share(at string, pod *corev1.PodSpec, primary *corev1.Container, dir string) corev1.VolumeMount {
	if MountAt(primary, dir) == nil {
		p.mount(at, pod, primary, corev1.VolumeMount{Name: CollectorVolume, MountPath: dir}, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	return *MountAt(primary, dir)
}

// mount adds a volume for the primary container, to the patch and to the pod.
func (p *patch) mount(at string, pod *corev1.PodSpec, primary *corev1.Container, mount corev1.VolumeMount, source corev1.VolumeSource) {
	volume := corev1.Volume{Name: mount.Name, VolumeSource: source}
	p.append("/spec/volumes", len(pod.Volumes), volume)
	p.append(at+"/volumeMounts", len(primary.VolumeMounts), mount)
	pod.Volumes, primary.VolumeMounts = append(pod.Volumes, volume), append(primary.VolumeMounts, mount)
}

// MountAt returns a container's mount at a clean path, or nil.
func MountAt(container *corev1.Container, dir string) *corev1.VolumeMount {
	if i := slices.IndexFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == dir }); i >= 0 {
		return &container.VolumeMounts[i]
	}
	return nil
}

// SharedMount returns the mount that holds a collector's directory if its volume outlives the pod, and otherwise nil.
func SharedMount(pod *corev1.PodSpec, primary *corev1.Container, spec *collector.Sidecar) *corev1.VolumeMount {
	mount := MountAt(primary, spec.SharedDir)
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

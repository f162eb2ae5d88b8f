package trialspec

import (
	"path"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// CheckpointName is the name of the volume that holds the checkpoints of pbt, and of the init container that copies one.
const CheckpointName = "usher-checkpoint"

// ClaimName is the name that Katib gives to the volume claim of an experiment's algorithm.
func ClaimName(experiment, algorithm string) string { return experiment + "-" + algorithm }

// inherit copies the folder $2 to $3, both in $1. The copy appears whole or not at all, and only once: a retry goes on from
// its own checkpoint, and of several primary pods the first wins.
const inherit = `cd "$1" || exit
if [ ! -d "$3" ] && partial=` + "`mktemp -d .copy-XXXXXX`" + `; then
  cp -a "$2" "$partial/$3" && mv "$partial/$3" .
  rm -rf "$partial"
fi
[ -d "$3" ]`

// addCheckpoint mounts the trial's own folder of the experiment's volume at dir, and has it start as a copy of its parent's.
func (p *patch) addCheckpoint(at string, pod *corev1.PodSpec, primary *corev1.Container, trial *v1beta1.Trial, dir string) {
	const allTrials = "/var/run/usher-checkpoints"
	experiment := trial.Labels[v1beta1.LabelExperimentName]
	p.mount(at, pod, primary, corev1.VolumeMount{Name: CheckpointName, MountPath: dir, SubPath: path.Join(experiment, trial.Name)},
		corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: ClaimName(experiment, "pbt")}})
	parent := trial.Spec.Labels[v1beta1.LabelParent]
	if parent == "" {
		return
	}
	// Only the trial's own image is sure to run as the user who wrote the files, and who must go on writing them.
	copier := corev1.Container{
		Name: CheckpointName, Image: primary.Image, ImagePullPolicy: primary.ImagePullPolicy,
		Command:         []string{"sh", "-c", inherit, CheckpointName, allTrials, parent, trial.Name},
		VolumeMounts:    []corev1.VolumeMount{{Name: CheckpointName, MountPath: allTrials, SubPath: experiment}},
		Resources:       primary.Resources,
		SecurityContext: primary.SecurityContext,
	}
	p.append("/spec/initContainers", len(pod.InitContainers), copier)
	pod.InitContainers = append(pod.InitContainers, copier)
}

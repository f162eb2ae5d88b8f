package trialspec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// CollectorContainer is the sidecar of a collector. It has Katib's name, by which clients read its log.
	CollectorContainer = "metrics-logger-and-collector"
	// CollectorVolume is the volume that the sidecar shares with the primary container.
	CollectorVolume = "usher-metrics"
	// LabelTrialPod sends a pod to /mutate/trial-pods, for what could not be done in its job's template.
	LabelTrialPod = "usher.dev/trial-pod"

	// annotationPrepared names the Trial for which a pod has been patched, so that it is not patched twice.
	annotationPrepared = "usher.dev/prepared-for-trial"
)

// ErrNeedEntrypoint is returned by PodPatch for a container with no command whose image's entrypoint was not given.
var ErrNeedEntrypoint = errors.New("the primary container needs a shell and has no command")

var errNoCollectorImage = errors.New("the File and TensorFlowEvent collectors need Usher's own image: start the server with --collector-image")

// PodOptions are what PodPatch needs from outside the Trial.
type PodOptions struct {
	// CollectorImage is Usher's own image.
	CollectorImage string
	// Entrypoint returns an image's entrypoint. It may be nil.
	Entrypoint func(image string) ([]string, error)
}

// Labels that a JobSet gives its pods.
const (
	// LabelJobSetName is the only sure mark on the pods of a TrainJob. Its JobSet has its name, which is its Trial's.
	LabelJobSetName    = "jobset.sigs.k8s.io/jobset-name"
	labelReplicatedJob = "jobset.sigs.k8s.io/replicatedjob-name"
)

// IsKind reports whether the trial's job has that kind.
func IsKind(trial *v1beta1.Trial, kind schema.GroupKind) bool {
	return trial.Spec.RunSpec != nil && trial.Spec.RunSpec.GroupVersionKind().GroupKind() == kind
}

// MadeByKatib reports whether the trial is one that Usher took over.
func MadeByKatib(trial *v1beta1.Trial) bool { return trial.Spec.Labels[v1beta1.LabelTrialIndex] == "" }

// IsPrimaryPod reports whether a pod of the trial, with these labels, may report metrics.
func IsPrimaryPod(trial *v1beta1.Trial, podLabels map[string]string) bool {
	if isLauncher(trial, podLabels) {
		podLabels = labels.Merge(podLabels, labels.Set{labelReplicatedJob: "node"})
	}
	return labels.ValidatedSetSelector(trial.Spec.PrimaryPodLabels).Matches(labels.Set(podLabels))
}

// isLauncher reports whether a pod stands in for a TrainJob's "node". On an MPI runtime the launcher prints, and the nodes run sshd.
// The template only names its runtime, so no default can know.
func isLauncher(trial *v1beta1.Trial, podLabels map[string]string) bool {
	return podLabels[labelReplicatedJob] == "launcher" && trial.Spec.PrimaryPodLabels[labelReplicatedJob] == "node" && IsKind(trial, TrainJobKind)
}

// PrimaryPods returns those of a job's pods that report metrics.
func PrimaryPods(trial *v1beta1.Trial, pods []*corev1.Pod) []*corev1.Pod {
	launched := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return isLauncher(trial, pod.Labels) })
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return !IsPrimaryPod(trial, pod.Labels) || launched != isLauncher(trial, pod.Labels)
	})
}

// ReportingContainer returns the container of a primary pod that pushes the metrics, or whose log holds them.
func ReportingContainer(trial *v1beta1.Trial) string {
	if custom, _ := collector.CustomOf(&trial.Spec.MetricsCollector); custom != nil {
		return custom.Name
	}
	if collector.SidecarOf(&trial.Spec.MetricsCollector) != nil {
		return CollectorContainer
	}
	return trial.Spec.PrimaryContainerName
}

// trialLabels returns the labels that a trial passes on to its job and pods.
func trialLabels(trial *v1beta1.Trial) map[string]string {
	return labels.Merge(trial.Labels, labels.Set{v1beta1.LabelTrialName: trial.Name})
}

// PodPatch returns what a pod of the trial still lacks: the trial's labels and name and, in a primary pod,
// the shell, the checkpoint and the collector. It applies to a pod and to a pod template alike.
func PodPatch(trial *v1beta1.Trial, pod *corev1.PodTemplateSpec, opts PodOptions) ([]jsonpatch.Operation, error) {
	if pod.Annotations[annotationPrepared] == trial.Name {
		return nil, nil
	}
	var p patch
	p.merge("/metadata/labels", pod.Labels, trialLabels(trial))
	p.merge("/metadata/annotations", pod.Annotations, map[string]string{annotationPrepared: trial.Name})
	i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == trial.Spec.PrimaryContainerName })
	if i < 0 {
		// Helper pods, such as a workflow's other steps, have containers of their own.
		return p, nil
	}
	// The copy gains the volumes and containers that are added, as later steps depend on them.
	spec := pod.Spec.DeepCopy()
	primary, at := &spec.Containers[i], fmt.Sprintf("/spec/containers/%d", i)
	if !slices.ContainsFunc(primary.Env, func(v corev1.EnvVar) bool { return v.Name == v1beta1.EnvTrialName }) {
		p.append(at+"/env", len(primary.Env), corev1.EnvVar{Name: v1beta1.EnvTrialName, Value: trial.Name})
	}
	if !IsPrimaryPod(trial, labels.Merge(pod.Labels, trialLabels(trial))) {
		return p, nil
	}
	metrics := &trial.Spec.MetricsCollector
	if job := trial.Spec.RunSpec; job != nil && (job.GetAnnotations()[AnnotationShell] == "true" || (MadeByKatib(trial) && !collector.IsPushed(metrics))) {
		if err := p.runUnderShell(at, primary, opts); err != nil {
			return nil, err
		}
	}
	if dir := trial.Spec.Labels[v1beta1.LabelCheckpointDir]; dir != "" {
		p.addCheckpoint(at, spec, primary, trial, dir)
	}
	if custom, dir := collector.CustomOf(metrics); custom != nil {
		p.addCustomCollector(at, spec, primary, *custom.DeepCopy(), dir)
	}
	if sidecar := collector.SidecarOf(metrics); sidecar != nil {
		if opts.CollectorImage == "" {
			return nil, errNoCollectorImage
		}
		if sidecar.NeedsMetrics && trial.Spec.Objective != nil {
			for _, name := range trialmetrics.Names(trial.Spec.Objective) {
				sidecar.Args = append(sidecar.Args, "--metric="+collector.Literal(name))
			}
		}
		p.addSidecar(at, spec, primary, sidecar, opts.CollectorImage)
	}
	return p, nil
}

type patch []jsonpatch.Operation

func (p *patch) set(at string, value any) {
	*p = append(*p, jsonpatch.NewOperation("add", at, value))
}

func (p *patch) append(list string, length int, element any) {
	if length == 0 {
		p.set(list, []any{element})
	} else {
		p.set(list+"/-", element)
	}
}

func (p *patch) merge(at string, have, want map[string]string) {
	if len(have) == 0 {
		p.set(at, want)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if value, ok := have[key]; !ok || value != want[key] {
			p.set(at+"/"+strings.ReplaceAll(key, "/", "~1"), want[key])
		}
	}
}

func (p *patch) runUnderShell(at string, c *corev1.Container, opts PodOptions) error {
	command := c.Command
	if len(command) == 0 {
		if len(c.Args) == 0 {
			return nil
		}
		if opts.Entrypoint == nil {
			return ErrNeedEntrypoint
		}
		var err error
		if command, err = opts.Entrypoint(c.Image); err != nil {
			// Most such arguments need only their quotes removed, and that can be done with no answer from a registry.
			if words := literalWords(strings.Join(c.Args, " ")); len(words) > 0 {
				p.set(at+"/args", words)
				return nil
			}
			return fmt.Errorf("%w, and the entrypoint of %s is unknown (%w): give it a command", ErrNeedEntrypoint, c.Image, err)
		}
	}
	command, args := underShell(slices.Concat(command, c.Args))
	p.set(at+"/command", command)
	p.set(at+"/args", args)
	return nil
}

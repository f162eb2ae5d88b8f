package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// input is all that a decision is based on.
type input struct {
	trial *v1beta1.Trial
	now   time.Time
	// job is nil if there is none, or if it was not read. The pods are sorted by name.
	job  metav1.Object
	pods []*corev1.Pod
	// queue says what the job waits for, if it is suspended.
	queue string
	jobState
	progress trialmetrics.Progress
	// failure is why the job may not be touched, or why it or its pods could not be read, created or deleted.
	failure error
}

// gather returns no run for a trial that has ended or cannot start.
func (r *reconciler) gather(ctx context.Context, trial *v1beta1.Trial) (input, *run) {
	in := input{trial: trial, now: r.Clock.Now(), failure: mayRun(trial, r.options)}
	if trial.IsCompleted() {
		r.runs.end(client.ObjectKeyFromObject(trial))
		return in, nil
	}
	run, err := r.runs.of(trial)
	if err != nil {
		in.failure = stall.New(stall.Unsupported, "%v", err)
		return in, nil
	}
	if in.failure == nil && !run.finishing {
		in.failure = r.gatherJob(ctx, &in, run)
	}
	in.jobState, in.progress = run.jobState, run.metrics.Progress()
	return in, run
}

func (r *reconciler) gatherJob(ctx context.Context, in *input, run *run) (err error) {
	job, err := r.findJob(ctx, in.trial, run)
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	if run.result == nil {
		if run.result, run.endedAt = resultOf(in.trial, job), in.now; run.result != nil {
			// Usher may since have been given the right to read an owner.
			maps.DeleteFunc(run.owned, func(_ types.UID, owned bool) bool { return !owned })
		}
	}
	in.job, in.queue = job, queueOf(job)
	in.pods, err = r.podsOf(ctx, in.trial, run, job)
	return err
}

// findJob returns the trial's job, or its last state if it was seen to end before it was deleted.
func (r *reconciler) findJob(ctx context.Context, trial *v1beta1.Trial, run *run) (*unstructured.Unstructured, error) {
	kind := trial.Spec.RunSpec.GroupVersionKind()
	reader, err := r.jobs.readerFor(ctx, kind)
	if meta.IsNoMatchError(err) {
		return nil, stall.New(stall.KindNotServed, "The cluster does not serve %s of %s: install its CRD and controller", kind.Kind, kind.GroupVersion())
	}
	if err != nil {
		return nil, err
	}
	job, err := getJob(ctx, reader, trial)
	if !apierrors.IsNotFound(err) {
		return job, err
	}
	if last := run.lastJob.Load(); last != nil && resultOf(trial, last) != nil {
		return last, nil
	}
	if trial.Status.Conditions.IsTrue(v1beta1.TrialRunning) {
		// The cache may be behind, and it never holds a job that Katib made, which lacks the label.
		return getJob(ctx, r.Live, trial)
	}
	return nil, err
}

// getJob reads the job of the trial's name, which must be the trial's own.
func getJob(ctx context.Context, reader client.Reader, trial *v1beta1.Trial) (*unstructured.Unstructured, error) {
	job := emptyJob(trial.Spec.RunSpec.GroupVersionKind())
	if err := reader.Get(ctx, client.ObjectKeyFromObject(trial), job); err != nil {
		return nil, fmt.Errorf("read the job: %w", err)
	}
	if !metav1.IsControlledBy(job, trial) {
		return nil, stall.New(stall.NameTaken, "%s %s exists and is not this trial's: delete it", job.GetKind(), job.GetName())
	}
	return job, nil
}

// podsOf returns the job's own pods, and the primary pods that it owns through other objects, sorted by name.
func (r *reconciler) podsOf(ctx context.Context, trial *v1beta1.Trial, run *run, job metav1.Object) ([]*corev1.Pod, error) {
	var list corev1.PodList
	var err error
	if run.result == nil {
		err = r.Client.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingFields{v1beta1.LabelTrialName: trial.Name})
	} else {
		// The cache may show the job's end before it shows a pod.
		err = r.Live.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingLabels{v1beta1.LabelTrialName: trial.Name})
	}
	if err != nil {
		return nil, fmt.Errorf("list the job's pods: %w", err)
	}
	var pods []*corev1.Pod
	for i := range list.Items {
		pod := &list.Items[i]
		owned := metav1.IsControlledBy(pod, job)
		if !owned && trialspec.IsPrimaryPod(trial, pod.Labels) {
			if owned, err = r.descends(ctx, run, pod, job); err != nil {
				return nil, err
			}
		}
		if owned {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods, nil
}

// descends reports whether job is among a pod's owners. Anyone can copy a label, and the pod's log is about to be read.
func (r *reconciler) descends(ctx context.Context, run *run, pod *corev1.Pod, job metav1.Object) (bool, error) {
	if owned, known := run.owned[pod.UID]; known {
		return owned, nil
	}
	owner, err := kube.FindOwner(ctx, r.Live, pod.Namespace, pod, func(ref *metav1.OwnerReference) bool { return ref.UID == job.GetUID() })
	if err != nil {
		return false, fmt.Errorf("pod %s: %w", pod.Name, err)
	}
	run.owned[pod.UID] = owner != nil
	return owner != nil, nil
}

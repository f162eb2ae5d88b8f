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
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// input is all that a decision is based on.
type input struct {
	trial *v1beta1.Trial
	now   time.Time
	// job is nil if there is none, or if it was not read.
	job metav1.Object
	// queue says what the job waits for, if it is suspended.
	queue string
	jobState
	progress trialmetrics.Progress
	// rivals is set when the trial has reached a new rung under asha.
	rivals *earlystop.Rivals
	// lastLines is nil until a plan has asked for the end of a log.
	lastLines *string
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
	in.jobState, in.progress = run.jobState, run.metrics.Progress(trial)
	if in.failure == nil && earlystop.HasRivals(trial) {
		in.rivals, in.failure = r.rivalsOf(ctx, trial, *run.rungs.Load(), in.early().Rungs)
	}
	return in, run
}

func (in input) early() trialmetrics.Early {
	return trialmetrics.EarlyOf(in.trial.Spec.Objective, &in.progress.Saved)
}

// rivalsOf returns nil if the trial has passed all the rungs that it has reached. A retry reaches them anew.
func (r *reconciler) rivalsOf(ctx context.Context, trial *v1beta1.Trial, passed, reached []float64) (*earlystop.Rivals, error) {
	rivals := &earlystop.Rivals{}
	if len(passed) <= len(reached) && slices.Equal(passed, reached[:len(passed)]) {
		rivals.Passed = len(passed)
	}
	if rivals.Passed == len(reached) && len(passed) == len(reached) {
		return nil, nil
	}
	var list v1beta1.TrialList
	if err := r.Client.List(ctx, &list, client.InNamespace(trial.Namespace), client.UnsafeDisableDeepCopy,
		client.MatchingFields{v1beta1.LabelExperimentName: trial.Labels[v1beta1.LabelExperimentName]}); err != nil {
		return nil, fmt.Errorf("list the experiment's Trials: %w", err)
	}
	owner := metav1.GetControllerOfNoCopy(trial)
	for i := range list.Items {
		other := &list.Items[i]
		crashed := other.Status.Conditions.IsTrue(v1beta1.TrialFailed, v1beta1.TrialKilled, v1beta1.TrialCrashed)
		if !crashed && other.UID != trial.UID && owner != nil && metav1.IsControlledBy(other, &metav1.ObjectMeta{UID: owner.UID}) {
			rivals.Rungs = append(rivals.Rungs, r.runs.rungsOf(other))
		}
	}
	return rivals, nil
}

// lastLines does not fail, as the result matters more than the log that explains it.
func (r *reconciler) lastLines(ctx context.Context, trial *v1beta1.Trial, run triallogs.Run) string {
	lines, err := triallogs.LastLines(ctx, r.openLog, trial.Namespace, run)
	if err != nil {
		log.FromContext(ctx).Info("Could not read the end of a log", "pod", run.Pod, "err", err)
	}
	return lines
}

func (r *reconciler) gatherJob(ctx context.Context, in *input, run *run) (err error) {
	job, err := r.findJob(ctx, in.trial, run)
	if err != nil {
		run.pods = nil
		return client.IgnoreNotFound(err)
	}
	if isKatibs(in.trial, job) {
		return nil
	}
	if run.result == nil {
		if run.result, run.endedAt = resultOf(in.trial, job), in.now; run.result != nil {
			// Usher may since have been given the right to read an owner.
			maps.DeleteFunc(run.owned, func(_ types.UID, owned bool) bool { return !owned })
		}
	}
	in.job, in.queue = job, queueOf(job)
	if run.pods, err = r.podsOf(ctx, in.trial, run, job); err != nil || run.result != nil {
		return err
	}
	in.pods = run.pods
	if result, at := in.cutShort(); result != nil && !in.now.Before(at) {
		// With no time of the job's end, no collector is waited for.
		run.result, run.endedAt = result, time.Time{}
	}
	return nil
}

// findJob returns the trial's job, or its last state if it was seen to end before it was deleted.
func (r *reconciler) findJob(ctx context.Context, trial *v1beta1.Trial, run *run) (*unstructured.Unstructured, error) {
	kind := trial.Spec.RunSpec.GroupVersionKind()
	reader, err := r.jobs.readerFor(ctx, trial)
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
	switch {
	case trialspec.IsKind(trial, trialspec.TrainJobKind):
		// The webhook that gives these pods the trial's label fails open, so the cache may lack one.
		err = r.Live.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingLabels{trialspec.LabelJobSetName: trial.Name})
	case run.result == nil:
		err = r.Client.List(ctx, &list, client.InNamespace(trial.Namespace), client.MatchingFields{v1beta1.LabelTrialName: trial.Name})
	default:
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

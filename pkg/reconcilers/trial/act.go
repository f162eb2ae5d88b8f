package trial

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var trialKind = v1beta1.GroupVersion.WithKind("Trial")

// mayRun returns the stall of a trial whose job Usher will not touch.
func (r *reconciler) mayRun(trial *v1beta1.Trial) error {
	spec := &trial.Spec
	if trial.Namespace == r.options.OwnNamespace {
		return stall.InOwnNamespace(trial.Namespace)
	}
	if spec.RunSpec == nil {
		return stall.New(stall.Unsupported, "spec.runSpec holds no job")
	}
	if err := cmp.Or(trialspec.CheckConditionCost(spec.SuccessCondition), trialspec.CheckConditionCost(spec.FailureCondition)); err != nil {
		return stall.New(stall.Unsupported, "A success or failure condition %v", err)
	}
	return stall.ForKind(spec.RunSpec.GroupVersionKind().GroupKind(), r.options.Kinds)
}

// ensureJob returns the trial's job. One that is missing is created, unless it was seen to end before it went.
func (r *reconciler) ensureJob(ctx context.Context, trial *v1beta1.Trial, run *run) (*unstructured.Unstructured, error) {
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
	if last := run.lastJob.Load(); last != nil && judgeJob(trial, last) != nil {
		return last, nil
	}
	if trial.Status.Conditions.IsTrue(v1beta1.TrialRunning) {
		// The cache may be behind, and it never holds a job that Katib made, which lacks the label.
		if job, err := getJob(ctx, r.live, trial); !apierrors.IsNotFound(err) {
			return job, err
		}
		if err := r.confirmCurrent(ctx, trial); err != nil {
			return nil, err
		}
	}
	if err := r.confirmOwned(ctx, trial); err != nil {
		return nil, err
	}
	return r.createJob(ctx, trial)
}

// confirmOwned keeps a Trial that no Experiment made from running. Admission checks rights only on Experiments.
func (r *reconciler) confirmOwned(ctx context.Context, trial *v1beta1.Trial) error {
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil && owner.Kind == "Experiment" {
		// The Experiments' cache is the one that Usher's own Trials were made from, so it is not behind them.
		exp := &v1beta1.Experiment{}
		err := r.client.Get(ctx, client.ObjectKey{Namespace: trial.Namespace, Name: owner.Name}, exp, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil || exp.UID == owner.UID {
			return err
		}
	}
	return stall.New(stall.NoExperiment, "No Experiment owns this Trial, so no one's right to create its job was checked: delete it, and create an Experiment")
}

// getJob reads the job of the trial's name, which must be the trial's own.
func getJob(ctx context.Context, reader client.Reader, trial *v1beta1.Trial) (*unstructured.Unstructured, error) {
	job := emptyJob(trial.Spec.RunSpec.GroupVersionKind())
	if err := reader.Get(ctx, client.ObjectKeyFromObject(trial), job); err != nil {
		return nil, fmt.Errorf("read the job: %w", err)
	}
	if !controlledBy(job, trial.UID) {
		return nil, stall.New(stall.NameTaken, "%s %s exists and is not this trial's: delete it", job.GetKind(), job.GetName())
	}
	return job, nil
}

// confirmCurrent keeps a trial that has since ended or been deleted from running again.
func (r *reconciler) confirmCurrent(ctx context.Context, trial *v1beta1.Trial) error {
	stored := &v1beta1.Trial{}
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(trial), stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read the Trial: %w", err)
	}
	if stored.ResourceVersion != trial.ResourceVersion {
		return errStale
	}
	return nil
}

func (r *reconciler) createJob(ctx context.Context, trial *v1beta1.Trial) (*unstructured.Unstructured, error) {
	job, err := trialspec.Job(trial, r.options.CollectorImage)
	if err != nil {
		return nil, stall.New(stall.Unsupported, "%v", err)
	}
	job.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(trial, trialKind)})
	switch err := r.client.Create(ctx, job); {
	case apierrors.IsAlreadyExists(err):
		return getJob(ctx, r.live, trial)
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		// A quota or a policy may yet let it in.
		return nil, stall.New(stall.JobRefused, "%v", err)
	case err != nil:
		return nil, fmt.Errorf("create the job: %w", err)
	}
	katib.Warn(ctx, r.events, trial, job.GroupVersionKind(), r.started)
	r.events.Eventf(trial, nil, corev1.EventTypeNormal, "JobCreated", "Create", "Created %s %s", job.GetKind(), job.GetName())
	return job, nil
}

// removeJob deletes the job of a trial that has ended, unless it is to be retained.
// One that was stopped early goes regardless: there is no other way to stop a job of any kind.
func (r *reconciler) removeJob(ctx context.Context, trial *v1beta1.Trial) error {
	byKatib := trialmetrics.Index(trial) < 0
	mustStop := trial.Status.Conditions.IsTrue(v1beta1.TrialEarlyStopped) && trial.Status.Collection != nil
	if allowed := r.mayRun(trial) == nil; !allowed || (trial.Spec.RetainRun && !mustStop) {
		return nil
	}
	kind := trial.Spec.RunSpec.GroupVersionKind()
	reader, err := r.jobs.readerFor(ctx, kind)
	if byKatib {
		reader = r.live
	}
	job := emptyJob(kind)
	if err == nil {
		err = reader.Get(ctx, client.ObjectKeyFromObject(trial), job)
	}
	if err == nil && controlledBy(job, trial.UID) && job.GetDeletionTimestamp() == nil {
		// A batch Job's default would orphan its pods.
		err = r.client.Delete(ctx, job, client.Preconditions{UID: new(job.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
		if err == nil {
			r.events.Eventf(trial, nil, corev1.EventTypeNormal, "JobDeleted", "Delete", "Deleted %s %s", kind.Kind, job.GetName())
		}
	}
	if client.IgnoreNotFound(err) == nil || meta.IsNoMatchError(err) {
		return nil
	}
	return fmt.Errorf("delete the job: %w", err)
}

func controlledBy(object metav1.Object, owner types.UID) bool {
	ref := metav1.GetControllerOfNoCopy(object)
	return ref != nil && ref.UID == owner
}

package trial

import (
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
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var trialKind = v1beta1.GroupVersion.WithKind("Trial")

func (r *reconciler) act(ctx context.Context, p *plan, run *run) error {
	switch p.action {
	case createJob:
		return r.createJob(ctx, p)
	case followPods:
		run.metrics.Follow(p.trial, p.pods)
	case finishPods:
		run.metrics.Finish(p.trial, p.pods)
		run.finishing = true
	case deleteJob, stopJob:
		return r.endJob(ctx, p.trial, p.action)
	}
	return nil
}

func (r *reconciler) createJob(ctx context.Context, p *plan) error {
	trial := p.trial
	if p.before.Conditions.IsTrue(v1beta1.TrialRunning) {
		// The job may be missing because the trial has since ended, or been deleted.
		if err := expectations.Confirm(ctx, r.Live, trial); err != nil {
			return err
		}
	}
	if err := r.confirmOwned(ctx, trial); err != nil {
		return err
	}
	job, err := trialspec.Job(trial, r.options.CollectorImage)
	if err != nil {
		return stall.New(stall.Unsupported, "%v", err)
	}
	if trialspec.MadeByKatib(trial) {
		if old, err := getJob(ctx, r.Live, trial); err == nil && isKatibs(trial, old) {
			if err := r.deleteJob(ctx, trial, old); err != nil {
				return err
			}
		}
	}
	job.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(trial, trialKind)})
	switch err := r.Client.Create(ctx, job); {
	case apierrors.IsAlreadyExists(err):
		_, err := getJob(ctx, r.Live, trial)
		return err
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err):
		// A quota or a policy may allow it later.
		return stall.New(stall.JobRefused, "%v", err)
	case err != nil:
		return fmt.Errorf("create the job: %w", err)
	}
	katib.WarnIfUnchecked(ctx, r.Events, trial, job.GroupVersionKind(), r.started)
	r.Events.Eventf(trial, nil, corev1.EventTypeNormal, "JobCreated", "Create", "Created %s %s", job.GetKind(), job.GetName())
	return nil
}

// confirmOwned keeps a Trial that no Experiment made from running. Admission checks rights only on Experiments.
func (r *reconciler) confirmOwned(ctx context.Context, trial *v1beta1.Trial) error {
	if owner := metav1.GetControllerOfNoCopy(trial); owner != nil && owner.Kind == "Experiment" {
		// Usher's own Trials were made from this cache of Experiments, so it cannot be behind them.
		exp := &v1beta1.Experiment{}
		err := r.Client.Get(ctx, client.ObjectKey{Namespace: trial.Namespace, Name: owner.Name}, exp, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil || exp.UID == owner.UID {
			return err
		}
	}
	return stall.New(stall.NoExperiment, "No Experiment owns this Trial, so no one's right to create its job was checked: delete it, and create an Experiment")
}

// endJob deletes the job of a trial that has ended. One that is to be retained is suspended, if it still runs and its kind can be.
func (r *reconciler) endJob(ctx context.Context, trial *v1beta1.Trial, how action) error {
	kind := trial.Spec.RunSpec.GroupVersionKind()
	reader, err := r.jobs.readerFor(ctx, trial)
	if trialspec.MadeByKatib(trial) && how == deleteJob {
		// The cache never holds a job that Katib made.
		reader = r.Live
	}
	job := emptyJob(kind)
	if err == nil {
		err = reader.Get(ctx, client.ObjectKeyFromObject(trial), job)
	}
	switch {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return nil
	case err != nil:
		return fmt.Errorf("read the job: %w", err)
	case !metav1.IsControlledBy(job, trial):
		return nil
	case how == deleteJob:
		return r.deleteJob(ctx, trial, job)
	case resultOf(trial, job) != nil || job.GetAnnotations()[v1beta1.AnnotationStop] != "" || isKatibs(trial, job):
		return nil
	}
	if patch := suspension(job); patch != nil {
		err := r.Client.Patch(ctx, job, client.RawPatch(types.MergePatchType, patch))
		if err == nil {
			r.Events.Eventf(trial, nil, corev1.EventTypeNormal, "JobSuspended", "Suspend", "Suspended %s %s", job.GetKind(), job.GetName())
		}
		// A job that refuses is deleted, as it must not go on.
		if !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) {
			return client.IgnoreNotFound(err)
		}
	}
	return r.deleteJob(ctx, trial, job)
}

func (r *reconciler) deleteJob(ctx context.Context, trial *v1beta1.Trial, job *unstructured.Unstructured) error {
	if job.GetDeletionTimestamp() != nil {
		return nil
	}
	// A batch Job's default would orphan its pods.
	err := r.Client.Delete(ctx, job, client.Preconditions{UID: new(job.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	if err == nil {
		r.Events.Eventf(trial, nil, corev1.EventTypeNormal, "JobDeleted", "Delete", "Deleted %s %s", job.GetKind(), job.GetName())
	} else if !apierrors.IsNotFound(err) {
		return fmt.Errorf("delete the job: %w", err)
	}
	return nil
}

package sparkapp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/validate"
)

// submit creates the next driver, or finds that it exists, or that it cannot.
func (r *reconciler) submit(ctx context.Context, p *plan) error {
	if driver := p.unrecordedDriver(); driver != nil {
		p.submitted(driver, nil)
		// The driver runs even if it could no longer be built, and then only its extras are missed.
		if run, _ := r.build(ctx, p, submissionOf(driver)); run != nil {
			r.createExtras(ctx, p, run)
		}
		return nil
	}
	// An application that was never edited or submitted can have nothing of another submission.
	if p.app.Generation > 1 || p.app.Status.SubmissionID != "" || len(p.drivers) > 0 {
		if err := r.cleanUpAndWait(ctx, p.app, p.nextSubmission()); err != nil {
			return err
		}
	}
	err := r.launch(ctx, p)
	_, inQueue := errors.AsType[queuedError](err)
	if _, held := errors.AsType[waitError](err); held && !inQueue && p.timedOut() {
		err = terminalError{fmt.Errorf("gave up after %s of %w", p.startTimeout, err)}
	}
	cause, refused := errors.AsType[terminalError](err)
	if !refused {
		return err
	}
	if _, err := r.cleanUp(ctx, p.app, ""); err != nil {
		return err
	}
	p.refused(cause)
	return nil
}

// unrecordedDriver finds the driver of a submitter that was stopped before it wrote the status. That may be Usher or the Spark operator.
func (in input) unrecordedDriver() *corev1.Pod {
	for _, driver := range in.drivers {
		id := submissionOf(driver)
		if driver.DeletionTimestamp.IsZero() && (id == in.nextSubmission() || in.app.Status.SpecHash == "" && in.app.Status.SubmissionID == "" && !derived(id)) {
			return driver
		}
	}
	return nil
}

func (r *reconciler) launch(ctx context.Context, p *plan) error {
	run, err := r.build(ctx, p, p.nextSubmission())
	if err != nil {
		return err
	}
	err = r.whenThereIsRoom(ctx, p, run, func() error {
		for _, object := range run.Objects() {
			if err := r.create(ctx, p.app, object); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		p.submitted(run.Driver, run.Warnings)
		r.createExtras(ctx, p, run)
	}
	return err
}

func (r *reconciler) build(ctx context.Context, p *plan, submission string) (*sparkaddons.Run, error) {
	app := p.app
	if err := sparksubmit.CheckNamespace(app.Namespace, r.OwnNamespace); err != nil {
		return nil, terminalError{err}
	}
	provider := defaults.Provider{Cluster: r.Defaults, Reader: r.Live}
	base, err := provider.For(ctx, app.Namespace)
	if _, invalid := errors.AsType[defaults.InvalidError](err); invalid {
		return nil, waitFor("valid defaults: %s", err)
	} else if err != nil {
		return nil, err
	}
	if p.action == submit {
		p.status.Defaults = nil
		if base != nil && cmp.Or(base.ActiveDeadlineSeconds, base.TimeToLiveSeconds) != nil {
			p.status.Defaults = (&v1beta2.TimeLimits{ActiveDeadlineSeconds: base.ActiveDeadlineSeconds, TimeToLiveSeconds: base.TimeToLiveSeconds}).DeepCopy()
		}
	}
	input := sparksubmit.Input{SubmissionID: submission}
	if input.SparkConfigMap, err = provider.SparkConfigMap(ctx, app, base); apierrors.IsNotFound(err) {
		return nil, waitFor("the ConfigMap %s, which spec.sparkConfigMap names, to be created", sparksubmit.SparkConfigMapName(app, base))
	} else if err != nil {
		return nil, err
	}
	app = sparksubmit.Merge(app, base, input.SparkConfigMap)
	v1beta2.SetSparkApplicationDefaults(app)
	run, err := sparkaddons.Build(app, input, r.Addons)
	if err != nil {
		return nil, terminalError{err}
	}
	// An application may be older than a rule of admission. If it can be submitted, it only gets a warning.
	if denials, _ := validate.SparkApplication(app, validate.SparkOptions{Full: true}); len(denials) > 0 {
		run.Warnings = append(run.Warnings, "a new application would be denied for this: "+fielderrors.Join(denials).Error())
	}
	return run, nil
}

// create makes the object exist, and fills it in as the API server has it.
func (r *reconciler) create(ctx context.Context, app *v1beta2.SparkApplication, object client.Object) error {
	submission := submissionOf(object)
	err := r.Client.Create(ctx, object)
	if err == nil {
		return nil
	}
	kind, unknown := r.Client.GroupVersionKindFor(object)
	if unknown != nil {
		return unknown
	}
	name := kind.Kind + " " + object.GetName()
	err = classify(fmt.Errorf("creating the %s: %w", name, err))

	// Admission comes before the check of the name, so a quota refuses even the object that fills it.
	existing := kube.MetadataOf(kind)
	key := client.ObjectKeyFromObject(object)
	if lookup := r.Live.Get(ctx, key, existing); missing(lookup) {
		return err
	} else if lookup != nil {
		return fmt.Errorf("looking for the %s: %w", name, lookup)
	}
	owner := metav1.GetControllerOfNoCopy(existing)
	switch {
	case !existing.DeletionTimestamp.IsZero():
	case owner == nil || owner.Kind != v1beta2.SparkApplicationKind || owner.Name != app.Name:
		return terminalError{fmt.Errorf("the %s exists and is not this application's: delete it, or choose another name", name)}
	// It belongs to an earlier application of this name, and the garbage collector will delete it.
	case owner.UID != app.UID:
	case submissionOf(existing) == submission:
		return r.Live.Get(ctx, key, object)
	default:
		if err := r.delete(ctx, kind, existing); err != nil {
			return err
		}
	}
	return waitFor("an earlier %s to be deleted", name)
}

package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// input is all that a decision is based on. The trials belong to the cache, and must not be changed.
type input struct {
	// exp has its defaults, and trials are in the order they were suggested.
	exp    *v1beta1.Experiment
	trials []*v1beta1.Trial
	now    time.Time
	// warmStart is nil unless it has just been read.
	warmStart *warmStart
	// found is nil until a plan has asked for points.
	found *found
	// failure is why no trial can be created or deleted for now.
	failure error
}

// found is what new trials are made from.
type found struct {
	template *trialspec.Template
	result   search.Result
	// stopper is nil without early stopping.
	stopper earlystop.Stopper
}

func (r *Reconciler) gather(ctx context.Context, exp *v1beta1.Experiment) (input, error) {
	// It may have been stored without Usher's webhook, and so without its defaults.
	v1beta1.SetExperimentDefaults(exp)
	trials, err := r.trialsOf(ctx, exp)
	in := input{exp: exp, trials: trials, now: r.clients.Clock.Now()}
	if err != nil || isSettled(exp) {
		return in, err
	}
	if awaitsWarmStart(exp) {
		in.warmStart, in.failure = r.readWarmStart(ctx, exp)
	}
	return in, r.confirmDeleted(ctx, exp, indexAfter(in.trials))
}

// trialsOf returns the cache's own Trials of an experiment, in the order they were suggested.
func (r *Reconciler) trialsOf(ctx context.Context, exp *v1beta1.Experiment) ([]*v1beta1.Trial, error) {
	var list v1beta1.TrialList
	if err := r.clients.Client.List(ctx, &list, client.InNamespace(exp.Namespace),
		client.MatchingFields{controllers.OwnerIndex: string(exp.UID)}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list Trials: %w", err)
	}
	trials := make([]*v1beta1.Trial, len(list.Items))
	for i := range list.Items {
		trials[i] = &list.Items[i]
	}
	slices.SortFunc(trials, trialmetrics.BySuggestion)
	return trials, nil
}

// confirmDeleted makes sure that the newest trials, from an index on, are missing from the cache because they were deleted.
func (r *Reconciler) confirmDeleted(ctx context.Context, exp *v1beta1.Experiment, from int) error {
	for index := from; index < min(int(exp.Status.NextTrialIndex), from+trialspec.MaxParallelTrials); index++ {
		err := r.clients.Live.Get(ctx, client.ObjectKey{Namespace: exp.Namespace, Name: trialName(exp, index)}, &v1beta1.Trial{})
		if err == nil {
			return expectations.ErrStale
		}
		if !apierrors.IsNotFound(err) {
			return fmt.Errorf("read a Trial: %w", err)
		}
	}
	return nil
}

func (r *Reconciler) findPoints(ctx context.Context, in input, count int) (f *found, err error) {
	f = &found{}
	if f.template, err = r.template(ctx, in.exp); err != nil {
		return nil, err
	}
	err = r.search(ctx, in, count, f)
	if err == nil && len(f.result.Labels) > 0 && f.result.Labels[0][v1beta1.LabelCheckpointDir] != "" {
		err = r.ensureClaim(ctx, in.exp, corev1.ReadWriteMany, "5Gi")
	}
	return f, err
}

// search fills in the result and the stopper. It returns errSearching if the result is not ready yet.
func (r *Reconciler) search(ctx context.Context, in input, count int, f *found) (err error) {
	exp, spec := in.exp, field.NewPath("spec")
	key := searchKey{experiment: exp.UID, generation: exp.Generation, next: in.nextIndex(), trials: len(in.trials), running: len(in.active())}
	var errs field.ErrorList
	if f.stopper, errs = earlystop.Parse(exp.Spec.EarlyStopping, spec.Child("earlyStopping")); len(errs) > 0 {
		return unsupported(errs)
	}
	if r.options.Algorithms.For(&exp.Spec) != "" {
		within, errs, _ := search.ParseForService(&exp.Spec, spec)
		if len(errs) > 0 {
			return unsupported(errs)
		}
		f.result, err = r.askService(ctx, in, key, within, count)
		return err
	}
	suggester, errs, _ := search.Parse(&exp.Spec, spec, true)
	if len(errs) > 0 {
		return unsupported(errs)
	}
	reply, err := r.searches.result(ctx, client.ObjectKeyFromObject(exp), key, func() job {
		return r.searches.takingTurns(exp.Namespace, suggester, search.Request{
			Seed: string(exp.UID), Trials: earlystop.Results(exp.Spec.Objective, in.trials), Earlier: earlierTrials(exp), Count: count,
		})
	})
	f.result = reply.Result
	return err
}

func unsupported(errs field.ErrorList) error {
	return stall.New(stall.Unsupported, "%v", fielderrors.Join(errs))
}

// template returns the template of an experiment that may and can run here.
func (r *Reconciler) template(ctx context.Context, exp *v1beta1.Experiment) (*trialspec.Template, error) {
	if exp.Namespace == r.options.OwnNamespace {
		return nil, stall.InOwnNamespace(exp.Namespace)
	}
	if exp.Spec.Objective == nil || exp.Spec.TrialTemplate == nil {
		return nil, stall.New(stall.Unsupported, "spec.objective and spec.trialTemplate are both required")
	}
	if _, err := trialmetrics.New(exp.Spec.Objective, exp.Spec.MetricsCollectorSpec, trialmetrics.Schedule{}, &v1beta1.TrialStatus{}); err != nil {
		return nil, stall.New(stall.Unsupported, "%v", err)
	}
	if err := stall.ForCollector(exp.Spec.MetricsCollectorSpec, r.options.DBManager); err != nil {
		return nil, err
	}
	template, digest, err := trialspec.Load(ctx, r.configMap, exp)
	for cause, reason := range map[error]string{
		trialspec.ErrTemplateChanged:  stall.TemplateChanged,
		trialspec.ErrTemplateMissing:  stall.TemplateMissing,
		trialspec.ErrTemplateUnpinned: stall.TemplateUnpinned,
		trialspec.ErrTemplateInvalid:  stall.TemplateInvalid,
	} {
		if errors.Is(err, cause) {
			return nil, stall.New(reason, "%v", err)
		}
	}
	if err != nil {
		return nil, err
	}
	if digest != "" && digest != exp.Spec.TrialTemplate.ConfigMap.Digest && r.repin(ctx, exp, digest) {
		return nil, expectations.ErrStale
	}
	return template, stall.ForKind(template.GroupVersionKind().GroupKind(), r.options.Kinds)
}

// repin replaces admission's keyed pin with the plain digest, which still holds when the ConfigMap is created again.
// It reports whether the Experiment has changed. If it cannot be changed, the pin goes on working.
func (r *Reconciler) repin(ctx context.Context, exp *v1beta1.Experiment, digest string) bool {
	pinned := exp.DeepCopy()
	pinned.Spec.TrialTemplate.ConfigMap.Digest = digest
	err := r.clients.Client.Patch(ctx, pinned, client.MergeFromWithOptions(exp, client.MergeFromWithOptimisticLock{}))
	if err != nil {
		log.FromContext(ctx).Info("Could not replace the template's pin with its digest", "err", err)
	}
	return err == nil
}

func (r *Reconciler) configMap(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
	configMap := &corev1.ConfigMap{}
	return configMap, r.clients.Live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, configMap)
}

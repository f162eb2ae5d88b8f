package doctor

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/modes"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// uncheckedExperiments finds what full mode would run with Usher's rights, though no one has checked its author's.
// It is silent once admission checks them, and about plain Jobs, which any Experiment is known to grant.
func (e *exam) uncheckedExperiments(ctx context.Context) []Finding {
	job := e.Jobs[experiments]
	if e.BeforeInstall && !job.is(modes.Full) || !e.BeforeInstall && !job.is(modes.Audit) && !job.is(modes.Off) {
		return nil
	}
	namespaces := job.namespaces
	if len(namespaces) == 0 {
		namespaces = []string{""}
	}
	var found []string
	for _, namespace := range namespaces {
		names, err := e.otherKindsIn(ctx, namespace)
		if meta.IsNoMatchError(err) {
			return nil
		}
		if err != nil {
			return []Finding{unknown("list the Experiments and Trials", err)}
		}
		found = append(found, names...)
	}
	if len(found) == 0 {
		return nil
	}
	return []Finding{warning("in full mode Usher would create these objects' jobs with its own rights, and has not checked their authors': %s", some(found)).
		mend("before the move, delete each one whose author may not create that kind")}
}

// otherKindsIn names the unfinished Experiments and Trials whose jobs may be something other than a plain Job.
func (e *exam) otherKindsIn(ctx context.Context, namespace string) (names []string, err error) {
	note := func(kind string, object client.Object, job *katib.Manifest) {
		if job != nil && job.GroupVersionKind().GroupKind() != trialspec.JobKind {
			names = append(names, fmt.Sprintf("%s %s/%s (%.63s)", kind, object.GetNamespace(), object.GetName(), job.GetKind()))
		}
	}
	var experiments katib.ExperimentList
	if err := e.client.List(ctx, &experiments, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	for _, exp := range experiments.Items {
		switch template := exp.Spec.TrialTemplate; {
		case template == nil || exp.IsCompleted():
		case template.TrialSpec != nil:
			note("Experiment", &exp, template.TrialSpec)
		// Without a digest it stalls until someone sets one, whose rights are then checked.
		case template.ConfigMap != nil && template.ConfigMap.Digest != "":
			names = append(names, fmt.Sprintf("Experiment %s/%s (in a ConfigMap)", exp.Namespace, exp.Name))
		}
	}
	var trials katib.TrialList
	if err := e.client.List(ctx, &trials, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	for _, trial := range trials.Items {
		if !trial.IsCompleted() {
			note("Trial", &trial, trial.Spec.RunSpec)
		}
	}
	return names, nil
}

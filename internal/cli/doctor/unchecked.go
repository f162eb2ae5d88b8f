package doctor

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/modes"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// uncheckedExperiments finds what full mode would run with Usher's permissions, although its author's were never checked.
// It reports nothing if admission already checks them. It skips plain Jobs, which any Experiment is expected to create.
func (c *checker) uncheckedExperiments(ctx context.Context) []Finding {
	component := c.Components[experiments]
	if c.BeforeInstall && !component.is(modes.Full) || !c.BeforeInstall && !component.is(modes.Audit) && !component.is(modes.Off) {
		return nil
	}
	var found []string
	for _, namespace := range kube.OrAllNamespaces(component.namespaces) {
		names, err := c.otherKindsIn(ctx, namespace)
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
	return []Finding{warning("in full mode Usher would create these objects' jobs with its own permissions, but has not checked their authors' permissions: %s", summarize(found)).
		fix("before you change the mode, delete each one whose author may not create that kind")}
}

// otherKindsIn names the unfinished Experiments and Trials whose jobs may be something other than a plain Job.
func (c *checker) otherKindsIn(ctx context.Context, namespace string) (names []string, err error) {
	note := func(kind string, object client.Object, job *katib.Manifest) {
		if job != nil && job.GroupVersionKind().GroupKind() != trialspec.JobKind {
			names = append(names, fmt.Sprintf("%s %s/%s (%.63s)", kind, object.GetNamespace(), object.GetName(), job.GetKind()))
		}
	}
	var experiments katib.ExperimentList
	if err := c.client.List(ctx, &experiments, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	for _, exp := range experiments.Items {
		switch template := exp.Spec.TrialTemplate; {
		case template == nil || exp.IsCompleted():
		case template.TrialSpec != nil:
			note("Experiment", &exp, template.TrialSpec)
		// Without a digest it stalls until someone sets one, and that user's permissions are then checked.
		case template.ConfigMap != nil && template.ConfigMap.Digest != "":
			names = append(names, fmt.Sprintf("Experiment %s/%s (in a ConfigMap)", exp.Namespace, exp.Name))
		}
	}
	var trials katib.TrialList
	if err := c.client.List(ctx, &trials, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	for _, trial := range trials.Items {
		if !trial.IsCompleted() {
			note("Trial", &trial, trial.Spec.RunSpec)
		}
	}
	return names, nil
}

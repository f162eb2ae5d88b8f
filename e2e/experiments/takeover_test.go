package experiments

import (
	"context"
	"errors"
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestAnExperimentThatKatibBeganIsFinished(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	exp, deleted := builders.Experiment(namespace, "begun", 3, 1), builders.Experiment(namespace, "deleted", 3, 1)
	for _, e := range []*v1beta1.Experiment{exp, deleted} {
		e.Finalizers = []string{v1beta1.KatibExperimentFinalizer}
		v1beta1.SetExperimentDefaults(e)
		create(t, e)
	}
	testenv.Must(t, cluster.Client.Delete(t.Context(), deleted))
	old := &v1beta1.Trial{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: "begun-by-katib", Finalizers: []string{v1beta1.KatibTrialFinalizer},
			Labels:          map[string]string{v1beta1.LabelExperimentName: exp.Name},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(exp, v1beta1.GroupVersion.WithKind("Experiment"))},
		},
		Spec: v1beta1.TrialSpec{
			Objective: exp.Spec.Objective, RunSpec: exp.Spec.TrialTemplate.TrialSpec.DeepCopy(),
			ParameterAssignments: []v1beta1.ParameterAssignment{{Name: "x", Value: "0"}, {Name: "y", Value: "0"}},
		},
	}
	create(t, old)
	patchStatus(t, old, `{"conditions":[{"type":"Succeeded","status":"True"}],"observation":{"metrics":[{"name":"loss","min":"-1","max":"-1","latest":"-1"}]}}`)

	cluster.UsherIn(t, []string{namespace}, "--experiments=full")
	node := testnode.Start(t, cluster.Config, namespace, testnode.Bowl)
	awaitEnd(t, exp, budgetSpent)
	if s := exp.Status; s.TrialsSucceeded != 3 || s.CurrentOptimalTrial.BestTrialName != old.Name || len(node.Started()) != 2 {
		t.Errorf("the node ran %v; status: %+v", node.Started(), s)
	}
	await(t, exp, "no finalizer", func() bool { return len(exp.Finalizers) == 0 })
	await(t, old, "no finalizer", func() bool { return len(old.Finalizers) == 0 })
	if old.Spec.RunSpec.Object["spec"] == nil {
		t.Error("removing the finalizer changed the Trial's job")
	}
	testenv.Eventually(t, func() error {
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(deleted), deleted); !apierrors.IsNotFound(err) {
			return fmt.Errorf("the deleted experiment is still there (%w)", err)
		}
		return nil
	})
}

// Katib's job sends its metrics to Katib's database, which is gone.
func TestATrialThatKatibLeftRunningIsRunAgain(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	exp := builders.Experiment(namespace, "left", 1, 1)
	exp.Spec.MaxFailedTrialCount = new(int32(1))
	v1beta1.SetExperimentDefaults(exp)
	create(t, exp)
	trial := builders.Trial(exp, 0)
	trial.Labels, trial.Spec.Labels = map[string]string{v1beta1.LabelExperimentName: exp.Name}, nil
	trial.Spec.RunSpec = manifest(t, `{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: train, image: fit, command: [fit]}]}}}}`)
	trial.Spec.RunSpec.SetNamespace(namespace)
	trial.Spec.RunSpec.SetName(trial.Name)
	create(t, trial)
	patchStatus(t, trial, `{"conditions":[{"type":"Created","status":"True"},{"type":"Running","status":"True"}]}`)
	katibs := trial.Spec.RunSpec.Unstructured.DeepCopy()
	katibs.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(trial, v1beta1.GroupVersion.WithKind("Trial"))})
	create(t, katibs)
	started := make(chan struct{})
	node := testnode.Start(t, cluster.Config, namespace, func(_ context.Context, c *testnode.Container) error {
		select {
		case <-started:
			c.Printf("loss=1")
			return nil
		default:
			close(started)
			return errors.New("the DB manager cannot be reached")
		}
	})
	<-started

	cluster.UsherIn(t, []string{namespace}, "--experiments=full")
	awaitEnd(t, exp, budgetSpent)
	if s := exp.Status; s.Trials != 1 || s.TrialsSucceeded != 1 || len(node.Started()) != 2 {
		t.Errorf("the node ran %v; status: %+v", node.Started(), s)
	}
}

func TestAJobOfAnotherOwnerIsLeftAlone(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	exp := builders.Experiment(usher.Namespace, "taken", 1, 1)
	create(t, exp)
	trial := firstTrial(t, exp)
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: trial.Namespace, Name: trial.Name}}
	patch(t, job, `{"metadata":{"ownerReferences":null}}`)
	testenv.Contains(t, awaitStall(t, exp, "NameTaken"), "Job "+job.Name)

	patchStatus(t, trial, `{"conditions":[{"type":"Killed","status":"True"}]}`)
	awaitEnd(t, exp, "Failed/ExperimentFailed")
	if awaitJobs(t, exp.Namespace, 1); exp.Status.TrialsKilled != 1 {
		t.Errorf("status: %+v", exp.Status)
	}
}

package experiments

import (
	"context"
	"errors"
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The recording is what the real Katib left when it was stopped. TestPeerKatibController, in e2e/live, writes it.
func TestWhatKatibLeftCarriesOn(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	cluster.Restore(t, "testdata/katib.jsonl", namespace)
	named := func(name string) *v1beta1.Experiment {
		exp := &v1beta1.Experiment{}
		testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, exp))
		return exp
	}
	exp, ended, deleted := named("running"), named("audit"), named("admission")
	earlier, best, final := trialsOf(t, exp), exp.Status.CurrentOptimalTrial, ended.Status.DeepCopy()
	testenv.Must(t, cluster.Client.Delete(t.Context(), deleted))
	katibs := awaitJobs(t, namespace, 2)

	cluster.UsherIn(t, []string{namespace}, "--experiments=full")
	for _, job := range katibs {
		uid := job.UID
		await(t, &job, "a job that reports to Usher", func() bool { return job.UID != uid })
	}
	testnode.Start(t, cluster.Config, namespace, func(_ context.Context, c *testnode.Container) error {
		c.Printf("loss=2000000")
		return nil
	})
	awaitEnd(t, exp, budgetSpent)
	if s := exp.Status; s.Trials != 8 || s.TrialsSucceeded != 8 || !equality.Semantic.DeepEqual(s.CurrentOptimalTrial, best) || len(earlier) != 6 {
		t.Errorf("Katib left %d trials and the best %+v; status: %+v", len(earlier), best, s)
	}
	for _, trial := range earlier {
		before := trial.DeepCopy()
		await(t, trial, "no finalizer", func() bool { return len(trial.Finalizers) == 0 })
		if !equality.Semantic.DeepEqual(trial.Spec, before.Spec) || before.IsCompleted() && !equality.Semantic.DeepEqual(trial.Status, before.Status) {
			t.Errorf("got %+v, want %+v", trial, before)
		}
	}
	await(t, ended, "no finalizer, and the same result", func() bool {
		return len(ended.Finalizers) == 0 && equality.Semantic.DeepEqual(ended.Status.CurrentOptimalTrial, final.CurrentOptimalTrial)
	})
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

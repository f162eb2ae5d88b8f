package experiments

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The cache keeps little of a job, and of a trial or an experiment that has ended.
func TestAResumedExperimentLosesNothing(t *testing.T) {
	t.Parallel()
	usher, node := start(t, testnode.Bowl)
	exp := builders.Experiment(usher.Namespace, "resumed", 2, 1)
	template := exp.Spec.TrialTemplate
	template.Retain, template.SuccessCondition = true, `[@this].#(spec.completions==1)#|#(status.succeeded==1)`
	create(t, exp)
	awaitEnd(t, exp, budgetSpent)
	testenv.Must(t, usher.Replica().Stop())
	before, jobs := trialsOf(t, exp), awaitJobs(t, exp.Namespace, 2)

	usher.Add(t)
	patch(t, exp, `{"spec": {"resumePolicy": "LongRunning", "maxTrialCount": 3}}`)
	await(t, exp, "a third result", func() bool { return exp.Status.TrialsSucceeded == 3 && exp.IsCompleted() })
	checkRanOnce(t, node, exp, 3)
	if after := trialsOf(t, exp)[:2]; !equality.Semantic.DeepEqual(after, before) || after[0].Status.History == nil {
		t.Errorf("got %+v, want %+v with curves", after, before)
	}
	for _, job := range jobs {
		version := job.ResourceVersion
		await(t, &job, "no change", func() bool { return job.ResourceVersion == version })
	}
	suggestion := &v1beta1.Suggestion{ObjectMeta: exp.ObjectMeta}
	await(t, suggestion, "every assignment", func() bool { return len(suggestion.Status.Suggestions) == 3 })
}

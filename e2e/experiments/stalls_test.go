package experiments

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestAChangedTemplateStallsUntilItIsRestored(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	usher, node := start(t, gated(release, testnode.Bowl))
	exp := builders.Experiment(usher.Namespace, "pinned", 2, 1)
	admitted, err := yaml.Marshal(exp.Spec.TrialTemplate.TrialSpec)
	testenv.Must(t, err)
	templates := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: exp.Namespace, Name: "templates"}}
	templates.Data = map[string]string{"job": string(admitted)}
	create(t, templates)
	v1beta1.SetExperimentDefaults(exp)
	exp.Spec.TrialTemplate.TrialSource = v1beta1.TrialSource{ConfigMap: &v1beta1.ConfigMapSource{
		ConfigMapNamespace: exp.Namespace, ConfigMapName: templates.Name, TemplatePath: "job",
	}}
	create(t, exp)
	firstTrial(t, exp)

	templates.Data["job"] += "metadata: {labels: {changed: \"yes\"}}\n"
	testenv.Must(t, cluster.Client.Update(t.Context(), templates))
	close(release)
	testenv.Contains(t, awaitStall(t, exp, stall.TemplateChanged), "restore", "templates")
	checkRanOnce(t, node, exp, 1)
	cluster.AwaitEvents(t, exp, stall.TemplateChanged)

	templates.Data["job"] = string(admitted)
	testenv.Must(t, cluster.Client.Update(t.Context(), templates))
	awaitEnd(t, exp, budgetSpent)
	checkConditions(t, exp.Status.Conditions, "Created=True", "Running=False", "Succeeded=True")
}

func TestAJobThatCannotStartStallsItsExperiment(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: usher.Namespace, Name: "no-jobs"}}
	quota.Spec.Hard = corev1.ResourceList{"count/jobs.batch": resource.MustParse("0")}
	create(t, quota)
	patchStatus(t, quota, `{"hard":{"count/jobs.batch":"0"},"used":{"count/jobs.batch":"0"}}`)
	exp := builders.Experiment(usher.Namespace, "stuck", 1, 1)
	create(t, exp)
	testenv.Contains(t, awaitStall(t, exp, stall.JobRefused), "exceeded quota: no-jobs")
	if exp.Status.TrialsPending != 1 {
		t.Errorf("status: %+v", exp.Status)
	}

	testenv.Must(t, cluster.Client.Delete(t.Context(), quota))
	job := awaitJobs(t, exp.Namespace, 1)[0]
	job.APIVersion, job.Kind = "batch/v1", "Job"
	pod := podOf(t, &job, job.Spec.Template.Labels, "train")
	patchStatus(t, pod, `{"containerStatuses":[{"name":"train","state":{"waiting":{"reason":"ImagePullBackOff","message":"no such image"}}}]}`)
	testenv.Contains(t, awaitStall(t, exp, stall.PodPending), pod.Name, "ImagePullBackOff: no such image")

	patchStatus(t, pod, `{"phase":"Running","containerStatuses":[{"name":"train","state":{"running":{}}}]}`)
	await(t, exp, "no stall", func() bool { return lastCondition(exp.Status.Conditions) == "Running/ExperimentRunning" })
}

func TestATemplateThatTheAPIServerRejectsDoesNotSpendTheBudget(t *testing.T) {
	t.Parallel()
	exp := builders.Experiment(cluster.Namespace(t), "invalid", 1000, 5)
	testenv.Must(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, int64(-1), "spec", "backoffLimit"))
	create(t, exp)
	cluster.UsherIn(t, []string{exp.Namespace}, "--experiments=full")
	testenv.Contains(t, awaitStall(t, exp, stall.JobRefused), "spec.backoffLimit")
	if s := exp.Status; s.TrialsFailed < 10 || s.Trials >= 15 {
		t.Errorf("status: %+v", s)
	}
}

// Such an Experiment was stored while Usher was not there to deny it.
func TestWhatAdmissionWouldHaveDeniedDoesNotRun(t *testing.T) {
	t.Parallel()
	own, other := cluster.Namespace(t), cluster.Namespace(t)
	inOwn, notAllowed, katibOnly := builders.Experiment(own, "own", 1, 1), builders.Experiment(other, "job", 1, 1), builders.Experiment(other, "push", 1, 1)
	katibOnly.Spec.MetricsCollectorSpec = &v1beta1.MetricsCollectorSpec{Collector: &v1beta1.CollectorSpec{Kind: v1beta1.PushCollector}}
	create(t, inOwn)
	create(t, notAllowed)
	create(t, katibOnly)
	usher, err := cluster.Install(t.Context(), []string{own, other}, "--experiments=full")
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, usher.Uninstall(context.Background())) })
	usher.Add(t, "--namespace="+own, "--service-account="+usher.ServiceAccount, "--trial-kinds=TFJob.kubeflow.org")

	awaitStall(t, inOwn, stall.OwnNamespace)
	testenv.Contains(t, awaitStall(t, notAllowed, stall.KindNotAllowed), "Job.batch", "--trial-kinds")
	testenv.Contains(t, awaitStall(t, katibOnly, stall.Unsupported), "Push")
	awaitJobs(t, own, 0)
	awaitJobs(t, other, 0)
}

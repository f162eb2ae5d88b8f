package admit_test

import (
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/builders"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

func podWith(container string, labels map[string]string) *corev1.Pod {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: container, Image: "registry.example/a:1"}}}}
	pod.Labels = labels
	return pod
}

func TestPodsOfApplicationsAndTrials(t *testing.T) {
	app := builders.SparkApplication(namespace, "pi")
	app.Spec.Executor.Env, app.Status.SubmissionID = []corev1.EnvVar{{Name: "FROM_THE_SPEC", Value: "1"}}, "current"
	executor := func(submission string) *corev1.Pod {
		return podWith("spark-kubernetes-executor", map[string]string{
			spark.LabelLaunchedByOperator: "true", spark.LabelSparkRole: spark.RoleExecutor, spark.LabelAppName: app.Name, spark.LabelSubmissionID: submission,
		})
	}
	trial := builders.Trial(builders.Experiment(namespace, "tune", 4, 2), 0)
	trial.UID = "trial-uid"
	unowned := podWith("train", map[string]string{katib.LabelTrialName: trial.Name})
	owned := edit(unowned, fmt.Sprintf(
		`{"metadata": {"ownerReferences": [{"apiVersion": "kubeflow.org/v1beta1", "kind": "Trial", "name": %q, "uid": %q, "controller": true}]}}`, trial.Name, trial.UID))
	jobSetPod := podWith("train", map[string]string{"jobset.sigs.k8s.io/jobset-name": trial.Name})
	sparkPods, trialPods := routes.SparkPods.Path, routes.TrialPods.Path

	for name, test := range map[string]struct {
		request request
		err     error
		want    want
	}{
		"an executor":                       {request{path: sparkPods, object: executor("current")}, nil, want{patch: "FROM_THE_SPEC"}},
		"an executor of an old submission":  {request{path: sparkPods, object: executor("old")}, nil, want{failed: true}},
		"an executor in another namespace":  {request{path: sparkPods, object: executor("current"), namespace: "other"}, nil, want{failed: true}},
		"an executor, with no API server":   {request{path: sparkPods, object: executor("current")}, errDown, want{failed: true}},
		"an update of an executor":          {request{path: sparkPods, object: executor("current"), old: executor("current")}, nil, want{}},
		"a pod that is no executor":         {request{path: sparkPods, object: unowned}, nil, want{}},
		"a trial's pod":                     {request{path: trialPods, object: owned}, nil, want{patch: katib.EnvTrialName}},
		"a pod with only the trial's label": {request{path: trialPods, object: unowned}, nil, want{}},
		"a pod whose trial is gone":         {request{path: trialPods, object: owned, namespace: "other"}, nil, want{}},
		"a trial's pod, with no API server": {request{path: trialPods, object: owned}, errDown, want{failed: true}},
		"a JobSet pod, with no API server":  {request{path: trialPods, object: jobSetPod}, errDown, want{}},
		"an update of a trial's pod":        {request{path: trialPods, object: owned, old: unowned}, nil, want{}},
		"a pod with no metadata":            {request{path: trialPods, object: struct{}{}}, nil, denied(field.ErrorTypeRequired, "metadata")},
	} {
		t.Run(name, func(t *testing.T) {
			c := &cluster{objects: []client.Object{app.DeepCopy(), trial.DeepCopy()}, err: test.err}
			test.want.check(t, test.request.send(t, c.webhooks(modes.Full)...))
		})
	}
}

func TestPodTemplatesGetOnlyWarnings(t *testing.T) {
	podPlacer := &placer.Placer{Resolver: must(imagearch.New(imagearch.Flags{}, imagearch.Options{Offline: true})), OnlyIn: []string{namespace}}
	for _, override := range []string{"arm=arm64", "intel=amd64"} {
		if err := podPlacer.Policy.Overrides.Set(override); err != nil {
			t.Fatal(err)
		}
	}
	deployment := func(images ...string) *appsv1.Deployment {
		d := &appsv1.Deployment{}
		for _, image := range images {
			d.Spec.Template.Spec.Containers = append(d.Spec.Template.Spec.Containers, corev1.Container{Image: image})
		}
		return d
	}
	for name, test := range map[string]struct {
		audit   bool
		request request
		warning string
	}{
		"images that fit":               {false, request{object: deployment("arm")}, ""},
		"an unknown image":              {false, request{object: deployment("other")}, ""},
		"a conflict":                    {false, request{object: deployment("arm", "intel")}, "its pods will not be placed"},
		"an update to a conflict":       {false, request{object: deployment("arm", "intel"), old: deployment("arm")}, "its pods will not be placed"},
		"a namespace that is not ours":  {false, request{object: deployment("arm", "intel"), namespace: "other"}, ""},
		"a template of the wrong shape": {false, request{object: edit(deployment(), `{"spec": {"template": {"spec": 1}}}`)}, "not placed"},
		"audit mode":                    {true, request{object: deployment("arm")}, "audit: would place the pod on arm64"},
		"audit mode, an unknown image":  {true, request{object: deployment("other")}, "pull Secrets"},
	} {
		t.Run(name, func(t *testing.T) {
			test.request.path = routes.PodTemplates.Path
			webhook := admit.PodTemplates{Placer: podPlacer, Budget: time.Minute, Audit: test.audit, Serves: podPlacer.Serves}.Webhook()
			want{warning: test.warning}.check(t, test.request.send(t, webhook))
		})
	}
}

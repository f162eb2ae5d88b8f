//go:build live

package live

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// TestWhy asks, as a user with the role view in one namespace, about objects that the real scheduler, kubelet and controllers hold up.
func TestWhy(t *testing.T) {
	namespace := newNamespace(t, "why")
	createPlacementNode(t, namespace, "arm64")
	installUsher(t, values{"spark.drivers.namespaces": []string{namespace}})
	noError(t, kube.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "viewer"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "viewer"}},
	}))
	for _, object := range troubledObjects(t, namespace) {
		noError(t, kube.Create(t.Context(), object))
	}
	ask := func(t *testing.T, args string, exit int, words ...string) (answer string) {
		eventually(t, "usher why "+args+" is right", func(ctx context.Context) error {
			all := append(strings.Fields(args), "-n", namespace, "--insecure-registry="+registryHost, "--allowed-registry="+registryHost)
			command := exec.CommandContext(ctx, builders.Must(testenv.UsherProgram()), append([]string{"why"}, all...)...)
			output, err := command.CombinedOutput()
			if answer = string(output); command.ProcessState.ExitCode() != exit || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(answer, word) }) {
				return errors.Join(err, fmt.Errorf("want the exit code %d and %q in:\n%s", exit, words, answer))
			}
			return nil
		})
		t.Log("\n" + answer)
		return answer
	}

	for _, c := range []struct {
		object string
		exit   int
		words  []string
	}{
		{"pod/healthy", 0, []string{"Nothing is wrong with Pod"}},
		{"deploy/healthy", 0, []string{"Nothing is wrong with Deployment", "1 of 1 pods are ready"}},
		{"job/done", 0, []string{"Nothing is wrong with Job", "completed"}},
		{"experiment/done", 0, []string{"Nothing is wrong with Experiment"}},
		{"pod/gated", 0, []string{"is waiting", "The scheduling gate example.com/hold"}},
		{"deploy/pinned", 1, []string{"is stuck", "Pod pinned-", "pod's own selector", "Usher added a node affinity for amd64", "why/amd64:1 is built for amd64, ppc64le", "Nodes were not checked"}},
		{"pod/foreign", 1, []string{"Usher could not place it", `why/s390x:1" has s390x`, "Build every image"}},
		{"pod/huge", 1, []string{"Insufficient cpu", "Lower the pod's requests"}},
		{"sts/no-image", 1, []string{"Pod no-image-0: Container main cannot start", "why/absent:1", "Check the image's name"}},
		{"pod/no-secret", 1, []string{`secret "absent" not found`, "Create the Secret"}},
		{"pod/no-volume", 1, []string{`configmap "absent" not found`, "Create the Secret, ConfigMap or volume"}},
		{"pod/no-command", 1, []string{"/no/such/program", "command exists in the image"}},
		{"deploy/crashing", 1, []string{"exited with code 3", "| cannot reach the database", "kubectl logs pod/crashing-"}},
		{"deploy/no-account", 1, []string{"cannot create a pod", `serviceaccount "absent" not found`}},
		{"job/failing", 1, []string{"has failed", "BackoffLimitExceeded", "exited with code 7", "| bad input"}},
		{"cronjob/failing-often", 1, []string{"Job failing-often-", "exited with code 7"}},
		{"pod/unready", 1, []string{"is stuck", "Readiness probe failed"}},
		{"pod/no-scheduler", 1, []string{"The scheduler absent has not looked at it"}},
		{"sparkapp/too-large", 1, []string{"Its driver does not run", "Pod too-large-driver", "Insufficient cpu"}},
		{"sparkapp/no-account", 1, []string{"has failed", `serviceaccount "absent" not found`}},
		{"scheduledsparkapp/no-account", 1, []string{"Its last run to end has failed", "SparkApplication no-account-", `serviceaccount "absent" not found`}},
		{"sparkconnect/no-image", 1, []string{"is stuck", "Pod no-image-server", "why/absent:1"}},
		{"experiment/crashing", 1, []string{"has failed", "Trial crashing-", "| no module named torch"}},
		{"experiment/silent", 1, []string{"has failed", "Trial silent-", "Make the program report the objective"}},
		{"experiment/no-image", 1, []string{"is stuck", "Pod no-image-", "why/absent:1"}},
	} {
		t.Run(c.object, func(t *testing.T) { ask(t, c.object+" --as=viewer", c.exit, c.words...) })
	}
	t.Run("a trial", func(t *testing.T) {
		var trials katib.TrialList
		noError(t, kube.List(t.Context(), &trials, client.InNamespace(namespace), client.MatchingLabels{katib.LabelExperimentName: "no-image"}))
		ask(t, "trial/"+trials.Items[0].Name+" --as=viewer -o json", 1, `"verdict": "Stuck"`, `"kind": "Job"`, `"kind": "Pod"`)
	})
	t.Run("with the right to list nodes", func(t *testing.T) {
		ask(t, "deploy/pinned", 1, "is built for amd64, ppc64le", "could otherwise use: 1 arm64", "Build the image for the other architecture")
		if answer := ask(t, "pod/no-such-pool", 1, "node affinity/selector"); strings.Contains(answer, "Usher") {
			t.Error("placement is blamed for the pod's own selector")
		}
	})
}

func troubledObjects(t *testing.T, namespace string) []client.Object {
	image := func(repository string, platforms ...string) string {
		reference := builders.Must(name.NewTag(registryHost+"/why/"+repository+":1", name.Insecure))
		if len(platforms) > 0 {
			noError(t, remote.WriteIndex(reference, testregistry.Index(platforms...), remote.WithContext(t.Context())))
		}
		return reference.String()
	}
	meta := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}}
	}
	type edit = func(*corev1.PodSpec, *corev1.Container)
	template := func(name, script string, change edit) corev1.PodTemplateSpec {
		spec := corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(0)), Containers: []corev1.Container{{Name: "main", Image: shellImage(t), Command: []string{"sh", "-c", script}}}}
		if change != nil {
			change(&spec, &spec.Containers[0])
		}
		return corev1.PodTemplateSpec{ObjectMeta: meta(name), Spec: spec}
	}
	const sleep = "sleep 3600"
	pod := func(name string, change edit) client.Object {
		return &corev1.Pod{ObjectMeta: meta(name), Spec: template(name, sleep, change).Spec}
	}
	deployment := func(name, script string, change edit) client.Object {
		return &appsv1.Deployment{ObjectMeta: meta(name), Spec: appsv1.DeploymentSpec{Selector: metav1.SetAsLabelSelector(meta(name).Labels), Template: template(name, script, change)}}
	}
	job := func(name, script string) batchv1.JobSpec {
		return batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: template(name, script, func(s *corev1.PodSpec, _ *corev1.Container) { s.RestartPolicy = corev1.RestartPolicyNever })}
	}
	experiment := func(name, script string) *katib.Experiment {
		exp := scriptExperiment(t, namespace, name, script, "a")
		noError(t, unstructured.SetNestedField(exp.Spec.TrialTemplate.TrialSpec.Object, int64(0), "spec", "backoffLimit"))
		return exp
	}
	noImage, tooLarge, noAccount := experiment("no-image", ""), sparkPi(t), sparkPi(t)
	trainingContainer(t, noImage)["image"], tooLarge.Driver.CoreRequest, noAccount.Driver.ServiceAccount = image("absent"), new("5000"), new("absent")
	absent, amd64 := corev1.LocalObjectReference{Name: "absent"}, image("amd64", "linux/amd64", "linux/ppc64le")

	return []client.Object{
		pod("healthy", nil),
		pod("gated", func(s *corev1.PodSpec, _ *corev1.Container) {
			s.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/hold"}}
		}),
		pod("foreign", func(_ *corev1.PodSpec, c *corev1.Container) { c.Image = image("s390x", "linux/s390x") }),
		pod("huge", func(_ *corev1.PodSpec, c *corev1.Container) {
			c.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5000")}
		}),
		pod("no-such-pool", func(s *corev1.PodSpec, c *corev1.Container) {
			s.NodeSelector, c.Image = map[string]string{placementPool: "absent"}, amd64
		}),
		pod("no-secret", func(_ *corev1.PodSpec, c *corev1.Container) {
			c.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: absent}}}
		}),
		pod("no-volume", func(s *corev1.PodSpec, c *corev1.Container) {
			s.Volumes = []corev1.Volume{{Name: "v", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: absent}}}}
			c.VolumeMounts = []corev1.VolumeMount{{Name: "v", MountPath: "/v"}}
		}),
		pod("no-command", func(_ *corev1.PodSpec, c *corev1.Container) { c.Command = []string{"/no/such/program"} }),
		pod("no-scheduler", func(s *corev1.PodSpec, _ *corev1.Container) { s.SchedulerName = "absent" }),
		pod("unready", func(_ *corev1.PodSpec, c *corev1.Container) {
			c.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"false"}}}}
		}),
		deployment("healthy", sleep, nil),
		deployment("crashing", "echo cannot reach the database; exit 3", nil),
		deployment("no-account", sleep, func(s *corev1.PodSpec, _ *corev1.Container) { s.ServiceAccountName = "absent" }),
		deployment("pinned", sleep, func(s *corev1.PodSpec, c *corev1.Container) {
			s.NodeSelector, s.Tolerations, c.Image = map[string]string{placementPool: namespace}, []corev1.Toleration{{Operator: corev1.TolerationOpExists}}, amd64
		}),
		&appsv1.StatefulSet{ObjectMeta: meta("no-image"), Spec: appsv1.StatefulSetSpec{
			Selector: metav1.SetAsLabelSelector(meta("no-image").Labels),
			Template: template("no-image", sleep, func(_ *corev1.PodSpec, c *corev1.Container) { c.Image = image("absent") }),
		}},
		&batchv1.Job{ObjectMeta: meta("done"), Spec: job("done", "true")},
		&batchv1.Job{ObjectMeta: meta("failing"), Spec: job("failing", "echo bad input; exit 7")},
		&batchv1.CronJob{ObjectMeta: meta("failing-often"), Spec: batchv1.CronJobSpec{Schedule: "* * * * *", JobTemplate: batchv1.JobTemplateSpec{Spec: job("failing-often", "exit 7")}}},
		&spark.SparkApplication{ObjectMeta: meta("too-large"), Spec: tooLarge},
		&spark.SparkApplication{ObjectMeta: meta("no-account"), Spec: noAccount},
		&spark.ScheduledSparkApplication{ObjectMeta: meta("no-account"), Spec: spark.ScheduledSparkApplicationSpec{Schedule: "* * * * *", Template: noAccount}},
		&v1alpha1.SparkConnect{ObjectMeta: meta("no-image"), Spec: v1alpha1.SparkConnectSpec{SparkVersion: "4.1.2", Image: new(image("absent"))}},
		noImage, experiment("done", "echo loss=1"), experiment("crashing", "echo no module named torch; exit 1"), experiment("silent", "echo nothing"),
	}
}

package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// mountAnnotations plays the kubelet: it writes the pod's downward API volumes, and returns its arguments with those paths.
func mountAnnotations(t *testing.T, pod corev1.PodTemplateSpec) []string {
	t.Helper()
	container := pod.Spec.Containers[0]
	args := slices.Clone(container.Args)
	for _, mount := range container.VolumeMounts {
		volume := pod.Spec.Volumes[slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		if volume.DownwardAPI == nil {
			continue
		}
		dir := t.TempDir()
		for _, item := range volume.DownwardAPI.Items {
			key := strings.Split(item.FieldRef.FieldPath, "'")[1]
			testenv.Must(t, os.WriteFile(filepath.Join(dir, item.Path), []byte(pod.Annotations[key]), 0o600))
		}
		for i := range args {
			args[i] = strings.Replace(args[i], mount.MountPath, dir, 1)
		}
	}
	return args
}

func TestBadSparkDefaultsFailTheInstall(t *testing.T) {
	t.Parallel()
	program, err := testenv.WebhookProgram()
	testenv.Must(t, err)
	check := func(defaults string) error {
		jobs := slices.DeleteFunc(all[batchv1.Job](t, render(t, "spark: {defaults: "+defaults+"}"), "Job"), func(job batchv1.Job) bool {
			return job.Annotations["helm.sh/hook"] != "pre-install,pre-upgrade"
		})
		if len(jobs) != 1 {
			t.Fatalf("%d Jobs run before an install, want 1", len(jobs))
		}
		_, err := run(nil, program, mountAnnotations(t, jobs[0].Spec.Template)...)
		return err
	}
	testenv.Must(t, check(`{timeToLiveSeconds: 2592000, sparkConf: {spark.eventLog.enabled: "true"}}`))
	wantError(t, check("{driver: {memroy: 1g}}"), "spark.defaults", "memroy")
}

func TestSparkValuesReachTheServer(t *testing.T) {
	t.Parallel()
	withEachHelm(t, func(t *testing.T, h helm) {
		args := mountAnnotations(t, podTemplatesOf(t, h.render(t, `
crds: {install: false}
spark:
  defaults: {timeToLiveSeconds: 2592000, sparkConf: {spark.note: "<no value> $(HOME) {{ .Values }}\n"}}
  historyURLFormat: https://history.example/{{$appId}}
  networkPolicy: true
  readDriverLogs: false
  ingress: {urlFormat: "{{$appName}}.example", gateway: edge/web/https, annotations: {note: $(HOME)}}`))[0])
		for _, flag := range []string{
			"--spark-history-url-format=https://history.example/{{$appId}}", "--spark-network-policy=true", "--spark-driver-logs=false",
			"--spark-gateway=edge/web/https", "--spark-ingress-annotation=note=$$(HOME)", "--spark-allow-service-annotations=*",
		} {
			if !slices.Contains(args, flag) {
				t.Errorf("the server's flags %q lack %s", args, flag)
			}
		}
		_, file, _ := strings.Cut(strings.Join(args, "\n"), "--spark-defaults=")
		file, _, _ = strings.Cut(file, "\n")
		text, err := os.ReadFile(file)
		testenv.Must(t, err)
		if want := `{"sparkConf":{"spark.note":"\u003cno value\u003e $(HOME) {{ .Values }}\n"},"timeToLiveSeconds":2592000}`; string(text) != want {
			t.Errorf("the server reads the defaults %s, want %s", text, want)
		}
	})
}

// A SparkConnect server of the Spark operator has executors that belong to no application.
func TestOnlyAnApplicationsExecutorsCallTheWebhook(t *testing.T) {
	t.Parallel()
	var selectors []labels.Selector
	for _, hook := range webhooksOf(t, render(t, "")) {
		if *hook.ClientConfig.Service.Path == "/mutate/spark-pods" {
			selectors = append(selectors, builders.Must(metav1.LabelSelectorAsSelector(hook.ObjectSelector)))
		}
	}
	for owner, want := range map[string]bool{spark.LabelAppName: true, "sparkoperator.k8s.io/connect-name": false} {
		executor := labels.Set{spark.LabelLaunchedByOperator: "true", spark.LabelSparkRole: spark.RoleExecutor, owner: "pi"}
		if got := slices.ContainsFunc(selectors, func(s labels.Selector) bool { return s.Matches(executor) }); got != want {
			t.Errorf("an executor labelled %s calls the webhook: %t", executor, got)
		}
	}
}

// The commands are those of docs/operations.md.
func TestANamespacesAdminCanOnboardItsTeam(t *testing.T) {
	testenv.Must(t, helm4.upgrade(t, "{certs: {provider: self}, crds: {install: false}}"))
	namespace := cluster.Namespace(t)
	// No controller here gathers these into the role admin.
	for _, role := range []string{"admin", "edit", "view"} {
		kubectl(t, "", "create", "rolebinding", role, "--namespace", namespace, "--clusterrole=system:aggregate-to-"+role, "--user=lead")
	}
	as := func(user, command string) error {
		_, err := run(nil, cluster.Kubectl, append(strings.Fields(command), "--as", user, "--namespace", namespace, "--kubeconfig", cluster.Kubeconfig, "--cache-dir", t.TempDir())...)
		return err
	}
	for _, command := range []string{"create serviceaccount spark", "create rolebinding spark --clusterrole usher-spark-driver --serviceaccount " + namespace + ":spark"} {
		testenv.Eventually(t, func() error { return as("lead", command) })
	}
	driver := fmt.Sprintf("system:serviceaccount:%s:spark", namespace)
	for _, request := range []string{"create pods", "watch pods", "create configmaps", "deletecollection services", "deletecollection persistentvolumeclaims"} {
		testenv.Eventually(t, func() error { return as(driver, "auth can-i "+request) })
	}
	wantError(t, as(driver, "get secrets"), "forbidden")
}

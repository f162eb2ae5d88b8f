package tenants_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
)

const secret = "tangerine"

func TestNamesAloneRevealNoApplication(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--spark=full")
	app := create(t, example(t, "spark-pi.yaml", usher.Namespace, "etl", `{"spec": {"executor": {"env": [{"name": "KEY", "value": "`+secret+`"}]}}}`))
	submission := await(t, app, "status.submissionID", "-").Get("status.submissionID").Str
	ask := func(app, submission string) string {
		said, _ := call(t, usher, "/mutate/spark-pods", example(t, "pod.yaml", usher.Namespace, "x", fmt.Sprintf(`{"metadata": {"labels": {
			"sparkoperator.k8s.io/launched-by-spark-operator": "true", "spark-role": "executor",
			"sparkoperator.k8s.io/app-name": %q, "sparkoperator.k8s.io/submission-id": %q}}}`, app, submission)))
		return said
	}
	testenv.Contains(t, ask("etl", submission), secret)
	for _, guess := range []string{"", "wrong"} {
		if said, absent := ask("etl", guess), ask("absent", guess); said != absent {
			t.Errorf("the answer for an application is %s, and for none %s", said, absent)
		}
	}
}

func TestNamesAloneRevealNoTrial(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	exp := builders.Experiment(usher.Namespace, "bowl", 1, 1)
	exp.Labels = map[string]string{"customer": secret}
	trial := await(t, create(t, exp), "status.runningTrialList.0", "bowl-").Get("status.runningTrialList.0").Str
	job := &batchv1.Job{}
	testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: usher.Namespace, Name: trial}, job))
	ask := func(uid string) string {
		said, _ := call(t, usher, "/mutate/trial-pods", example(t, "pod.yaml", usher.Namespace, "x", fmt.Sprintf(`{"metadata": {
			"labels": {"katib.kubeflow.org/trial": %[1]q},
			"ownerReferences": [{"apiVersion": "batch/v1", "kind": "Job", "name": %[1]q, "uid": %q, "controller": true}]}}`, trial, uid)))
		return said
	}
	testenv.Contains(t, ask(string(job.UID)), secret)
	checkAbsent(t, ask("a guess"), secret)
}

func TestNamesAloneRevealNoConfigMap(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	data := map[string]string{
		"password": secret,
		"job":      `{"apiVersion": "batch/v1", "kind": "Job", "spec": {"` + secret + `": "${trialParameters.` + secret + `}"}}`,
	}
	create(t, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: usher.Namespace, Name: "theirs"}, Data: data})
	sum := func(key string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(data[key]))) }
	ask := func(route, key, digest string) string {
		said, _ := call(t, usher, route, example(t, "experiment-tpe.yaml", usher.Namespace, "x", fmt.Sprintf(`{"spec": {"trialTemplate": {"trialSpec": null,
			"configMap": {"configMapNamespace": %q, "configMapName": "theirs", "templatePath": %q, "digest": %q}}}}`, usher.Namespace, key, digest)))
		return said
	}
	for key := range data {
		patch := ask("/mutate/experiments", key, "")
		checkAbsent(t, patch, sum(key))
		_, pin, _ := strings.Cut(patch, `/digest","value":"`)
		pin, _, _ = strings.Cut(pin, `"`)
		for _, digest := range []string{"", "sha256:wrong", pin} {
			checkAbsent(t, ask("/validate/experiments", key, digest), sum(key), secret)
		}
	}
	if right, wrong := ask("/validate/experiments", "password", "sha256:"+sum("password")), ask("/validate/experiments", "password", "sha256:0"); right != wrong {
		t.Errorf("a right guess gets %s, and a wrong one %s", right, wrong)
	}
	// A caller who has the text may see its errors.
	testenv.Contains(t, ask("/validate/experiments", "job", "sha256:"+sum("job")), "configMap[job].spec."+secret)
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/admission/probe"
	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	examples = "../../examples/"
	// ownedPod is an executor of the application "pi" and a pod of the Trial "t", so every route of pods works on it.
	ownedPod = `{"metadata": {"namespace": "team", "annotations": {"a": "b"}, "ownerReferences": [{"controller": true, "uid": "t"}], "labels": {
			"katib.kubeflow.org/trial": "t", "spark-role": "executor", "sparkoperator.k8s.io/launched-by-spark-operator": "true",
			"sparkoperator.k8s.io/app-name": "pi", "sparkoperator.k8s.io/submission-id": "s"}},
		"spec": {"nodeSelector": {"a": "b"}, "tolerations": [{"key": "a"}], "volumes": [{"name": "v", "emptyDir": {"sizeLimit": "1Gi"}}],
			"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
				{"matchExpressions": [{"key": "kubernetes.io/arch", "operator": "NotIn", "values": ["s390x"]}]}]}}},
			"containers": [{"name": "train", "image": "registry.example/vendor/agent:3", "args": ["a b"], "env": [{"name": "A"}],
				"volumeMounts": [{"name": "v", "mountPath": "/v"}], "resources": {"limits": {"cpu": "1"}}}]}}`
	overridden = `{"metadata": {"annotations": {"usher.dev/spark-overrides": "{\"container\": \"web\", \"memoryLimit\": \"1e-9999\"}"}, "labels": {
		"usher.dev/spark-pod": "incomplete", "spark-role": "executor", "sparkoperator.k8s.io/launched-by-spark-operator": "true"}}}`
	trialObject = `{"apiVersion": "kubeflow.org/v1beta1", "kind": "Trial", "metadata": {"namespace": "team", "name": "t", "uid": "t", "labels": {"a": "b"}},
		"spec": {"objective": {"type": "minimize", "objectiveMetricName": "loss", "additionalMetricNames": ["a"]}, "primaryContainerName": "train",
			"parameterAssignments": [{"name": "x", "value": "1"}], "successCondition": "status.conditions.#(type==\"Complete\")#",
			"metricsCollector": {"collector": {"kind": "File"}, "source": {"fileSystemPath": {"path": "/v/m.log"}, "filter": {"metricsFormat": ["(a)=(b)"]}}},
			"runSpec": {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "t"}, "spec": {"template": {"spec": {"containers": [{"name": "train"}]}}}}},
		"status": {"startTime": "2026-01-01T00:00:00Z", "conditions": [{"type": "Succeeded", "status": "True"}]}}`
	suggestionObject = `{"apiVersion": "kubeflow.org/v1beta1", "kind": "Suggestion", "metadata": {"name": "s"},
		"spec": {"requests": 1, "algorithm": {"algorithmName": "tpe", "algorithmSettings": [{"name": "random_state", "value": "1"}]}}}`
)

// seedObjects returns objects of every kind that Usher reviews, which between them use most fields.
func seedObjects(tb testing.TB) [][]byte {
	tb.Helper()
	text, err := os.ReadFile("../../internal/spark/sparksubmit/testdata/every-field.yaml")
	testenv.Must(tb, err)
	specs, err := yaml.YAMLToJSON(text)
	testenv.Must(tb, err)
	objects := [][]byte{
		manifestJSON(tb, examples+"pod.yaml", ownedPod),
		manifestJSON(tb, examples+"pod.yaml", overridden),
		manifestJSON(tb, examples+"deployment.yaml", "{}"),
		manifestJSON(tb, examples+"spark-nightly.yaml", "{}"),
		manifestJSON(tb, examples+"experiment-tpe.yaml", "{}"),
		manifestJSON(tb, examples+"experiment-spark.yaml", "{}"),
		manifestJSON(tb, examples+"experiment-tpe.yaml", `{"spec": {"trialTemplate": {"trialSpec": null,
			"configMap": {"configMapNamespace": "team", "configMapName": "templates", "templatePath": "job"}}}}`),
		[]byte(trialObject),
		[]byte(suggestionObject),
	}
	for _, spec := range gjson.ParseBytes(specs).Array() {
		objects = append(objects, manifestJSON(tb, examples+"spark-pi.yaml", `{"spec": `+spec.Raw+`}`))
	}
	return objects
}

// FuzzReviews sends a review to every route. None may panic, or cost more than the review's size warrants.
func FuzzReviews(f *testing.F) {
	previous := slog.Default()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	defer slog.SetDefault(previous)
	routes := everyRoute(f)
	for _, object := range seedObjects(f) {
		kind, err := json.Marshal(metav1.GroupVersionKind(schema.FromAPIVersionAndKind(gjson.GetBytes(object, "apiVersion").Str, gjson.GetBytes(object, "kind").Str)))
		testenv.Must(f, err)
		const envelope = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request":
			{"uid": "1", "namespace": "team", "userInfo": {"username": "usher"}, "kind": %s, "operation": %q, "object": %s, "oldObject": %s}}`
		created := fmt.Appendf(nil, envelope, kind, "CREATE", object, "null")
		f.Add(fmt.Appendf(nil, envelope, kind, "UPDATE", object, `{"spec": {}}`), uint16(0), uint16(0))
		_, places := widen(created, 0, 0)
		for pick := range places + 1 {
			f.Add(created, pick, uint16(*seedWidth))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, pick, times uint16) {
		body, _ = widen(body, pick, times)
		for _, route := range slices.Sorted(maps.Keys(routes)) {
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, route, bytes.NewReader(body))
			request.Header.Set("Content-Type", "application/json")
			answer := httptest.NewRecorder()
			checkCost(t, len(body), func() { routes[route].ServeHTTP(answer, request) })
			if answer.Code >= http.StatusInternalServerError || strings.Contains(answer.Body.String(), route+" panicked") || t.Failed() {
				t.Fatalf("%s answered %d %.300s", route, answer.Code, answer.Body)
			}
		}
	})
}

func everyRoute(tb testing.TB) map[string]http.Handler {
	tb.Helper()
	trial, app := &katib.Trial{}, &spark.SparkApplication{}
	testenv.Must(tb, json.Unmarshal([]byte(trialObject), trial))
	testenv.Must(tb, json.Unmarshal(manifestJSON(tb, examples+"spark-tuned.yaml", `{"metadata": {"namespace": "team", "name": "pi"}, "status": {"submissionID": "s"}}`), app))
	templates := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "templates"},
		Data:       map[string]string{"job": gjson.GetBytes(manifestJSON(tb, examples+"experiment-tpe.yaml", "{}"), "spec.trialTemplate.trialSpec").Raw},
	}
	cluster := fake.NewClientBuilder().WithScheme(goTypes).WithRESTMapper(testrestmapper.TestOnlyStaticRESTMapper(goTypes)).WithObjects(trial, app, templates).Build()
	routes := review.NewMetrics(nil).Routes(probe.Webhooks()...)
	for _, component := range newComponents(tb, cluster) {
		maps.Copy(routes, component.Routes)
	}
	return routes
}

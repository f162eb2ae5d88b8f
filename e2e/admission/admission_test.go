// Package admission_test tests what all routes have in common.
package admission_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

// startUsher runs every component for a new namespace, with the images of examples/ in a registry.
func startUsher(t *testing.T, flags ...string) *testenv.Usher {
	t.Helper()
	registry, registryFlags := testregistry.StartForExamples()
	t.Cleanup(registry.Close)
	return cluster.Usher(t, append(append(append(registryFlags, "--lookup-budget=20s"), testenv.AllComponents...), flags...)...)
}

func send(t *testing.T, usher *testenv.Usher, method, route, contentType, body string) (status int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, usher.URL()+route, strings.NewReader(body))
	testenv.Must(t, err)
	request.Header.Set("Content-Type", contentType)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: usher.Authority.Pool()}}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	testenv.Must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	testenv.Must(t, err)
	return response.StatusCode, string(text)
}

func reviewOf(usher *testenv.Usher, kind schema.GroupVersionKind, object string) string {
	encodedKind, _ := json.Marshal(metav1.GroupVersionKind(kind))
	return fmt.Sprintf(`{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"uid": "7", "operation": "CREATE", "namespace": %q, "kind": %s, "object": %s}}`, usher.Namespace, encodedKind, object)
}

// ask sends the creation of an object straight to a route, past the API server's pruning.
func ask(t *testing.T, usher *testenv.Usher, route string, kind schema.GroupVersionKind, object string) *admissionv1.AdmissionResponse {
	t.Helper()
	status, text := send(t, usher, http.MethodPost, route, "application/json", reviewOf(usher, kind, object))
	var answer admissionv1.AdmissionReview
	if err := json.Unmarshal([]byte(text), &answer); err != nil || status != http.StatusOK || answer.Response == nil || answer.Response.UID != "7" {
		t.Fatalf("%s answered %d %.300s", route, status, text)
	}
	return answer.Response
}

func kindAt(path string) schema.GroupVersionKind {
	return routes.All[slices.IndexFunc(routes.All, func(route routes.Route) bool { return route.Path == path })].Kind
}

func TestABadReviewGetsAClearAnswerOnEveryRoute(t *testing.T) {
	t.Parallel()
	usher := startUsher(t)
	const post, jsonType = http.MethodPost, "application/json"
	for _, r := range routes.All {
		route, kind := r.Path, r.Kind
		whole := reviewOf(usher, kind, "{}")
		for _, c := range []struct {
			method, contentType, body string
			status                    int
			says                      string
		}{
			{http.MethodGet, jsonType, "", http.StatusMethodNotAllowed, "POST"},
			{post, "text/plain", whole, http.StatusUnsupportedMediaType, jsonType},
			{post, jsonType, "", http.StatusBadRequest, "empty"},
			{post, jsonType, whole[:len(whole)-3], http.StatusBadRequest, "not an AdmissionReview"},
			{post, jsonType, reviewOf(usher, kind, strings.Repeat("[", 1<<20)), http.StatusBadRequest, "not an AdmissionReview"},
			{post, jsonType, `{"apiVersion": "v1", "kind": "Pod"}`, http.StatusBadRequest, "send an AdmissionReview"},
			{post, jsonType, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}`, http.StatusBadRequest, "no request"},
			{post, jsonType, strings.Repeat(" ", review.MaxBodyBytes+1), http.StatusRequestEntityTooLarge, "7 MiB"},
		} {
			if status, text := send(t, usher, c.method, route, c.contentType, c.body); status != c.status || !strings.Contains(text, c.says) {
				t.Errorf("%s answered %d %.200q, want %d and %q", route, status, text, c.status, c.says)
			}
		}

		// Placement alone fails open.
		failsOpen := route == "/mutate/pods" || route == "/validate/pod-templates"
		wrongKind := ask(t, usher, route, schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, "{}")
		if said := wrongKind.String(); wrongKind.Allowed != failsOpen || wrongKind.Patch != nil || !strings.Contains(said, "Secret") {
			t.Errorf("%s answered a review of another kind with %s", route, said)
		}
		for _, object := range []string{"null", "[]", `{"spec": 1}`} {
			if answer := ask(t, usher, route, kind, object); answer.Allowed != failsOpen || answer.Patch != nil {
				t.Errorf("%s answered the object %s with %s", route, object, answer)
			}
		}
	}
	if replica := usher.Replica(); !replica.Ready(t.Context()) || strings.Contains(replica.Log(), "Panic") {
		t.Errorf("the server did not go on unharmed:\n%s", replica.Log())
	}
}

// The routes for Spark's and trials' pods need their owners in the cluster, and are tested with them.
func TestUnknownFieldsSurviveAndASecondCallChangesNothing(t *testing.T) {
	t.Parallel()
	usher := startUsher(t, "--weight=arm64=50")
	for route, spec := range map[string]string{
		"/mutate/pods": `{"future": 1, "containers": [{"future": 1, "name": "a", "image": "registry.example/shop/web:1"}],
			"affinity": {"future": 1, "nodeAffinity": {"future": 1, "requiredDuringSchedulingIgnoredDuringExecution": {"future": 1,
			"nodeSelectorTerms": [{"future": 1, "matchExpressions": [{"future": 1, "key": "a", "operator": "Exists"}]}]}}}}`,
		"/mutate/sparkapplications":          `{"future": 1, "driver": {"future": 1}, "restartPolicy": {"future": 1, "type": "Always"}}`,
		"/mutate/scheduledsparkapplications": `{"future": 1, "template": {"future": 1}}`,
		"/mutate/experiments": `{"future": 1, "metricsCollectorSpec": {"future": 1}, "objective": {"future": 1, "type": "minimize",
			"objectiveMetricName": "a", "additionalMetricNames": ["b"], "metricStrategies": [{"future": 1, "name": "b", "value": "max"}]}}`,
	} {
		object := `{"future": 1, "metadata": {"future": 1, "generateName": "a-"}, "spec": ` + spec + "}"
		patch, err := jsonpatch.DecodePatch(ask(t, usher, route, kindAt(route), object).Patch)
		if err != nil || len(patch) == 0 {
			t.Fatalf("%s gave no patch: %v", route, err)
		}
		patched, err := patch.Apply([]byte(object))
		testenv.Must(t, err)
		const everywhere = "@dig:future|#"
		if got, want := gjson.GetBytes(patched, everywhere).Int(), strings.Count(object, "future"); int(got) != want {
			t.Errorf("%s kept %d unknown fields of %d: %s", route, got, want, patched)
		}
		if again := ask(t, usher, route, kindAt(route), string(patched)); !again.Allowed || again.Patch != nil {
			t.Errorf("%s answered a second call with %s", route, again.Patch)
		}
	}
}

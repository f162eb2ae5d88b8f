package mutate_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
	"github.com/usher/usher/internal/testing/testregistry"
	"github.com/usher/usher/pkg/mutate"
)

// podOptions come with a registry, and the name of an arm64 image in it.
func podOptions(t *testing.T) (mutate.PodOptions, *testregistry.Registry, string) {
	registry := testregistry.Start(testregistry.Options{})
	t.Cleanup(registry.Close)
	image := registry.PushIndex("web:1", "linux/arm64")
	resolver, err := imagearch.New(imagearch.Flags{Insecure: []string{registry.Host()}, Timeout: time.Hour}, imagearch.Options{})
	if err != nil {
		t.Fatal(err)
	}
	serves := func(namespace string) bool { return namespace == "shop" }
	return mutate.PodOptions{Placer: &placer.Placer{Resolver: resolver}, Budget: time.Hour, Serves: serves}, registry, image
}

func podReview(pod string) string {
	return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"42","kind":{"version":"v1","kind":"Pod"},
		"namespace":"shop","operation":"CREATE","object":` + pod + `}}`
}

func podWithImage(image string) string {
	return fmt.Sprintf(`{"spec":{"containers":[{"image":%q}]}}`, image)
}

func postReview(handler http.Handler, query, body string) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(http.MethodPost, "/mutate/pods?"+query, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	handler.ServeHTTP(recorder, request)
	return recorder
}

func admitPod(t *testing.T, handler http.Handler, query, body string) *admissionv1.AdmissionResponse {
	t.Helper()
	recorder := postReview(handler, query, body)
	var answer admissionv1.AdmissionReview
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil || !answer.Response.Allowed || answer.Response.UID != "42" {
		t.Fatalf("the pod is not admitted: %s", recorder.Body)
	}
	return answer.Response
}

func patchPod(t *testing.T, pod string, response *admissionv1.AdmissionResponse) string {
	t.Helper()
	patch, err := jsonpatch.DecodePatch(response.Patch)
	if err != nil {
		t.Fatalf("%+v: %v", response, err)
	}
	patched, err := patch.Apply([]byte(pod))
	if err != nil {
		t.Fatalf("applying %s: %v", response.Patch, err)
	}
	return string(patched)
}

func TestPodKeepsFieldsThatWeDoNotKnow(t *testing.T) {
	options, _, image := podOptions(t)
	pod := fmt.Sprintf(`{"future":1,"metadata":{"future":2},"spec":{"future":3,"containers":[{"image":%q,"future":4}],
		"affinity":{"future":5,"nodeAffinity":{"future":6,"requiredDuringSchedulingIgnoredDuringExecution":{"future":7,
		"nodeSelectorTerms":[{"future":8,"matchExpressions":[{"key":"zone","operator":"Exists","future":9}]}]}}}}}`, image)
	handler := mutate.Pods(options)
	placed := patchPod(t, pod, admitPod(t, handler, "", podReview(pod)))
	if strings.Count(placed, `"future"`) != 9 || !strings.Contains(placed, `"values":["arm64"]`) {
		t.Errorf("got %s", placed)
	}
	if again := admitPod(t, handler, "", podReview(placed)); again.Patch != nil {
		t.Errorf("the second call patches %s", again.Patch)
	}
}

func TestPodIsGatedInsideTheAPIServersTimeout(t *testing.T) {
	options, registry, image := podOptions(t)
	registry.SetFault(testregistry.Hang)
	handler, pod := mutate.Pods(options), podWithImage(image)
	gated := patchPod(t, pod, admitPod(t, handler, "a=b&timeout=20ms", podReview(pod)))
	if gjson.Get(gated, "spec.schedulingGates.0.name").Str != "usher.dev/placement" {
		t.Errorf("got %s", gated)
	}
	// With no timeout, this would take the budget of an hour if the pod waited again.
	if again := admitPod(t, handler, "", podReview(gated)); again.Patch != nil {
		t.Errorf("the second call patches %s", again.Patch)
	}
}

func TestOnlyADryRunOfTheProbeIsAnsweredAsOne(t *testing.T) {
	options, _, image := podOptions(t)
	for _, dryRun := range []bool{true, false} {
		probe := fmt.Sprintf(`"name":%q,"dryRun":%t,"object":`, review.ProbeName, dryRun)
		response := admitPod(t, mutate.Pods(options), "", strings.Replace(podReview(podWithImage(image)), `"object":`, probe, 1))
		if answered := slices.Contains(response.Warnings, review.ProbeAnswer("/mutate/pods")); answered != dryRun || (response.Patch == nil) != dryRun {
			t.Errorf("with dryRun %t, got %+v", dryRun, response)
		}
	}
}

func TestPodsThatAreAdmittedUnchanged(t *testing.T) {
	options, _, image := podOptions(t)
	audit, broken := options, options
	audit.Audit, broken.Placer = true, nil
	body := podReview(podWithImage(image))
	crowded := `{"metadata":{"annotations":{"a":"` + strings.Repeat("x", 256<<10-10) + `"}},` + podWithImage(image)[1:]
	for name, test := range map[string]struct {
		options       mutate.PodOptions
		body, warning string
	}{
		"update":            {options, strings.Replace(body, "CREATE", "UPDATE", 1), ""},
		"another namespace": {options, strings.Replace(body, "shop", "other", 1), ""},
		"no containers":     {options, podReview("{}"), ""},
		"audit":             {audit, body, "audit: would place the pod on arm64"},
		"panic":             {broken, body, "Usher failed"},
		"wrong kind":        {options, strings.Replace(body, `"Pod"`, `"Service"`, 1), "reviews pods, not"},
		"no object":         {options, podReview("null"), "no object"},
		"no pod":            {options, podReview(`{"spec":{"containers":7}}`), "not a valid pod"},
		"too many items":    {options, podReview(`{"spec":{"containers":[` + strings.Repeat("{},", 5000) + `{}]}}`), "over 4096"},
		"full annotations":  {options, podReview(crowded), "no room"},
	} {
		response := admitPod(t, mutate.Pods(test.options), "", test.body)
		warnings := strings.Join(response.Warnings, "\n")
		if response.Patch != nil || !strings.Contains(warnings, test.warning) || (warnings == "") != (test.warning == "") {
			t.Errorf("%s: the patch is %s and the warnings %q, want none and %q", name, response.Patch, warnings, test.warning)
		}
	}
}

func TestLargePodsCostNoMoreThanTheirSizeWarrants(t *testing.T) {
	options, _, image := podOptions(t)
	handler := mutate.Pods(options)
	many := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	containers := fmt.Sprintf(`"containers":[{"image":%q}]`, image)
	terms := func(list string) string {
		return containers + `,"affinity":{"nodeAffinity":{"requiredDuringSchedulingIgnoredDuringExecution":{"nodeSelectorTerms":` + list + `}}}`
	}
	admitPod(t, handler, "", podReview(podWithImage(image)))
	for name, spec := range map[string]string{
		"containers":       `"containers":` + many(fmt.Sprintf(`{"image":%q}`, image), 4000),
		"empty containers": `"containers":` + many("{}", 1e6),
		"tolerations":      containers + `,"tolerations":` + many(`{"key":"a"}`, 4000),
		"terms":            terms(many(`{"matchFields":[{}]}`, 1500)),
		"empty terms":      terms(many("{}", 80000)),
		"expressions":      terms(`[{"matchExpressions":` + many("{}", 80000) + "}]"),
		"values":           terms(`[{"matchExpressions":[{"values":` + many(`"a"`, 60000) + "}]}]"),
		"a quantity":       containers + `,"overhead":{"cpu":"1e-999999999"}`,
	} {
		body := podReview(`{"spec":{` + spec + "}}")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		answer := postReview(handler, "", body)
		runtime.ReadMemStats(&after)
		// The fixed part covers the lists up to their limit, whose items are far larger than their JSON.
		if allocated := int(after.TotalAlloc - before.TotalAlloc); answer.Code != http.StatusOK || allocated > 8<<20+10*len(body) || answer.Body.Len() > 512<<10 {
			t.Errorf("%s: %d bytes cost %d, and the answer is %d with %d bytes", name, len(body), allocated, answer.Code, answer.Body.Len())
		}
	}
}

func TestBadPodReviewsGetAClearAnswer(t *testing.T) {
	options, _, image := podOptions(t)
	handler, good := mutate.Pods(options), podReview(podWithImage(image))
	for body, want := range map[string]string{
		"":                 "400 the body is empty",
		good[:len(good)-1]: "400 the body is not an AdmissionReview in JSON",
		`{"kind":"Pod"}`:   `400 the body has apiVersion "" and kind "Pod"`,
		`{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}`: "400 the AdmissionReview has no request",
		strings.Repeat(" ", review.MaxBodyBytes) + good:                 "413 the review is over the limit",
	} {
		recorder := postReview(handler, "", body)
		if got := fmt.Sprint(recorder.Code, " ", recorder.Body); !strings.HasPrefix(got, want) {
			t.Errorf("%.40q: got %q, want %q", body, got, want)
		}
		if admitPod(t, handler, "", good).Patch == nil {
			t.Errorf("after %.40q, a pod is not placed", body)
		}
	}
}

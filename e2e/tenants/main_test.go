// Package tenants_test checks that one tenant cannot harm Usher or another tenant, or learn what another has stored.
package tenants_test

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

type object = unstructured.Unstructured

// example returns a manifest of examples/, changed by a merge patch. No Go type tidies it.
func example(t *testing.T, file, namespace, name, merge string) *object {
	t.Helper()
	text, err := os.ReadFile("../../examples/" + file)
	testenv.Must(t, err)
	text, err = yaml.YAMLToJSON(text)
	testenv.Must(t, err)
	text, err = jsonpatch.MergePatch(text, []byte(merge))
	testenv.Must(t, err)
	return parse(t, namespace, name, string(text))
}

func parse(t *testing.T, namespace, name, text string) *object {
	t.Helper()
	parsed := &object{}
	testenv.Must(t, parsed.UnmarshalJSON([]byte(text)))
	parsed.SetNamespace(namespace)
	parsed.SetName(name)
	return parsed
}

func create[T client.Object](t *testing.T, created T) T {
	t.Helper()
	testenv.Must(t, cluster.Client.Create(t.Context(), created))
	return created
}

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

// await waits until the field at a gjson path holds the words, and returns the object as it then is.
func await(t *testing.T, watched client.Object, path, words string) gjson.Result {
	t.Helper()
	kind, err := cluster.Client.GroupVersionKindFor(watched)
	testenv.Must(t, err)
	var text []byte
	testenv.Eventually(t, func() error {
		fresh := &object{}
		fresh.SetGroupVersionKind(kind)
		if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(watched), fresh); err != nil {
			return err
		}
		text, err = fresh.MarshalJSON()
		if found := gjson.GetBytes(text, path); !found.Exists() || !strings.Contains(found.String(), words) {
			return fmt.Errorf("want %q at %s of %s, whose status is %s", words, path, watched.GetName(), gjson.GetBytes(text, "status"))
		}
		return err
	})
	return gjson.ParseBytes(text)
}

// awaitWarning waits for a Warning Event of the object that holds the words.
func awaitWarning(t *testing.T, regarding client.Object, words string) {
	t.Helper()
	testenv.Eventually(t, func() error {
		var events eventsv1.EventList
		err := cluster.Client.List(t.Context(), &events, client.InNamespace(regarding.GetNamespace()))
		if err == nil && !slices.ContainsFunc(events.Items, func(e eventsv1.Event) bool {
			return e.Regarding.UID == regarding.GetUID() && e.Type == "Warning" && strings.Contains(e.Reason+": "+e.Note, words)
		}) {
			return fmt.Errorf("%s has no Warning with %q", regarding.GetName(), words)
		}
		return err
	})
}

// call sends the creation of an object straight to the port, with no client certificate,
// in the name of an administrator. It returns all that the answer says, and whether it admits.
func call(t *testing.T, usher *testenv.Usher, route string, sent *object) (said string, allowed bool) {
	t.Helper()
	body, err := json.Marshal(admissionv1.AdmissionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"},
		Request: &admissionv1.AdmissionRequest{
			Operation: admissionv1.Create, Namespace: sent.GetNamespace(), Kind: metav1.GroupVersionKind(sent.GroupVersionKind()),
			UserInfo: authenticationv1.UserInfo{Username: "anyone", Groups: []string{"system:masters"}},
			Object:   runtime.RawExtension{Object: sent},
		},
	})
	testenv.Must(t, err)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: usher.Authority.Pool()}}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport, Timeout: testenv.Timeout}).Post(usher.URL()+route, "application/json", bytes.NewReader(body))
	testenv.Must(t, err)
	defer response.Body.Close()
	var answer admissionv1.AdmissionReview
	testenv.Must(t, json.NewDecoder(response.Body).Decode(&answer))
	return fmt.Sprint(answer.Response.Result, answer.Response.Warnings, string(answer.Response.Patch)), answer.Response.Allowed
}

func checkAbsent(t *testing.T, what any, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(fmt.Sprint(what), phrase) {
			t.Errorf("%q is in: %v", phrase, what)
		}
	}
}

package tenants_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testmirror"
)

// refuser is another party's webhook, whose every refusal has different words.
type refuser struct {
	codes []int32

	mu    sync.Mutex
	calls []time.Time
}

func (r *refuser) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(request.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !*review.Request.DryRun {
		r.calls = append(r.calls, time.Now())
	}
	uid := review.Request.UID
	review.Response = &admissionv1.AdmissionResponse{UID: uid, Result: &metav1.Status{Code: r.codes[len(r.calls)%len(r.codes)], Message: "refused " + string(uid)}}
	_ = json.NewEncoder(w).Encode(review)
}

// refuse installs a refuser of the resource in a namespace, and waits until it is in force.
func refuse(t *testing.T, namespace, resource string, codes []int32) *refuser {
	t.Helper()
	r := &refuser{codes: codes}
	listener := httptest.NewTLSServer(r)
	t.Cleanup(listener.Close)
	configuration := create(t, &registration.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "refuser-" + namespace},
		Webhooks: []registration.ValidatingWebhook{{
			Name: "refuser.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registration.SideEffectClassNone),
			ClientConfig: registration.WebhookClientConfig{
				URL: &listener.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: listener.Certificate().Raw}),
			},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Create, registration.Update},
				Rule:       registration.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{resource, "secrets"}},
			}},
		}},
	})
	t.Cleanup(func() { testenv.Must(t, cluster.Client.Delete(context.Background(), configuration)) })
	testenv.Eventually(t, func() error {
		if cluster.Client.Create(t.Context(), &corev1.Secret{ObjectMeta: named(namespace, "canary")}, client.DryRunAll) == nil {
			return fmt.Errorf("%s is not in force", configuration.Name)
		}
		return nil
	})
	return r
}

// callsWithin waits for a retry that comes after the window, and counts the calls in it. A slow machine only lowers the count.
func (r *refuser) callsWithin(t *testing.T, window time.Duration) (count int) {
	t.Helper()
	testenv.Eventually(t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		for count = range r.calls {
			if r.calls[count].Sub(r.calls[0]) > window {
				return nil
			}
		}
		return fmt.Errorf("no retry after %d calls", len(r.calls))
	})
	return count
}

func mirrored(t *testing.T, namespace string) {
	t.Helper()
	endpoints := testmirror.OptIn(testmirror.Endpoints(namespace, "db", testmirror.HTTP(testmirror.Addresses("10.1.0.1"))))
	create(t, testmirror.Service(endpoints))
	create(t, endpoints)
}

func TestEveryControllerBacksOffWhateverTheRefusalSays(t *testing.T) {
	t.Parallel()
	experiment := func(t *testing.T, namespace string) { create(t, builders.Experiment(namespace, "bowl", 1, 1)) }
	application := func(t *testing.T, namespace string) { create(t, example(t, "spark-pi.yaml", namespace, "pi", "{}")) }
	schedule := func(t *testing.T, namespace string) {
		create(t, example(t, "spark-nightly.yaml", namespace, "often", `{"spec": {"schedule": "@every 1s"}}`))
	}
	cases := []struct {
		resource string
		codes    []int32
		start    func(*testing.T, string)
	}{
		{"jobs", []int32{403}, experiment},
		{"jobs", []int32{403, 500}, experiment},
		{"trials", []int32{409}, experiment},
		{"suggestions", []int32{404}, experiment},
		{"pods", []int32{409, 500}, application},
		{"sparkapplications/status", []int32{409}, application},
		{"scheduledsparkapplications/status", []int32{409}, schedule},
		{"endpointslices", []int32{409}, mirrored},
	}
	namespaces, refusers := make([]string, len(cases)), make([]*refuser, len(cases))
	for i, tc := range cases {
		namespaces[i] = cluster.Namespace(t)
		refusers[i] = refuse(t, namespaces[i], tc.resource, tc.codes)
	}
	cluster.UsherIn(t, namespaces, "--spark=full", "--experiments=full", "--mirroring=opt-in")
	for i, tc := range cases {
		tc.start(t, namespaces[i])
	}
	for i, tc := range cases {
		// Doubling from 50 ms gives 7, and the first writes bring a few more reconciles.
		if count := refusers[i].callsWithin(t, 5*time.Second); count > 15 {
			t.Errorf("%d requests for %s in 5 s of refusals with the codes %v", count, tc.resource, tc.codes)
		}
	}
}

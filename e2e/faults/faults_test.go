package faults_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

// fault breaks one thing. If inject returns a function, the fault lasts until that is called, after the last round.
type fault struct {
	name   string
	inject func() (repair func())
}

func (s *scenario) liveReplicas() []*testenv.Replica {
	return slices.DeleteFunc(s.usher.Replicas(), func(replica *testenv.Replica) bool { return !replica.Running() })
}

func (s *scenario) killLeader() func() {
	testenv.Eventually(s, func() error {
		for _, replica := range s.liveReplicas() {
			if replica.Leads(s.Context()) {
				replica.Kill()
				return nil
			}
		}
		return errors.New("no replica leads")
	})
	s.addReplica()
	return nil
}

func (s *scenario) restartAPIServer() func() {
	testenv.Must(s, cluster.RestartAPIServer())
	return nil
}

func (s *scenario) breakRegistry() func() {
	faults := testregistry.Faults()
	s.registry.SetFault(faults[s.random.IntN(len(faults))])
	return func() { s.registry.SetFault(testregistry.Healthy) }
}

func (s *scenario) rotateCertificate() func() {
	renewed, err := s.usher.Authority.Issue(s.usher.CertDir)
	testenv.Must(s, err)
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: s.usher.Authority.Pool()}}
	for _, replica := range s.liveReplicas() {
		testenv.Eventually(s, func() error {
			conn, err := dialer.DialContext(s.Context(), "tcp", replica.Address)
			if err != nil {
				return err
			}
			defer conn.Close()
			if !conn.(*tls.Conn).ConnectionState().PeerCertificates[0].Equal(renewed) {
				return errors.New("the old certificate is still served")
			}
			return nil
		})
	}
	return nil
}

// conflicts is a webhook that answers a third of the updates as if another writer had come first.
type conflicts struct {
	mu       sync.Mutex
	random   *rand.Rand
	injected int
}

const leastConflicts = 3

func (c *conflicts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	c.mu.Lock()
	if c.injected < leastConflicts || c.random.IntN(3) == 0 {
		c.injected++
		review.Response.Allowed = false
		review.Response.Result = &metav1.Status{Code: http.StatusConflict, Reason: metav1.StatusReasonConflict, Message: "injected"}
	}
	c.mu.Unlock()
	_ = json.NewEncoder(w).Encode(review)
}

func (s *scenario) injectConflicts() func() {
	injector := &conflicts{random: rand.New(rand.NewPCG(s.random.Uint64(), 0))}
	server := httptest.NewTLSServer(injector)
	s.Cleanup(server.Close)
	configuration := &registration.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "conflicts-" + s.usher.Namespace},
		Webhooks: []registration.ValidatingWebhook{{
			Name: "conflicts.usher.dev",
			ClientConfig: registration.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registration.RuleWithOperations{{
				Operations: []registration.OperationType{registration.Update},
				Rule:       registration.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"*/*"}},
			}},
			MatchConditions: []registration.MatchCondition{{
				Name:       "by-usher",
				Expression: fmt.Sprintf("request.userInfo.username == %q && request.kind.kind != 'Lease'", s.usher.ServiceAccount),
			}},
			SideEffects:             new(registration.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	testenv.Must(s, s.kube.Create(s.Context(), configuration))
	return func() {
		testenv.Eventually(s, func() error {
			// An edit gives Usher something to write, if all else is done.
			if err := s.touchEndpoints(); err != nil {
				return err
			}
			injector.mu.Lock()
			defer injector.mu.Unlock()
			if injector.injected < leastConflicts {
				return fmt.Errorf("only %d conflicts were injected", injector.injected)
			}
			return nil
		})
		testenv.Must(s, s.kube.Delete(context.WithoutCancel(s.Context()), configuration))
	}
}

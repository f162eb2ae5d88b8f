package certs

import (
	"context"
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cert-manager/cert-manager/pkg/util/pki"
	"github.com/prometheus/client_golang/prometheus/testutil"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	k8stesting "k8s.io/client-go/testing"
)

// These tests run on a virtual clock, over hours and years. e2e/chart has the same on a real API server.

var selfOptions = SelfOptions{
	Namespace: "usher-system", Secret: "ca", DNSName: dnsName, WebhookConfiguration: "usher", Lifetime: 6 * time.Hour,
}

// installation is a cluster with both configurations, and the replicas that run against it.
type installation struct {
	*testing.T
	client   *fake.Clientset
	replicas []*Source
	// refuse holds the verb that the API server refuses for the moment, if any.
	refuse chan string
}

func inCluster(t *testing.T, test func(*installation), objects ...runtime.Object) {
	synctest.Test(t, func(t *testing.T) {
		meta := metav1.ObjectMeta{Name: "usher"}
		i := &installation{T: t, refuse: make(chan string, 1), client: fake.NewSimpleClientset(append(objects,
			&registration.MutatingWebhookConfiguration{ObjectMeta: meta, Webhooks: []registration.MutatingWebhook{{Name: "a"}, {Name: "b"}}},
			&registration.ValidatingWebhookConfiguration{ObjectMeta: meta, Webhooks: []registration.ValidatingWebhook{{Name: "c"}}},
		)...)}
		i.refuse <- ""
		i.client.PrependReactor("*", "*", func(action k8stesting.Action) (bool, runtime.Object, error) {
			verb := <-i.refuse
			i.refuse <- verb
			return action.GetVerb() == verb, nil, errors.New("refused")
		})
		test(i)
	})
}

func (i *installation) refuseVerb(verb string) {
	<-i.refuse
	i.refuse <- verb
}

func (i *installation) add() *Source {
	source, err := SelfManaged(i.client, selfOptions)
	check(i.T, err)
	start(i.T, source)
	i.replicas = append(i.replicas, source)
	synctest.Wait()
	return source
}

func (i *installation) stored(resource, namespace, name string) runtime.Object {
	version := registration.SchemeGroupVersion
	if namespace != "" {
		version = corev1.SchemeGroupVersion
	}
	object, err := i.client.Tracker().Get(version.WithResource(resource), namespace, name)
	check(i.T, err)
	return object
}

func (i *installation) bundles() (bundles [][]byte) {
	for _, hook := range i.stored("mutatingwebhookconfigurations", "", "usher").(*registration.MutatingWebhookConfiguration).Webhooks {
		bundles = append(bundles, hook.ClientConfig.CABundle)
	}
	for _, hook := range i.stored("validatingwebhookconfigurations", "", "usher").(*registration.ValidatingWebhookConfiguration).Webhooks {
		bundles = append(bundles, hook.ClientConfig.CABundle)
	}
	return bundles
}

func (i *installation) wantRoots(want int) {
	i.Helper()
	for _, bundle := range i.bundles() {
		if roots, _ := pki.DecodeX509CertificateSetBytes(bundle); len(roots) != want {
			i.Fatalf("a caBundle has %d roots, want %d", len(roots), want)
		}
	}
}

// pass lets time go by in steps. After each, an API server that is one step behind must trust every ready replica.
func (i *installation) pass(duration, step time.Duration) {
	i.Helper()
	for end := time.Now().Add(duration); time.Now().Before(end); {
		bundles := i.bundles()
		time.Sleep(step)
		synctest.Wait()
		for _, replica := range i.replicas {
			served, err := replica.GetCertificate(nil)
			if err != nil {
				continue
			}
			for _, bundle := range bundles {
				roots := x509.NewCertPool()
				roots.AppendCertsFromPEM(bundle)
				if _, err := served.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: dnsName}); err != nil {
					i.Fatalf("%s before the end: %v", time.Until(end), err)
				}
			}
		}
	}
}

func (i *installation) addReady() *Source {
	i.Helper()
	source := i.add()
	i.pass(2*propagationDelay, time.Second)
	check(i.T, source.Ready())
	return source
}

func (i *installation) deleteRoot() {
	check(i.T, i.client.CoreV1().Secrets(selfOptions.Namespace).Delete(context.Background(), selfOptions.Secret, metav1.DeleteOptions{}))
	synctest.Wait()
}

func rootSecret(data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: selfOptions.Namespace, Name: selfOptions.Secret}, Data: data}
}

func TestReplicasShareOneTenYearRoot(t *testing.T) {
	inCluster(t, func(i *installation) {
		first := i.add()
		if first.Ready() == nil {
			i.Error("a root signed before the API server could load it")
		}
		second := i.addReady()
		check(i.T, first.Ready())
		i.wantRoots(1)
		if left := time.Until(first.ca().NotAfter); !first.ca().Equal(second.ca()) || left < rootLifetime-time.Minute {
			i.Errorf("the replicas' roots differ, or last only %s", left)
		}
		if n := testutil.CollectAndCount(first, expiryMetric); n != 2 {
			i.Errorf("%d expiry series, want the leaf's and the root's", n)
		}
		if err := i.add().Ready(); err != nil {
			i.Errorf("a later replica waits for a root that has propagated: %v", err)
		}
	})
}

func TestLeafIsRenewedEvenWithNoAPIServer(t *testing.T) {
	inCluster(t, func(i *installation) {
		replica := i.addReady()
		i.pass(2*selfOptions.Lifetime, 10*time.Minute)
		i.refuseVerb("get")
		i.pass(selfOptions.Lifetime, 10*time.Minute)
		if left := time.Until(replica.serving().Leaf.NotAfter); left < selfOptions.Lifetime/4 {
			i.Errorf("the leaf has %s left", left)
		}
	})
}

func TestNewRootIsTrustedBeforeItSigns(t *testing.T) {
	inCluster(t, func(i *installation) {
		replica := i.addReady()
		i.addReady()
		old := replica.ca()
		i.deleteRoot()
		i.add()
		i.pass(2*propagationDelay, time.Second)
		i.wantRoots(2)
		for _, replica := range i.replicas {
			if replica.ca() == nil || replica.ca().Equal(old) {
				i.Error("a replica has not moved to the new root")
			}
		}
		i.pass(2*overlap, 5*time.Minute)
		i.wantRoots(1)
	})
}

func TestRootThatCannotBePublishedNeverSigns(t *testing.T) {
	inCluster(t, func(i *installation) {
		replica := i.addReady()
		old := replica.ca()
		i.refuseVerb("patch")
		i.deleteRoot()
		i.pass(time.Minute, time.Second)
		i.refuseVerb("")
		i.pass(time.Minute, time.Second)
		if replica.ca().Equal(old) {
			i.Error("the new root does not sign, though it is published now")
		}
	})
}

func TestRootIsReplacedAYearBeforeItsEnd(t *testing.T) {
	inCluster(t, func(i *installation) {
		data, err := newRoot(time.Now().Add(rootRenewal + time.Minute - rootLifetime))
		check(i.T, err)
		check(i.T, i.client.Tracker().Add(rootSecret(data)))
		replica := i.addReady()
		old := replica.ca()
		i.pass(15*time.Minute, 4*time.Second)
		if !replica.ca().NotAfter.After(old.NotAfter) {
			i.Errorf("the root still ends at %s", old.NotAfter)
		}
	})
}

func TestEmptiedBundleIsFilledAgain(t *testing.T) {
	inCluster(t, func(i *installation) {
		i.addReady()
		_, err := i.client.AdmissionregistrationV1().ValidatingWebhookConfigurations().Update(i.Context(), &registration.ValidatingWebhookConfiguration{
			ObjectMeta: metav1.ObjectMeta{Name: "usher"}, Webhooks: []registration.ValidatingWebhook{{Name: "c"}, {Name: "d"}},
		}, metav1.UpdateOptions{})
		check(i.T, err)
		synctest.Wait()
		i.wantRoots(1)
	})
}

func TestAnothersSecretIsLeftAlone(t *testing.T) {
	inCluster(t, func(i *installation) {
		replica := i.add()
		i.pass(time.Minute, time.Second)
		secret := i.stored("secrets", selfOptions.Namespace, selfOptions.Secret).(*corev1.Secret)
		if replica.Ready() == nil || string(secret.Data["token"]) != "theirs" {
			i.Errorf("the replica is ready, or the Secret now holds %q", secret.Data)
		}
	}, rootSecret(map[string][]byte{"token": []byte("theirs")}))
}

func TestLifetimeIsBounded(t *testing.T) {
	for _, lifetime := range []time.Duration{0, time.Second, year} {
		if _, err := SelfManaged(nil, SelfOptions{Lifetime: lifetime}); err == nil || !strings.Contains(err.Error(), "use 10s to 4380h") {
			t.Errorf("a lifetime of %s: got %v, want the range", lifetime, err)
		}
	}
}

package imagearch

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/testing/testregistry"
)

// secretStore holds Secrets by NAMESPACE/NAME.
type secretStore struct {
	secrets sync.Map
	reads   atomic.Int32
}

func (s *secretStore) get(_ context.Context, namespace, name string) (*corev1.Secret, error) {
	s.reads.Add(1)
	if secret, ok := s.secrets.Load(namespace + "/" + name); ok {
		return secret.(*corev1.Secret), nil
	}
	return nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
}

func tenantPod(namespace, image string, secrets ...string) *corev1.Pod {
	pod := podOf(image)
	pod.Namespace = namespace
	for _, secret := range secrets {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret})
	}
	return pod
}

func privateRegistry(t *testing.T, bearer bool) (host, image string) {
	registry := startRegistry(t, testregistry.Options{Users: map[string]string{"ci": "hunter2"}, Bearer: bearer})
	return registry.Host(), registry.PushIndex("team/web:1", "linux/arm64")
}

func TestKubeletsMatchingRules(t *testing.T) {
	for _, test := range []struct {
		location, image string
		want            bool
	}{
		{"https://registry.example/v1/", "registry.example/web", true},
		{"http://registry.example/v2/team", "registry.example/team/web", true},
		{"registry.example/te", "registry.example/team/web", true},
		{"registry.example/other", "registry.example/team/web", false},
		{"registry.example:5000", "registry.example/web", false},
		{"registry.example", "registry.example:5000/web", false},
		{"*.example", "registry.example/web", true},
		{"reg*.*:5000", "registry.example:5000/web", true},
		{"*.example", "eu.registry.example/web", false},
		{"registry.example", "registry.example.org/web", false},
		{"https://index.docker.io/v1/", "nginx", true},
		{"docker.io", "docker.io/team/web", true},
		{"*.io", "docker.io/team/web", true},
		{"index.docker.io", "registry.example/web", false},
	} {
		ring := must(parseKeyring(pullSecret(test.location, "ci", "hunter2")))
		if got := len(match([]keyring{ring}, must(name.NewRepository(test.image)))) > 0; got != test.want {
			t.Errorf("%s matches %s: %t, want %t", test.location, test.image, got, test.want)
		}
	}
}

func TestEachTenantGetsItsOwnResult(t *testing.T) {
	for _, bearer := range []bool{false, true} {
		host, image := privateRegistry(t, bearer)
		var store secretStore
		store.secrets.Store("right/pull", pullSecret(host, "ci", "hunter2"))
		store.secrets.Store("wrong/pull", pullSecret(host, "ci", "hunter3"))
		store.secrets.Store("closed/pull", pullSecret(host, "ci", "hunter2"))
		store.secrets.Store("many/specific", pullSecret(host+"/team/web", "ci", "hunter1"))
		store.secrets.Store("many/opaque", &corev1.Secret{})
		store.secrets.Store("many/old", &corev1.Secret{Type: corev1.SecretTypeDockercfg, Data: map[string][]byte{
			corev1.DockerConfigKey: fmt.Appendf(nil, `{%q:{"auth":%q}}`, host, base64.StdEncoding.EncodeToString([]byte("ci:hunter2"))),
		}})
		log := funcr.New(func(_, line string) {
			if strings.Contains(line, "hunter") || strings.Contains(line, testregistry.FaultBody) {
				t.Errorf("logged %s", line)
			}
		}, funcr.Options{Verbosity: 9})
		f := newFixture(t, insecure(host), Options{
			Secrets: store.get, Log: log, ReadsPullSecrets: func(namespace string) bool { return namespace != "closed" },
		})
		for range 2 {
			f.expect(tenantPod("wrong", image, "pull"), string(Unauthorized))
			f.expect(tenantPod("right", image, "pull"), "arm64")
			f.expect(tenantPod("right", image), string(Unauthorized))
			f.expect(tenantPod("none", image, "pull"), string(Unauthorized))
			f.expect(tenantPod("closed", image, "pull"), string(Unauthorized))
			f.expect(tenantPod("many", image, "absent", "opaque", "specific", "old"), "arm64")
		}
	}
}

func TestSecretsAreCachedBriefly(t *testing.T) {
	host, image := privateRegistry(t, false)
	var store secretStore
	f := newFixture(t, insecure(host), Options{Secrets: store.get})
	pod := tenantPod("shop", image, "pull")
	f.expect(pod, string(Unauthorized))

	store.secrets.Store("shop/pull", pullSecret(host, "ci", "hunter2"))
	f.advance(missingSecretFreshFor)
	for range 100 {
		f.expect(pod, "arm64")
	}
	if reads := store.reads.Load(); reads != 2 {
		t.Errorf("the Secret was read %d times, want 2", reads)
	}

	store.secrets.Delete("shop/pull")
	f.advance(secretUsableFor)
	f.expect(pod, string(Unauthorized))
}

func TestOwnCredentialsGoOnlyToListedHosts(t *testing.T) {
	bySecret, secretImage := privateRegistry(t, false)
	byIdentity, identityImage := privateRegistry(t, true)
	unlisted, unlistedImage := privateRegistry(t, false)
	var store secretStore
	store.secrets.Store("usher/global", pullSecret(bySecret, "ci", "hunter2"))
	f := newFixture(t, insecure(bySecret, byIdentity, unlisted), Options{
		Secrets: store.get, OwnSecret: types.NamespacedName{Namespace: "usher", Name: "global"},
		Identities: map[string]Login{byIdentity: func(context.Context, string) (string, string, error) { return "ci", "hunter2", nil }},
	})
	f.expect(podOf(secretImage, identityImage, unlistedImage), "arm64; arm64; unauthorized")
}

func TestRefusedLoginIsRenewedOnce(t *testing.T) {
	for renewed, want := range map[string]string{"hunter2": "arm64", "hunter3": string(Unauthorized)} {
		host, image := privateRegistry(t, true)
		var refusals []string
		login := func(_ context.Context, refused string) (string, string, error) {
			if refused == "" {
				return "ci", "revoked", nil
			}
			refusals = append(refusals, refused)
			return "ci", renewed, nil
		}
		newFixture(t, insecure(host), Options{Identities: map[string]Login{host: login}}).expect(podOf(image), want)
		if !slices.Equal(refusals, []string{"revoked"}) {
			t.Errorf("the login was renewed for %q, want once", refusals)
		}
	}
}

func TestFailedLoginIsWorthAnotherTry(t *testing.T) {
	host, image := privateRegistry(t, false)
	var calls atomic.Int32
	f := newFixture(t, insecure(host), Options{Identities: map[string]Login{host: func(context.Context, string) (string, string, error) {
		if calls.Add(1) == 1 {
			return "", "", errors.New("the cloud is down")
		}
		return "ci", "hunter2", nil
	}}})
	if got := f.GetPodArchitectures(t.Context(), podOf(image), nil)[0]; got.Unknown != string(LoginFailed) || !got.Transient {
		t.Errorf("got %+v, want a transient failure to log in", got)
	}
	f.advance(maxBackoff)
	f.expect(podOf(image), "arm64")
}

func TestDockerConfigIsUsedOnlyWhenAskedFor(t *testing.T) {
	host, image := privateRegistry(t, false)
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	if err := os.WriteFile(filepath.Join(dir, "config.json"), pullSecret(host, "ci", "hunter2").Data[corev1.DockerConfigJsonKey], 0o600); err != nil {
		t.Fatal(err)
	}
	newFixture(t, insecure(host), Options{DockerConfig: true}).expect(podOf(image), "arm64")
	newFixture(t, insecure(host), Options{}).expect(podOf(image), string(Unauthorized))
}

func FuzzPullSecretAndImageName(f *testing.F) {
	f.Add([]byte(`{"auths":{"https://*.example:5000/v1/team":{"auth":"Y2k6aHVudGVyMg=="}}}`), "registry.example:5000/team/web:1")
	f.Add([]byte(`{"auths":{"docker.io":{"username":"ci","password":"hunter2"}}}`), "web:1@sha256:"+strings.Repeat("0", 64))
	s := must((&Flags{}).parse())
	f.Fuzz(func(t *testing.T, config []byte, image string) {
		ring, _ := parseKeyring(&corev1.Secret{Type: corev1.SecretTypeDockerConfigJson, Data: map[string][]byte{corev1.DockerConfigJsonKey: config}})
		ref := s.parseReference(image)
		if (ref.failure == "") != (len(ref.sources) > 0) {
			t.Fatalf("%q has failure %q and sources %v", image, ref.failure, ref.sources)
		}
		for _, repo := range ref.sources {
			// These go into the path of a URL.
			if strings.ContainsAny(repo.RepositoryStr()+ref.identifier, "?#%\\ ") || strings.Contains(ref.identifier, "/") {
				t.Fatalf("%q gives %s and %s", image, repo, ref.identifier)
			}
			if found := match([]keyring{ring}, repo); len(found) > maxCredentials {
				t.Fatalf("%d credentials match", len(found))
			}
		}
	})
}

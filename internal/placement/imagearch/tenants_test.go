package imagearch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/testing/testregistry"
)

// sharedRegistry answers for the repository "noisy" with a handler, and with a large arm64 image for any other.
func sharedRegistry(t *testing.T, noisy http.HandlerFunc) (host string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v2/noisy/") {
			noisy(w, r)
		} else if r.URL.Path != "/v2/" {
			fmt.Fprint(w, `{"architecture":"arm64"}`, strings.Repeat(" ", 2*smallSize))
		}
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// hang holds a request until the test ends, after sending some bytes.
func hang(t *testing.T, bytes int, held *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Repeat(" ", bytes))
		held.Add(1)
		<-t.Context().Done()
	}
}

func TestTenantsHungLookupsDelayNoOther(t *testing.T) {
	for name, bytes := range map[string]int{"silent": 0, "large": 2 * smallSize} {
		t.Run(name, func(t *testing.T) {
			var held atomic.Int32
			var hosts []string
			for range 4 {
				hosts = append(hosts, sharedRegistry(t, hang(t, bytes, &held)))
			}
			f := newFixture(t, Flags{Insecure: hosts, Timeout: time.Hour}, Options{})
			for i := range 2 * maxFlights {
				f.GetPodArchitectures(ended(), tenantPod("noisy", fmt.Sprint(hosts[i%len(hosts)], "/noisy:", i)), nil)
				if i == len(hosts)*maxLoadsPerTenantHost {
					eventually(t, func() bool { return int(held.Load()) >= i })
					// This one waits in the noisy tenant's queue, where the other must not join it.
					f.GetPodArchitectures(ended(), tenantPod("noisy", hosts[0]+"/web:1"), nil)
				}
			}
			f.expect(tenantPod("quiet", hosts[0]+"/web:1"), "arm64")
		})
	}
}

func TestTenantTakesOverALookupThatAnotherHasNoRoomFor(t *testing.T) {
	host := sharedRegistry(t, http.NotFound)
	f := newFixture(t, Flags{Insecure: []string{host}, Timeout: time.Hour}, Options{})
	for range maxLargePerTenant {
		f.largeOfTenant.Wait("noisy")
	}
	f.GetPodArchitectures(ended(), tenantPod("noisy", host+"/web:1"), nil)
	eventually(t, func() bool {
		f.answers.mu.Lock()
		defer f.answers.mu.Unlock()
		return len(f.answers.running) == 1
	})
	f.expect(tenantPod("quiet", host+"/web:1"), "arm64")
	f.expect(tenantPod("noisy", host+"/web:1"), "arm64")
}

func TestTenantsBrokenImagesCauseNoHostBackOff(t *testing.T) {
	host := sharedRegistry(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	f := newFixture(t, insecure(host), Options{})
	f.freeze()
	for i := range 2 * failuresBeforeBackoff {
		f.expect(tenantPod("noisy", fmt.Sprint(host, "/noisy:", i)), string(RegistryError))
	}
	f.expect(tenantPod("quiet", host+"/web:1"), "arm64")
}

func TestTenantsSlowSecretsDelayNoOther(t *testing.T) {
	host, image := privateRegistry(t, false)
	f := newFixture(t, insecure(host), Options{Secrets: func(_ context.Context, namespace, _ string) (*corev1.Secret, error) {
		if namespace == "noisy" {
			<-t.Context().Done()
		}
		return pullSecret(host, "ci", "hunter2"), nil
	}})
	for i := range 2 * maxFlights {
		f.GetPodArchitectures(ended(), tenantPod("noisy", image, fmt.Sprint("pull", i)), nil)
	}
	f.expect(tenantPod("quiet", image, "pull"), "arm64")
}

func TestTenantCannotEmptyTheCache(t *testing.T) {
	values := newStore(64*shares, func(int, *int) uint32 { return 1 })
	values.set(-1, new(1), "quiet")
	for i := range 10_000 {
		values.set(i, &i, "noisy")
		values.get(i)
	}
	values.main.CleanUp()
	if values.get(-1) == nil {
		t.Error("the quiet tenant's entry is gone")
	}
}

func TestLookupReadsABoundedSum(t *testing.T) {
	var requests atomic.Int32
	entry := `{"digest":"sha512:` + strings.Repeat("0", 128) + `"}`
	host := sharedRegistry(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if strings.HasSuffix(r.URL.Path, "/index") {
			fmt.Fprint(w, `{"manifests":[`, strings.Repeat(entry+",", 50), entry, `]}`)
		} else {
			fmt.Fprint(w, `{"architecture":"amd64"}`, strings.Repeat(" ", maxBodySize-100))
		}
	})
	newFixture(t, insecure(host), Options{}).expect(podOf(host+"/noisy:index"), string(TooLarge))
	if got, want := requests.Load(), int32(2+maxAttemptSize/maxBodySize); got > want {
		t.Errorf("there were %d requests, want at most %d", got, want)
	}
}

func TestSecretsPastAPodsLimitsAreNotTried(t *testing.T) {
	host, image := privateRegistry(t, false)
	crowded := func(entries int, format string) *corev1.Secret {
		config := fmt.Sprintf(`{%q:{"username":"ci","password":"hunter2"}`, host)
		for i := range entries {
			config += fmt.Sprintf(`,"`+format+`":{}`, i)
		}
		return &corev1.Secret{Type: corev1.SecretTypeDockercfg, Data: map[string][]byte{corev1.DockerConfigKey: []byte(config + "}")}}
	}
	var store secretStore
	f := newFixture(t, insecure(host), Options{Secrets: store.get})
	for name, test := range map[string]struct {
		secret *corev1.Secret
		want   string
	}{
		"full":       {crowded(maxEntries-1, "r%d.example"), "arm64"},
		"overfull":   {crowded(maxEntries, "r%d.example"), string(Unauthorized)},
		"globs":      {crowded(maxGlobs, "*.r%d.example"), "arm64"},
		"more-globs": {crowded(maxGlobs+1, "*.r%d.example"), string(Unauthorized)},
		"large":      {crowded(1, strings.Repeat("r", maxSecretSize)+"%d"), string(Unauthorized)},
	} {
		store.secrets.Store(name+"/pull", test.secret)
		f.expect(tenantPod(name, image, "pull"), test.want)
	}
	offline := newFixture(t, Flags{}, Options{Offline: true})
	offline.expect(podOf(strings.Repeat("r.", 200)+"example/web"), string(InvalidName))
}

func TestPanicCostsOneLookup(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	host, image := registry.Host(), registry.PushIndex("web:1", "linux/arm64")
	var broken atomic.Bool
	breakIfTold := func() {
		if broken.Load() {
			panic("broken")
		}
	}
	f := newFixture(t, insecure(host), Options{
		Secrets: func(context.Context, string, string) (*corev1.Secret, error) {
			breakIfTold()
			return &corev1.Secret{}, nil
		},
		Identities: map[string]Login{host: func(context.Context, string) (string, string, error) {
			breakIfTold()
			return "", "", nil
		}},
	})
	broken.Store(true)
	// There are more panics than turns, so one that kept its turn would stop the rest.
	for range 2 * maxLookupsPerHost {
		f.expect(tenantPod("shop", image, "pull"), string(RegistryError))
		f.waitUntilIdle()
	}
	broken.Store(false)
	f.expect(tenantPod("shop", image, "pull"), "arm64")
}

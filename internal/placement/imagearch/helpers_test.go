package imagearch

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testregistry"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startRegistry(t *testing.T, options testregistry.Options) *testregistry.Registry {
	registry := testregistry.Start(options)
	t.Cleanup(registry.Close)
	return registry
}

// A fixture is a Resolver whose clock the test can put forward.
type fixture struct {
	*Resolver
	t     *testing.T
	ahead atomic.Int64
}

func newFixture(t *testing.T, flags Flags, options Options) *fixture {
	f := &fixture{Resolver: must(New(flags, options)), t: t}
	f.now = func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	return f
}

func insecure(hosts ...string) Flags { return Flags{Insecure: hosts} }

// freeze stops the clock, so that only advance moves it.
func (f *fixture) freeze() {
	frozen := time.Now()
	f.now = func() time.Time { return frozen.Add(time.Duration(f.ahead.Load())) }
}

func (f *fixture) advance(d time.Duration) { f.ahead.Add(int64(d)) }

// expect looks a pod up, and compares each image's architectures, or the class of its failure.
func (f *fixture) expect(pod *corev1.Pod, want string) {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(f.t.Context(), time.Minute)
	defer cancel()
	if got := describe(f.GetPodArchitectures(ctx, pod, nil)); got != want {
		f.t.Errorf("%s: got %q, want %q", pod.Spec.Containers[0].Image, got, want)
	}
}

// waitUntilIdle waits for the work in the background.
func (f *fixture) waitUntilIdle() {
	f.t.Helper()
	eventually(f.t, func() bool { return isIdle(f.answers) && isIdle(f.secrets) })
}

func isIdle[K comparable, V any](m *loadingCache[K, V]) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.flights) == 0
}

func eventually(t *testing.T, done func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil })
	if err != nil {
		t.Fatal(err)
	}
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func describe(images []archfilter.ImageArch) string {
	var texts []string
	for _, image := range images {
		texts = append(texts, strings.Join(image.Architectures, ",")+image.Unknown)
	}
	return strings.Join(texts, "; ")
}

func podOf(images ...string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}}
	for _, image := range images {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Image: image})
	}
	return pod
}

func pullSecret(location, user, password string) *corev1.Secret {
	return &corev1.Secret{Type: corev1.SecretTypeDockerConfigJson, Data: map[string][]byte{
		corev1.DockerConfigJsonKey: fmt.Appendf(nil, `{"auths":{%q:{"username":%q,"password":%q}}}`, location, user, password),
	}}
}

package imagearch

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/testing/testregistry"
)

func image(platform string) v1.Image { return testregistry.Image(platform) }

func index(platforms ...string) v1.ImageIndex { return testregistry.Index(platforms...) }

// withoutPlatforms returns an index whose entries do not say what they are for.
func withoutPlatforms(children ...mutate.Appendable) v1.ImageIndex {
	var entries []mutate.IndexAddendum
	for _, child := range children {
		entries = append(entries, mutate.IndexAddendum{Add: child})
	}
	return mutate.AppendManifests(empty.Index, entries...)
}

func TestShapesOfImages(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	f := newFixture(t, insecure(registry.Host()), Options{})
	attested := mutate.AppendManifests(index("linux/arm64", "unknown/unknown"), mutate.IndexAddendum{
		Add: image("linux/s390x"), Descriptor: v1.Descriptor{Annotations: map[string]string{"vnd.docker.reference.type": "attestation-manifest"}},
	})
	deep := index("linux/amd64")
	for range maxIndexDepth + 1 {
		deep = withoutPlatforms(deep)
	}
	for name, test := range map[string]struct {
		artifact remote.Taggable
		want     string
	}{
		"index":         {index("linux/arm64/v8", "linux/amd64", "linux/arm/v6", "linux/arm/v7"), "amd64,arm,arm64"},
		"manifest-list": {mutate.IndexMediaType(index("linux/ppc64le"), types.DockerManifestList), "ppc64le"},
		"single":        {image("linux/arm64"), "arm64"},
		"aliases":       {index("linux/x86_64", "Linux/AARCH64", "linux/i386", "linux/armhf"), "386,amd64,arm,arm64"},
		"single-alias":  {image("linux/x86-64"), "amd64"},
		"attested":      {attested, "arm64"},
		"nested":        {withoutPlatforms(index("linux/amd64"), withoutPlatforms(image("linux/riscv64")), image("linux/arm64")), "amd64,arm64,riscv64"},
		"other-system":  {index("windows/amd64", "linux/arm64"), "arm64"},
		"windows-only":  {image("windows/amd64"), ""},
		"no-label":      {index(`linux/a"b`, "linux/amd64"), "amd64"},
		"artifact":      {index("unknown/unknown"), string(BadManifest)},
		"too-deep":      {deep, string(TooLarge)},
	} {
		f.expect(podOf(registry.Push(name+":1", test.artifact)), test.want)
	}

	windows := podOf(registry.Host() + "/other-system:1")
	windows.Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	f.expect(windows, "amd64")
	f.expect(podOf(registry.Host()+"/absent:1", registry.Host()+"/Not Valid", registry.Host()+"/../a", ""),
		"not found; invalid image name; invalid image name; invalid image name")
}

func TestImagesThatOLMOnlyCopiesFromAreIgnored(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	f := newFixture(t, insecure(registry.Host()), Options{})
	labelled := func(label string) v1.Image {
		return must(mutate.Config(image("linux/amd64"), v1.Config{Labels: map[string]string{"vendor": "us", label: "x"}}))
	}
	build := labelled("operators.operatorframework.io.bundle.package.v1")
	bundle, inIndex := registry.Push("bundle:1", build), registry.Push("bundle:2", withoutPlatforms(build))
	catalog := registry.Push("catalog:1", labelled("operators.operatorframework.io.index.configs.v1"))
	tools := registry.PushIndex("olm:1", "linux/arm64")
	withInit := func(main, init string) *corev1.Pod {
		pod := podOf(main)
		pod.Spec.InitContainers = []corev1.Container{{Image: init}}
		return pod
	}
	f.expect(withInit(tools, bundle), "arm64")
	f.expect(podOf(bundle, tools), "arm64")
	f.expect(withInit(tools, catalog), "arm64")
	f.expect(withInit(catalog, catalog), "amd64")
	f.expect(withInit(tools, inIndex), "arm64; amd64")
}

func TestImageThatIsNeverPulledIsUnknown(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	f := newFixture(t, insecure(registry.Host()), Options{})
	pod := podOf(registry.PushIndex("web:1", "linux/amd64"))
	pod.Spec.Containers[0].ImagePullPolicy = corev1.PullNever
	f.expect(pod, "never pulled")
	expectRequests(t, registry, 0, 0)

	overrides := archfilter.Overrides{}
	if err := overrides.Set("*/web:1=arm64"); err != nil {
		t.Fatal(err)
	}
	if got := describe(f.GetPodArchitectures(t.Context(), pod, overrides)); got != "arm64" {
		t.Errorf("with an override: got %q, want arm64", got)
	}

	// Another container brings the registry's copy to the node.
	pod.Spec.InitContainers = []corev1.Container{{Image: pod.Spec.Containers[0].Image, ImagePullPolicy: corev1.PullIfNotPresent}}
	f.expect(pod, "amd64")
}

func TestDigestWinsOverTag(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	pinned := index("linux/arm64")
	registry.Push("web:old", pinned)
	tag := registry.PushIndex("web:latest", "linux/amd64")
	digest := "@" + must(pinned.Digest()).String()
	newFixture(t, insecure(registry.Host()), Options{}).expect(
		podOf(tag+digest, registry.Host()+"/web"+digest, registry.Host()+"/web"), "arm64; arm64; amd64")
}

func TestManifestsThatNoRegistryWouldStore(t *testing.T) {
	const amd64Entry = `{"platform":{"os":"linux","architecture":"amd64"}}`
	zeros := "sha256:" + strings.Repeat("0", 64)
	manifests := map[string]string{
		"schema1": `{"schemaVersion":1,"architecture":"amd64"}`,
		"crowded": `{"manifests":[` + strings.Repeat(amd64Entry+",", maxIndexEntries) + amd64Entry + `]}`,
		"huge":    `{"architecture":"amd64"}` + strings.Repeat(" ", maxBodySize),
		"orphan":  `{"manifests":[` + amd64Entry + `,{"digest":"sha256:` + strings.Repeat("1", 64) + `"}]}`,
		"escape":  `{"manifests":[{"digest":"../../other/manifests/schema1"}]}`,
		zeros:     `{"architecture":"amd64"}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if manifest, ok := manifests[strings.TrimPrefix(r.URL.Path, "/v2/web/manifests/")]; ok {
			fmt.Fprint(w, manifest)
		} else if r.URL.Path != "/v2/" {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	f := newFixture(t, insecure(host), Options{})
	for suffix, want := range map[string]Failure{
		":schema1": "amd64", ":crowded": TooLarge, ":huge": TooLarge, ":orphan": NotFound, ":escape": BadManifest, "@" + zeros: BadManifest,
	} {
		f.expect(podOf(host+"/web"+suffix), string(want))
	}
}

func TestOverridesNeedNoRegistry(t *testing.T) {
	var overrides archfilter.Overrides
	for _, text := range []string{"registry.example/data/*=ignore", "docker.io/library/nginx=arm64,x86_64", "redis:7*=s390x", "*/tool:*=amd64", "*/tool:1=arm64"} {
		if err := overrides.Set(text); err != nil {
			t.Fatal(err)
		}
	}
	pod := podOf("registry.example/data/models/big:3", "nginx:1.29", "docker.io/library/redis:7.4", "redis:8", "nginx:1.29")
	pod.Spec.InitContainers = []corev1.Container{{Image: "registry.example/tool:1"}}
	got := describe(must(New(Flags{}, Options{Offline: true})).GetPodArchitectures(t.Context(), pod, overrides))
	if want := "amd64,arm64; s390x; offline; amd64"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestImagesPastTheLimitAreUnknown(t *testing.T) {
	var names []string
	for i := range 2 * maxImages {
		names = append(names, fmt.Sprint("registry.example/web:", i))
	}
	images := must(New(Flags{}, Options{Offline: true})).GetPodArchitectures(t.Context(), podOf(names...), nil)
	if len(images) != maxImages+1 || images[maxImages].Unknown != string(TooManyImages) {
		t.Errorf("got %d images, the last %v", len(images), images[len(images)-1])
	}
}

func TestCommand(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{})
	f := newFixture(t, insecure(registry.Host()), Options{})
	push := func(program string) string {
		build := must(mutate.Config(image("linux/arm64"), v1.Config{Entrypoint: []string{program}, Cmd: []string{"train.py"}}))
		return registry.Push("train:1", mutate.AppendManifests(index("windows/amd64"),
			mutate.IndexAddendum{Add: build, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: "arm64"}}}))
	}
	for _, program := range []string{"python", "pypy"} {
		name := push(program)
		f.advance(commandTTL)
		got, err := f.Command(t.Context(), podOf(), name)
		if err != nil || !slices.Equal(slices.Concat(got.Entrypoint, got.Cmd), []string{program, "train.py"}) {
			t.Errorf("got %v, %v; want %s train.py", got, err, program)
		}
	}
	if _, err := f.Command(t.Context(), podOf(), registry.Host()+"/absent"); !errors.Is(err, NotFound) {
		t.Errorf("the error is %v, want %v", err, NotFound)
	}
}

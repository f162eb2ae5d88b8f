package testregistry

import (
	"net/http"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/usher/usher/internal/testing/builders"
)

// PushImage stores a single-manifest image, such as ("legacy:1", "linux/amd64"), and returns its full name.
func (r *Registry) PushImage(repoTag, platform string) string {
	return r.Push(repoTag, Image(platform))
}

// PushIndex stores an index, such as ("web:1", "linux/amd64", "linux/arm64"), and returns its full name.
func (r *Registry) PushIndex(repoTag string, platforms ...string) string {
	return r.Push(repoTag, Index(platforms...))
}

// Push stores any image or index, whatever the fault and the passwords, and returns its full name.
func (r *Registry) Push(repoTag string, artifact remote.Taggable) string {
	image := r.Host() + "/" + repoTag
	utilruntime.Must(remote.Push(builders.Must(name.ParseReference(image)), artifact, remote.WithTransport(inProcess{r.store})))
	return image
}

// Image builds an image with no layers for a platform written OS/ARCH[/VARIANT].
func Image(platform string) v1.Image {
	p := builders.Must(v1.ParsePlatform(platform))
	return builders.Must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: p.OS, Architecture: p.Architecture, Variant: p.Variant, RootFS: v1.RootFS{Type: "layers"},
	}))
}

// Index builds an index with an Image for each platform.
func Index(platforms ...string) v1.ImageIndex {
	var entries []mutate.IndexAddendum
	for _, platform := range platforms {
		entries = append(entries, mutate.IndexAddendum{Add: Image(platform), Descriptor: v1.Descriptor{Platform: builders.Must(v1.ParsePlatform(platform))}})
	}
	return mutate.AppendManifests(empty.Index, entries...)
}

// inProcess hands requests straight to a handler.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	served := req.Clone(req.Context())
	if served.Body == nil {
		served.Body = http.NoBody
	}
	defer served.Body.Close()
	recorder := httptest.NewRecorder()
	t.handler.ServeHTTP(recorder, served)
	resp := recorder.Result()
	resp.Request = req
	return resp, nil
}

package testregistry

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// PushImage stores a single-manifest image, such as ("legacy:1", "linux/amd64"), and returns its full name.
func (r *Registry) PushImage(repoTag, platform string) (string, error) {
	image, err := Image(platform)
	if err != nil {
		return "", err
	}
	return r.Push(repoTag, image)
}

// PushIndex stores an index, such as ("web:1", "linux/amd64", "linux/arm64"), and returns its full name.
func (r *Registry) PushIndex(repoTag string, platforms ...string) (string, error) {
	index, err := Index(platforms...)
	if err != nil {
		return "", err
	}
	return r.Push(repoTag, index)
}

// Push stores any image or index, whatever the fault and the passwords, and returns its full name.
func (r *Registry) Push(repoTag string, artifact remote.Taggable) (string, error) {
	image := r.Host() + "/" + repoTag
	ref, err := name.ParseReference(image)
	if err != nil {
		return "", err
	}
	if err := remote.Push(ref, artifact, remote.WithTransport(inProcess{r.store})); err != nil {
		return "", fmt.Errorf("pushing %s: %w", image, err)
	}
	return image, nil
}

// Image builds an image with no layers for a platform written OS/ARCH[/VARIANT].
func Image(platform string) (v1.Image, error) {
	p, err := v1.ParsePlatform(platform)
	if err != nil {
		return nil, err
	}
	return mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: p.OS, Architecture: p.Architecture, Variant: p.Variant, RootFS: v1.RootFS{Type: "layers"},
	})
}

// Index builds an index with an Image for each platform.
func Index(platforms ...string) (v1.ImageIndex, error) {
	var entries []mutate.IndexAddendum
	for _, platform := range platforms {
		p, err := v1.ParsePlatform(platform)
		if err != nil {
			return nil, err
		}
		image, err := Image(platform)
		if err != nil {
			return nil, err
		}
		entries = append(entries, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: p}})
	}
	return mutate.AppendManifests(empty.Index, entries...), nil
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

package main

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/usher/usher/internal/testing/builders"
)

// file is an entry of a layer; a name that ends in a slash is a directory.
type file struct {
	name    string
	mode    int64
	content []byte
}

// baseLayer holds what a static Go program reads from its system. Nothing
// is copied from the build machine's system, so the same source gives the same digest.
func baseLayer(ctx context.Context) (v1.Layer, error) {
	goroot, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("find GOROOT: %w", err)
	}
	zones, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(goroot)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		return nil, fmt.Errorf("read Go's time zones: %w", err)
	}
	return layer(
		file{"etc/", 0o755, nil},
		file{"etc/passwd", 0o644, []byte("usher:x:65532:65532::/:/sbin/nologin\n")},
		file{"etc/group", 0o644, []byte("usher:x:65532:\n")},
		file{"etc/ssl/", 0o755, nil},
		file{"etc/ssl/certs/", 0o755, nil},
		file{"etc/ssl/certs/ca-certificates.crt", 0o644, mozillaRoots()},
		file{"etc/zoneinfo.zip", 0o644, zones},
	), nil
}

// mozillaRoots leaves out roots that are being distrusted: PEM cannot carry the cut-off date.
func mozillaRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}

// layer cannot fail, as it writes to memory.
func layer(files ...file) v1.Layer {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, f := range files {
		utilruntime.Must(w.WriteHeader(&tar.Header{Name: f.name, Mode: f.mode, Size: int64(len(f.content))}))
		builders.Must(w.Write(f.content))
	}
	utilruntime.Must(w.Close())
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return builders.Must(tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching))
}

// addImage returns index with the image of one more platform.
func addImage(index v1.ImageIndex, base v1.Layer, program []byte, platform v1.Platform, version string) v1.ImageIndex {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image = builders.Must(mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/webhook"},
			User:       "65532:65532", // Numeric, so that the kubelet can check runAsNonRoot.
			Env:        []string{"ZONEINFO=/etc/zoneinfo.zip"},
			Labels: map[string]string{
				"org.opencontainers.image.title":    "usher",
				"org.opencontainers.image.source":   "https://" + module,
				"org.opencontainers.image.licenses": "Apache-2.0",
				"org.opencontainers.image.version":  version,
			},
		},
	}))
	image = builders.Must(mutate.AppendLayers(image, base, layer(file{"webhook", 0o755, program})))
	return mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
}

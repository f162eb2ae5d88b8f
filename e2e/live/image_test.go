//go:build live

package live

import (
	"archive/tar"
	"bytes"
	"io"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// pushImage adds programs to the shell image, and returns the new image's name.
func pushImage(t testing.TB, repository, entrypoint string, programs map[string][]byte) string {
	t.Helper()
	return pushImageOn(t, shellImage(t), repository, entrypoint, programs)
}

func pushImageOn(t testing.TB, base, repository, entrypoint string, programs map[string][]byte) string {
	t.Helper()
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for name, program := range programs {
		noError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}))
		_, err := archive.Write(program)
		noError(t, err)
	}
	noError(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil })
	noError(t, err)

	image, err := crane.Pull(base, crane.Insecure)
	noError(t, err)
	image, err = mutate.AppendLayers(image, layer)
	noError(t, err)
	config, err := image.ConfigFile()
	noError(t, err)
	config.Config.Entrypoint = []string{entrypoint}
	image, err = mutate.Config(image, config.Config)
	noError(t, err)
	name := registryHost + "/" + repository + ":latest"
	noError(t, crane.Push(image, name, crane.Insecure))
	return name
}

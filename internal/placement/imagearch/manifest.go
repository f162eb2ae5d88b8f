package imagearch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/tidwall/gjson"

	"github.com/usher/usher/internal/placement/archfilter"
)

// Limits on one image.
const (
	maxIndexEntries = 256
	maxIndexDepth   = 4
	maxFetches      = 64
	maxPlatforms    = 64
	maxCommandSize  = 64 << 10
)

const acceptManifests = string(types.OCIImageIndex + "," + types.DockerManifestList + "," +
	types.OCIManifestSchema1 + "," + types.DockerManifestSchema2)

// platforms maps an operating system to its sorted architectures.
type platforms map[string][]string

// platform is an index entry's platform, and also the part of an image's config that we read.
type platform struct {
	OS           string `json:"os"`
	Architecture string `json:"architecture"`
}

const linux = "linux"

func (p platform) os() string { return cmp.Or(strings.ToLower(p.OS), linux) }

type indexEntry struct {
	Digest      string    `json:"digest"`
	Platform    *platform `json:"platform"`
	Annotations struct {
		ReferenceType string `json:"vnd.docker.reference.type"`
	} `json:"annotations"`
}

// manifest is the part that we read of an index, an image manifest or a schema 1 manifest.
// They are told apart by their fields, as mediaType is optional and Content-Type unreliable.
type manifest struct {
	// Decoding into an array drops the excess, so an index with too many entries uses no extra memory.
	Manifests [maxIndexEntries + 1]*indexEntry `json:"manifests"`
	Config    *struct {
		MediaType types.MediaType `json:"mediaType"`
		Digest    string          `json:"digest"`
	} `json:"config"`
	Schema1Architecture string `json:"architecture"`
}

// content is what a registry said of an image.
type content struct {
	digest    string
	platforms platforms
	command   Command
	olmKind   olmKind
}

// An olmKind is a kind of image in which the Operator Lifecycle Manager runs its own program, to copy files out. The architecture
// that such an image names does not matter then.
type olmKind int

const (
	_ olmKind = iota
	// A bundle holds no program.
	bundle
	// In an init container, files are only copied from a catalog. As a main container, it runs its own server.
	catalog
)

func olmKindOf(config json.RawMessage) (found olmKind) {
	// A map of every label would cost many times the size of the config.
	gjson.GetBytes(config, "Labels").ForEach(func(label, _ gjson.Result) bool {
		if strings.HasPrefix(label.Str, "operators.operatorframework.io.bundle.") {
			found = bundle
		} else if label.Str == "operators.operatorframework.io.index.configs.v1" {
			found = catalog
		}
		// A catalog that is also labelled as a bundle still has its server.
		return found != catalog
	})
	return found
}

// A reader reads one image. It makes its own requests through go-containerregistry's authenticated transport, because package
// remote retries for seconds and has no useful limit on what it reads.
type reader struct {
	client    *http.Client
	repo      name.Repository
	queryType queryType

	fetches int
	found   content
	count   int
}

// read returns the content of a tag or digest. For commandQuery, it reads only one Linux build.
func (r *reader) read(ctx context.Context, identifier string) (_ content, err error) {
	r.found.platforms = platforms{}
	switch r.found.digest, err = r.walk(ctx, identifier, 0); {
	case err != nil:
		return content{}, err
	case r.count == 0:
		return content{}, fmt.Errorf("%w: it names no platform", BadManifest)
	case r.count > maxPlatforms:
		return content{}, fmt.Errorf("%w: over %d platforms", TooLarge, maxPlatforms)
	}
	return r.found, nil
}

// head returns the digest that a tag points to, without spending a pull of the registry's quota.
// It is empty if the registry does not say.
func (r *reader) head(ctx context.Context, tag string) (string, error) {
	resp, err := r.do(ctx, http.MethodHead, "manifests", tag)
	if status, ok := errors.AsType[*transport.Error](err); ok && status.StatusCode == http.StatusMethodNotAllowed {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return resp.Header.Get("Docker-Content-Digest"), nil
}

func (r *reader) walk(ctx context.Context, identifier string, depth int) (string, error) {
	if depth > maxIndexDepth {
		return "", fmt.Errorf("%w: indexes nested over %d deep", TooLarge, maxIndexDepth)
	}
	var m manifest
	digest, err := r.fetch(ctx, "manifests", identifier, &m)
	if err != nil {
		return "", err
	}
	if m.Manifests[maxIndexEntries] != nil {
		return "", fmt.Errorf("%w: over %d entries", TooLarge, maxIndexEntries)
	}
	for _, entry := range m.Manifests[:] {
		// If one child fails, the whole lookup fails: a partial answer would look like an image with fewer platforms.
		if err := r.visit(ctx, entry, depth); err != nil {
			return "", err
		}
	}
	r.add(platform{Architecture: m.Schema1Architecture})
	if m.Config == nil || m.Config.MediaType == types.OCIEmptyJSON {
		return digest, nil
	}
	return digest, r.readConfig(ctx, m.Config.Digest, depth)
}

func (r *reader) visit(ctx context.Context, entry *indexEntry, depth int) error {
	if entry == nil || entry.Annotations.ReferenceType == "attestation-manifest" {
		return nil
	}
	named := entry.Platform != nil && entry.Platform.Architecture != ""
	switch {
	case r.queryType == platformsQuery && named:
		r.add(*entry.Platform)
		return nil
	case r.queryType == commandQuery && (r.count > 0 || named && entry.Platform.os() != linux):
		return nil
	case !isDigest(entry.Digest):
		return fmt.Errorf("%w: an entry has no digest", BadManifest)
	}
	_, err := r.walk(ctx, entry.Digest, depth+1)
	return err
}

func (r *reader) readConfig(ctx context.Context, digest string, depth int) error {
	if !isDigest(digest) {
		return fmt.Errorf("%w: the config has no digest", BadManifest)
	}
	var config struct {
		platform
		Config json.RawMessage `json:"config"`
	}
	if _, err := r.fetch(ctx, "blobs", digest, &config); err != nil {
		return err
	}
	r.add(config.platform)
	// A node pulls a single manifest whatever platform it names, but pulls nothing from an index that lacks the node's platform.
	if depth == 0 {
		r.found.olmKind = olmKindOf(config.Config)
	}
	if r.queryType != commandQuery || config.Config == nil {
		return nil
	}
	return r.readCommand(config.Config)
}

func (r *reader) readCommand(config json.RawMessage) error {
	var raw struct {
		Entrypoint json.RawMessage `json:"Entrypoint"`
		Cmd        json.RawMessage `json:"Cmd"`
	}
	err := json.Unmarshal(config, &raw)
	if len(raw.Entrypoint)+len(raw.Cmd) > maxCommandSize {
		return fmt.Errorf("%w: a command of over %d KiB", TooLarge, maxCommandSize>>10)
	}
	if err == nil {
		err = json.Unmarshal(config, &r.found.command)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", BadManifest, err)
	}
	return nil
}

// add records a platform. It ignores the placeholder platforms of attestations and other artifacts.
func (r *reader) add(p platform) {
	os := p.os()
	arch, ok := archfilter.Normalize(p.Architecture)
	if !ok || os == "unknown" || len(os) > 32 {
		return
	}
	if at, known := slices.BinarySearch(r.found.platforms[os], arch); !known {
		r.found.platforms[os] = slices.Insert(r.found.platforms[os], at, arch)
		r.count++
	}
}

// fetch decodes a manifest or blob into target, and returns its digest.
func (r *reader) fetch(ctx context.Context, kind, identifier string, target any) (string, error) {
	if r.fetches++; r.fetches > maxFetches {
		return "", fmt.Errorf("%w: over %d requests", TooLarge, maxFetches)
	}
	resp, err := r.do(ctx, http.MethodGet, kind, identifier)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return "", err
	}
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(body))
	// The answer for a digest is cached for ever, so the content must match the digest.
	if strings.HasPrefix(identifier, "sha256:") && identifier != digest {
		return "", fmt.Errorf("%w: asked for %s and got %s", BadManifest, identifier, digest)
	}
	if err := json.Unmarshal(body, target); err != nil {
		return "", fmt.Errorf("%w: %w", BadManifest, err)
	}
	return digest, nil
}

func (r *reader) do(ctx context.Context, method, kind, identifier string) (*http.Response, error) {
	// The transport turns the scheme to http where the handshake found an insecure registry.
	url := fmt.Sprintf("https://%s/v2/%s/%s/%s", r.repo.RegistryStr(), r.repo.RepositoryStr(), kind, identifier)
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	if kind == "manifests" {
		req.Header.Set("Accept", acceptManifests)
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, &transport.Error{StatusCode: resp.StatusCode, Request: req}
	}
	return resp, nil
}

func isDigest(text string) bool {
	_, err := v1.NewHash(text)
	return err == nil
}

package imagearch

import (
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// The runtime allows 255 bytes of repository, 128 of tag, and a digest.
const maxImageLength = 1024

// DNS allows 253 bytes of name, and a port may follow.
const maxHostLength = 253 + len(":65535")

// A reference is a parsed image name. It is cached, because parsing is the most expensive part of a request that hits the cache.
type reference struct {
	// name is the same for every spelling of the image. With a digest it has no tag.
	name string
	// identifier is the digest if there is one, else the tag.
	identifier string
	isDigest   bool
	// aliases are the names that an override may match.
	aliases []string
	// sources are the repositories to ask, mirrors first.
	sources []name.Repository
	// failure is set if there is no source.
	failure Failure
}

func (s *settings) parseReference(image string) *reference {
	parsed, err := name.ParseReference(image)
	if err != nil || len(parsed.Context().RegistryStr()) > maxHostLength || slices.Contains(strings.Split(parsed.Context().RepositoryStr(), "/"), "..") {
		return &reference{aliases: []string{image}, failure: InvalidName}
	}
	repo := parsed.Context()
	_, isDigest := parsed.(name.Digest)
	ref := &reference{name: parsed.Name(), identifier: parsed.Identifier(), isDigest: isDigest}

	// People write docker.io where the library says index.docker.io, or leave it out.
	ref.aliases = []string{image, ref.name, repo.Name()}
	if repo.RegistryStr() == name.DefaultRegistry {
		for _, alias := range []string{ref.name, repo.Name()} {
			short := strings.TrimPrefix(strings.TrimPrefix(alias, name.DefaultRegistry+"/"), "library/")
			ref.aliases = append(ref.aliases, strings.TrimPrefix(alias, "index."), short)
		}
	}

	for _, prefix := range s.mirrors[repo.RegistryStr()] {
		if mirrored, err := name.NewRepository(prefix + "/" + repo.RepositoryStr()); err == nil {
			ref.sources = append(ref.sources, mirrored)
		}
	}
	if s.allows(repo.RegistryStr()) {
		ref.sources = append(ref.sources, repo)
	}
	for i, source := range ref.sources {
		if s.mayBePlain(source.RegistryStr()) {
			// The host has been parsed once already.
			ref.sources[i].Registry, _ = name.NewRegistry(source.RegistryStr(), name.Insecure)
		}
	}
	if len(ref.sources) == 0 {
		ref.failure = NotAllowed
	}
	return ref
}

func (s *settings) mayBePlain(host string) bool {
	host = strings.ToLower(host)
	return slices.Contains(s.insecure, host) || slices.Contains(s.insecure, host+":80")
}

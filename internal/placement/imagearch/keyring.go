package imagearch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// A credential is one way to log in to a registry.
type credential struct {
	// id is the same for credentials that give the same access. It reveals nothing secret.
	id string
	// use logs in and calls ask.
	use func(ctx context.Context, repo name.Repository, ask func(authn.Authenticator) error) error
}

func staticCredential(id string, auth authn.Authenticator) credential {
	return credential{id: id, use: func(_ context.Context, _ name.Repository, ask func(authn.Authenticator) error) error {
		return ask(auth)
	}}
}

var (
	anonymous = staticCredential("anonymous", authn.Anonymous)

	dockerConfig = credential{id: "docker-config", use: func(ctx context.Context, repo name.Repository, ask func(authn.Authenticator) error) error {
		auth, err := authn.Resolve(ctx, authn.DefaultKeychain, repo)
		if err != nil {
			return fmt.Errorf("%w: getting credentials: %w", Unauthorized, err)
		}
		return ask(auth)
	}}
)

// A keyring holds the entries of pull secrets.
type keyring []keyringEntry

type keyringEntry struct {
	host, path string
	isGlob     bool
	credential credential
}

func (k keyring) globs() (count int) {
	for _, entry := range k {
		if entry.isGlob {
			count++
		}
	}
	return count
}

func configSize(secret *corev1.Secret) int {
	return len(secret.Data[corev1.DockerConfigJsonKey]) + len(secret.Data[corev1.DockerConfigKey])
}

// parseKeyring reads a pull secret of either type. Its errors quote nothing from the Secret.
func parseKeyring(secret *corev1.Secret) (keyring, error) {
	if configSize(secret) > maxSecretSize {
		return nil, fmt.Errorf("it is over %d KiB", maxSecretSize>>10)
	}
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	var err error
	switch secret.Type {
	case corev1.SecretTypeDockerConfigJson:
		err = json.Unmarshal(secret.Data[corev1.DockerConfigJsonKey], &config)
	case corev1.SecretTypeDockercfg:
		err = json.Unmarshal(secret.Data[corev1.DockerConfigKey], &config.Auths)
	default:
		return nil, fmt.Errorf("its type is neither %s nor %s", corev1.SecretTypeDockerConfigJson, corev1.SecretTypeDockercfg)
	}
	if err != nil {
		return nil, errors.New("it holds no valid Docker config")
	}
	if len(config.Auths) > maxEntries {
		return nil, fmt.Errorf("it has over %d entries", maxEntries)
	}

	var ring keyring
	for location, auth := range config.Auths {
		// The kubelet uses only these two fields, so Usher must not get more access through a token that the kubelet ignores.
		login := authn.AuthConfig{Username: auth.Username, Password: auth.Password}
		id := sha256.Sum256(fmt.Appendf(nil, "%q%q", login.Username, login.Password))
		host, path := parseLocation(location)
		if len(host) > maxHostLength {
			continue
		}
		ring = append(ring, keyringEntry{
			host: host, path: path, isGlob: strings.Contains(host, "*"), credential: staticCredential(string(id[:]), authn.FromConfig(login)),
		})
	}
	slices.SortFunc(ring, func(a, b keyringEntry) int {
		return cmp.Or(moreSpecificFirst(a, b), strings.Compare(a.credential.id, b.credential.id))
	})
	return ring, nil
}

// parseLocation splits a key of a Docker config as the kubelet does, dropping the scheme and a leading /v1/ or /v2/.
func parseLocation(location string) (host, path string) {
	location = strings.TrimPrefix(strings.TrimPrefix(location, "https://"), "http://")
	host, path, _ = strings.Cut(location, "/")
	if strings.HasPrefix(path, "v1/") || strings.HasPrefix(path, "v2/") {
		path = path[len("v1/"):]
	}
	return host, path
}

// moreSpecificFirst is the kubelet's order. In reverse order, a longer path comes before its prefix, and a name before its glob.
func moreSpecificFirst(a, b keyringEntry) int {
	return cmp.Or(strings.Compare(b.host, a.host), strings.Compare(b.path, a.path))
}

func (e keyringEntry) matches(repo name.Repository) bool {
	host := repo.RegistryStr()
	// The kubelet knows Docker Hub as docker.io, and falls back to the library's name for it.
	if host == name.DefaultRegistry && e.host != host {
		host = "docker.io"
	}
	return (e.host == host || e.isGlob && hostMatches(e.host, host)) && strings.HasPrefix(repo.RepositoryStr(), e.path)
}

// match returns the credentials for a repository in any of the keyrings, most specific first.
func match(rings []keyring, repo name.Repository) []credential {
	var entries []keyringEntry
	for _, ring := range rings {
		for _, entry := range ring {
			if entry.matches(repo) {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortStableFunc(entries, moreSpecificFirst)
	var credentials []credential
	for _, entry := range entries {
		isSame := func(c credential) bool { return c.id == entry.credential.id }
		if len(credentials) < maxCredentials && !slices.ContainsFunc(credentials, isSame) {
			credentials = append(credentials, entry.credential)
		}
	}
	return credentials
}

// A Login returns Usher's own user name and password for one registry. It is called for every lookup. If the registry refuses the
// password, it is called again with that password, and may return the same one.
type Login func(ctx context.Context, refused string) (username, password string, err error)

func (l Login) use(ctx context.Context, _ name.Repository, ask func(authn.Authenticator) error) (err error) {
	var refused string
	for range 2 {
		username, password, loginErr := l(ctx, refused)
		if loginErr != nil {
			return fmt.Errorf("%w: %w", LoginFailed, loginErr)
		}
		if err != nil && password == refused {
			break
		}
		if err = ask(&authn.Basic{Username: username, Password: password}); classify(err) != Unauthorized {
			break
		}
		refused = password
	}
	return err
}

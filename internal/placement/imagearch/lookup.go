package imagearch

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// An attempt is one place to ask for an image, and one way to log in there.
type attempt struct {
	repo       name.Repository
	credential credential
}

// imageKey is the key of answers, failures and running lookups. Tenants share these only if they have the same credentials.
type imageKey struct {
	image, credentials string
	queryType          queryType
}

// A queryType says what a lookup needs to know about an image.
type queryType int

const (
	platformsQuery queryType = iota
	commandQuery
)

func keyOf(ref *reference, attempts []attempt, kind queryType) imageKey {
	if len(attempts) == 1 {
		return imageKey{ref.name, attempts[0].credential.id, kind}
	}
	var ids strings.Builder
	for _, a := range attempts {
		ids.WriteString(a.repo.RegistryStr())
		ids.WriteString(a.credential.id)
	}
	return imageKey{ref.name, ids.String(), kind}
}

// An answer is the latest result for an image. It is never changed, only replaced.
type answer struct {
	// content is from the last lookup that succeeded, if one has.
	content
	// failure is set if the last lookup failed. failures counts those in a row.
	failure  Failure
	failures int
	at       time.Time
}

func (a *answer) isKnown() bool { return a.digest != "" }

// cause tells why an answer is not known.
func (a *answer) cause() Failure { return cmp.Or(a.failure, RegistryError) }

func answerSize(key imageKey, a *answer) uint32 {
	size := 512 + len(key.image) + len(key.credentials)
	for _, architectures := range a.platforms {
		size += 96 + 48*len(architectures)
	}
	for _, word := range slices.Concat(a.command.Entrypoint, a.command.Cmd) {
		size += 16 + len(word)
	}
	return uint32(size)
}

// attempts lists the ways to look an image up, in order.
func (r *Resolver) attempts(ref *reference, podKeys, ownKeys []keyring) []attempt {
	attempts := make([]attempt, 0, len(ref.sources))
	for _, repo := range ref.sources {
		credentials := match(podKeys, repo)
		podHasOne := len(credentials) > 0
		credentials = append(credentials, match(ownKeys, repo)...)
		if identity, ok := r.identities[repo.RegistryStr()]; ok {
			credentials = append(credentials, identity)
		}
		if r.options.DockerConfig {
			credentials = append(credentials, dockerConfig)
		}
		for _, c := range credentials {
			attempts = append(attempts, attempt{repo, c})
		}
		// The kubelet does not drop a pod's password to try again. A Docker config with no entry is anonymous.
		if !podHasOne && !r.options.DockerConfig {
			attempts = append(attempts, attempt{repo, anonymous})
		}
	}
	return attempts
}

// A lookup is the work of answering one query.
type lookup struct {
	*Resolver
	query
	tenant string
	// known is brought up to date by an attempt that succeeds, and left alone by one that fails.
	known content
	bytes int
}

// lookUp returns the new answer, and the bytes read. If it fails, the answer keeps the content of the earlier one.
func (r *Resolver) lookUp(tenant string, q query, attempts []attempt, earlier *answer) (*answer, int) {
	earlier = cmp.Or(earlier, &answer{})
	l := lookup{Resolver: r, query: q, tenant: tenant, known: earlier.content}
	failure := l.tryEach(attempts)
	if failure == tenantBusy {
		return nil, l.bytes
	}
	r.metrics.lookups.WithLabelValues(cmp.Or(string(failure), "ok")).Inc()
	next := &answer{content: l.known, failure: failure, at: r.now()}
	if failure != "" {
		next.failures = earlier.failures + 1
	}
	return next, l.bytes
}

// tryEach stops at the first attempt that succeeds.
func (l *lookup) tryEach(attempts []attempt) (failure Failure) {
	var failedHost string
	for _, a := range attempts {
		host := a.repo.RegistryStr()
		if host == failedHost && failure.isSameForEveryLogin() {
			continue
		}
		cause := classify(l.hosts.do(account{host, a.credential.id}, l.now, func() (bool, error) { return l.try(a) }))
		if cause == "" || cause == tenantBusy {
			return cause
		}
		// If the right password got a 429, the refusal of a wrong one must not hide that.
		if host != failedHost || !failure.isHostProblem() {
			failure, failedHost = cause, host
		}
	}
	return failure
}

func (l *lookup) try(a attempt) (answered bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.settings.timeout)
	defer cancel()
	metered := l.newMeter(ctx, l.tenant)
	err = a.credential.use(ctx, a.repo, func(auth authn.Authenticator) error { return l.ask(ctx, a.repo, auth, metered) })
	if err != nil && !errors.Is(err, tenantBusy) {
		l.options.Log.Info("Cannot look up an image", "image", l.ref.name, "host", a.repo.RegistryStr(), "reason", classify(err), "detail", detail(err))
	}
	l.bytes += int(metered.size.Load())
	return metered.answered.Load(), err
}

func (l *lookup) ask(ctx context.Context, repo name.Repository, auth authn.Authenticator, via http.RoundTripper) error {
	authenticated, err := transport.NewWithContext(ctx, repo.Registry, auth,
		transport.NewUserAgent(via, "usher"), []string{repo.Scope(transport.PullScope)})
	if err != nil {
		return err
	}
	manifests := reader{client: &http.Client{Transport: authenticated}, repo: repo, queryType: l.queryType}
	if l.known.digest != "" {
		digest, err := manifests.head(ctx, l.ref.identifier)
		if err != nil || digest == l.known.digest {
			return err
		}
	}
	found, err := manifests.read(ctx, l.ref.identifier)
	if err == nil {
		l.known = found
	}
	return err
}

// detail is for the administrator's log, so it leaves out what could hold a token: the response bodies that the library's errors
// quote, and the signed URLs of redirects.
func detail(err error) string {
	if status, ok := errors.AsType[*transport.Error](err); ok {
		return http.StatusText(status.StatusCode)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	} else if classify(err) == RegistryError {
		return ""
	}
	text := err.Error()
	return text[:min(len(text), 512)]
}

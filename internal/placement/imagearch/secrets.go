package imagearch

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

const (
	// A Secret is read again in the background after secretFreshFor, and not used after secretUsableFor.
	secretFreshFor  = 20 * time.Second
	secretUsableFor = 40 * time.Second
	// A Secret is often made just after the first pod that names it.
	missingSecretFreshFor = 2 * time.Second

	secretCacheBytes = 4 << 20
	maxSecretSize    = 256 << 10
)

// A SecretGetter reads one Secret by name.
type SecretGetter func(ctx context.Context, namespace, name string) (*corev1.Secret, error)

// SecretsFrom returns a SecretGetter that asks the API server.
func SecretsFrom(client typedcorev1.SecretsGetter) SecretGetter {
	return func(ctx context.Context, namespace, name string) (*corev1.Secret, error) {
		return client.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	}
}

// cachedSecret is a pull secret. Its keyring is empty if it is missing or unusable.
type cachedSecret struct {
	keyring     keyring
	size        int
	freshUntil  time.Time
	usableUntil time.Time
}

func secretSize(key types.NamespacedName, secret *cachedSecret) uint32 {
	return uint32(512 + len(key.Name) + secret.size + 256*len(secret.keyring))
}

// keyrings returns the named pull secrets, except those that would take a pod over its limits. It returns false if some were
// still being read when ctx ended.
func (r *Resolver) keyrings(ctx context.Context, namespace string, names []corev1.LocalObjectReference) ([]keyring, bool) {
	if len(names) == 0 || len(namespace) > validation.DNS1123LabelMaxLength {
		return nil, true
	}
	names = names[:min(len(names), maxPullSecrets)]
	reads := make([]promise[cachedSecret], 0, len(names))
	for i, secret := range names {
		// Nothing has validated the name, and it becomes a key of the cache.
		if secret.Name != "" && len(secret.Name) <= validation.DNS1123SubdomainMaxLength && !slices.Contains(names[:i], secret) {
			reads = append(reads, r.readSecret(types.NamespacedName{Namespace: namespace, Name: secret.Name}))
		}
	}
	rings := make([]keyring, 0, len(reads))
	var entries, globs int
	for _, read := range reads {
		secret := read.wait(ctx)
		if secret == nil {
			return nil, false
		}
		if ring := secret.keyring; entries+len(ring) <= maxEntries && globs+ring.globs() <= maxGlobs {
			rings, entries, globs = append(rings, ring), entries+len(ring), globs+ring.globs()
		}
	}
	return rings, true
}

func (r *Resolver) readSecret(key types.NamespacedName) promise[cachedSecret] {
	cached, now := r.secrets.get(key), r.now()
	if cached != nil && (r.options.AskOnce || now.Before(cached.freshUntil)) {
		return promise[cachedSecret]{value: cached}
	}
	p := r.secrets.load(key, cached, tenantHost{tenant: key.Namespace}, func() (*cachedSecret, int) { return r.fetchSecret(key, cached) })
	if cached != nil && now.Before(cached.usableUntil) {
		return promise[cachedSecret]{value: cached}
	}
	return p
}

func (r *Resolver) fetchSecret(key types.NamespacedName, earlier *cachedSecret) (_ *cachedSecret, bytes int) {
	ctx, cancel := context.WithTimeout(context.Background(), r.settings.timeout)
	defer cancel()
	secret, err := r.options.Secrets(ctx, key.Namespace, key.Name)
	now := r.now()
	retry := now.Add(missingSecretFreshFor)
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) && earlier != nil {
		// The API server failed, which says nothing about the Secret.
		kept := *earlier
		kept.freshUntil, kept.usableUntil = retry, now.Add(secretUsableFor)
		return &kept, 0
	}
	var ring keyring
	if err == nil {
		bytes = secret.Size()
		ring, err = parseKeyring(secret)
	}
	if err != nil {
		// As in the kubelet, this is not yet a failure: the image may need no password.
		r.options.Log.V(1).Info("Ignoring a pull secret", "secret", key, "reason", err.Error())
		return &cachedSecret{freshUntil: retry}, bytes
	}
	return &cachedSecret{keyring: ring, size: configSize(secret), freshUntil: now.Add(secretFreshFor), usableUntil: now.Add(secretUsableFor)}, bytes
}

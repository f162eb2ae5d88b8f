package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	minLifetime = 10 * time.Second
	maxLifetime = rootRenewal / 2 // so that no leaf outlives its root
	// propagationDelay is how long a root is in every caBundle before it signs, so that each API server can load it.
	propagationDelay = 5 * time.Second
	// overlap is how long other roots stay in a caBundle, so that each replica can replace the certificate that they signed.
	overlap = time.Hour
	// retry is the pause after a failed step.
	retry = 2 * time.Second
	// stepTimeout keeps a hung call from holding up renewal.
	stepTimeout = 15 * time.Second
)

// SelfOptions configures [SelfManaged].
type SelfOptions struct {
	// Namespace and Secret name the Secret that holds the root. It is created if it is missing, so deleting it replaces the root.
	Namespace, Secret string
	// DNSName is the name under which the API server calls the webhook.
	DNSName string
	// WebhookConfiguration names the mutating and the validating configuration
	// whose caBundles are kept current. Either may be absent.
	WebhookConfiguration string
	// Lifetime is how long each serving certificate is valid. It is replaced when two thirds of that time have passed.
	Lifetime time.Duration
}

// SelfManaged keeps a ten-year root in a Secret, publishes it in the webhook
// configurations, and signs a certificate that lives only in this process.
//
// Any number of replicas may run it at once: the first to write a root wins. A
// new root is published beside the old one, and only later signs.
func SelfManaged(client kubernetes.Interface, options SelfOptions) (*Source, error) {
	if options.Lifetime < minLifetime || options.Lifetime > maxLifetime {
		return nil, fmt.Errorf("a certificate lifetime of %s is out of range: use %s to %s", options.Lifetime, minLifetime, maxLifetime)
	}
	a := &authority{SelfOptions: options, client: client}
	return &Source{serving: a.serving.Load, ca: a.signer.Load, run: a.run}, nil
}

// authority is one replica's view of the shared root.
type authority struct {
	SelfOptions
	client kubernetes.Interface

	serving atomic.Pointer[tls.Certificate]
	signer  atomic.Pointer[x509.Certificate] // the root that signed serving

	// The rest belongs to run.
	trusted root      // the newest root known to be in every caBundle
	latest  root      // the root last read from the Secret
	signAt  time.Time // when latest may begin to sign
	pruneAt time.Time // when other roots may go; zero while there are none
}

func (a *authority) run(ctx context.Context) error {
	changed, err := a.watch(ctx)
	if err != nil {
		return err
	}
	for {
		pause, err := a.step(ctx)
		if err != nil && ctx.Err() == nil && !lostRace(err) {
			log.FromContext(ctx).Error(err, "Could not update the self-managed CA; will retry")
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-time.After(pause):
		}
	}
}

func lostRace(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// step brings the root, the caBundles and the leaf up to date, and tells when to look again.
func (a *authority) step(ctx context.Context) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()

	// The leaf is renewed from memory even when the API server cannot be reached.
	trustErr := a.establishTrust(ctx)
	if err := a.renew(ctx); err != nil {
		return retry, err
	}
	if trustErr != nil {
		return retry, trustErr
	}
	if !a.trusted.cert.Equal(a.latest.cert) {
		return time.Until(a.signAt), nil
	}
	return min(a.Lifetime/10, overlap/6), nil
}

// establishTrust publishes the Secret's root, and starts to use it after propagationDelay.
func (a *authority) establishTrust(ctx context.Context) error {
	latest, err := a.loadRoot(ctx)
	if err != nil {
		return fmt.Errorf("secret %s/%s: %w", a.Namespace, a.Secret, err)
	}
	if !latest.cert.Equal(a.latest.cert) {
		a.latest, a.pruneAt = latest, time.Time{}
		a.signAt = time.Now().Add(propagationDelay)
		// A starting replica need not wait for a root that was created long ago.
		if propagated := latest.created().Add(propagationDelay); a.trusted.cert == nil && propagated.Before(a.signAt) {
			a.signAt = propagated
		}
	}

	prune := !a.pruneAt.IsZero() && !time.Now().Before(a.pruneAt)
	found, err := a.publish(ctx, latest.cert, prune)
	now := time.Now()
	if err != nil || found.missing {
		a.signAt = now.Add(propagationDelay)
	}
	if err != nil {
		return err
	}
	switch {
	case prune || !found.others:
		a.pruneAt = time.Time{}
	case a.pruneAt.IsZero():
		a.pruneAt = now.Add(overlap)
	}
	if !now.Before(a.signAt) {
		a.trusted = latest
	}
	return nil
}

// loadRoot reads the root. It first writes a new one if there is none, or if the root expires soon.
func (a *authority) loadRoot(ctx context.Context) (root, error) {
	secrets := a.client.CoreV1().Secrets(a.Namespace)
	secret, err := secrets.Get(ctx, a.Secret, metav1.GetOptions{})
	absent := apierrors.IsNotFound(err)
	switch {
	case absent:
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: a.Secret, Labels: map[string]string{"app.kubernetes.io/name": "usher"}},
			Type:       corev1.SecretTypeTLS,
		}
	case err != nil:
		return root{}, err
	default:
		stored, err := parseRoot(secret.Data)
		if err != nil {
			// It may be someone else's Secret, so it is not overwritten.
			return root{}, fmt.Errorf("holds no CA key pair; delete it to get a new one: %w", err)
		}
		if time.Until(stored.cert.NotAfter) > rootRenewal {
			return stored, nil
		}
	}

	if secret.Data, err = newRoot(time.Now()); err != nil {
		return root{}, err
	}
	if absent {
		_, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else {
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if err != nil {
		return root{}, err
	}
	log.FromContext(ctx).Info("Created a root certificate", "secret", a.Secret)
	return parseRoot(secret.Data)
}

// renew replaces the leaf if it is old or from an earlier root.
func (a *authority) renew(ctx context.Context) error {
	if a.trusted.cert == nil {
		return nil
	}
	now := time.Now()
	if a.trusted.cert.Equal(a.signer.Load()) && a.serving.Load().Leaf.NotAfter.Sub(now) > a.Lifetime/3 {
		return nil
	}
	leaf, err := a.trusted.issue(a.DNSName, now, a.Lifetime)
	if err != nil {
		return fmt.Errorf("sign a serving certificate: %w", err)
	}
	a.serving.Store(leaf)
	a.signer.Store(a.trusted.cert)
	log.FromContext(ctx).Info("Issued a serving certificate", "expires", leaf.Leaf.NotAfter)
	return nil
}

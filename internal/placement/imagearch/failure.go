package imagearch

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// A Failure is the class of a failed lookup. It is all that a pod's author is told, since the
// details could carry the words of any host that they choose to name.
type Failure string

// The classes of failure. They are stored on pods and are the values of a metric's label.
const (
	Offline       Failure = "offline"
	InvalidName   Failure = "invalid image name"
	TooManyImages Failure = "too many images"
	NeverPulled   Failure = "never pulled"
	NotAllowed    Failure = "registry not allowed"
	Forbidden     Failure = "address not allowed"
	Unauthorized  Failure = "unauthorized"
	LoginFailed   Failure = "cloud login failed"
	NotFound      Failure = "not found"
	RateLimited   Failure = "rate limited"
	RegistryError Failure = "registry error"
	Unreachable   Failure = "registry unreachable"
	Untrusted     Failure = "certificate not trusted"
	TimedOut      Failure = "timed out"
	BadManifest   Failure = "invalid manifest"
	TooLarge      Failure = "manifest too large"
)

func (f Failure) Error() string { return string(f) }

// blamesHost reports whether the failure says more about the registry than about the image.
func (f Failure) blamesHost() bool {
	return f == RateLimited || f == RegistryError || f == Unreachable || f == TimedOut || f == LoginFailed
}

// isSameForEveryLogin reports whether another password would fare no better.
func (f Failure) isSameForEveryLogin() bool {
	return f == TimedOut || f == Unreachable || f == Untrusted || f == Forbidden || f == TooLarge || f == BadManifest
}

// overloadedError is an answer of 429 or 5xx.
type overloadedError struct {
	status     int
	retryAfter time.Duration
}

func (e *overloadedError) Error() string { return "the registry answered " + http.StatusText(e.status) }

func classify(err error) Failure {
	var (
		failure    Failure
		overloaded *overloadedError
		status     *transport.Error
		untrusted  *tls.CertificateVerificationError
		request    *url.Error
		network    *net.OpError
	)
	switch {
	case err == nil:
		return ""
	case errors.As(err, &failure):
		return failure
	case errors.As(err, &overloaded):
		if overloaded.status == http.StatusTooManyRequests {
			return RateLimited
		}
		return RegistryError
	case errors.As(err, &untrusted):
		return Untrusted
	case errors.Is(err, context.DeadlineExceeded):
		return TimedOut
	case errors.As(err, &status):
		return classifyStatus(status.StatusCode)
	case errors.As(err, &request), errors.As(err, &network):
		return Unreachable
	default:
		return RegistryError
	}
}

func classifyStatus(status int) Failure {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return Unauthorized
	case http.StatusNotFound:
		return NotFound
	default:
		return RegistryError
	}
}

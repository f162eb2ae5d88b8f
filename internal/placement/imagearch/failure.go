package imagearch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// A Failure is the class of a failed lookup. A pod's author sees only this, because the details could contain the response of any
// host that they name.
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

// isHostProblem reports whether the failure is caused by the registry rather than by the image.
func (f Failure) isHostProblem() bool {
	return f == RateLimited || f == RegistryError || f == Unreachable || f == TimedOut || f == LoginFailed
}

// isSameForEveryLogin reports whether another password would fail in the same way.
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
	)
	switch {
	case err == nil:
		return ""
	case errors.As(err, &failure):
		return failure
	case errors.As(err, &overloaded):
		return cmp.Or(failureOfStatus[overloaded.status], RegistryError)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return Untrusted
	case errors.Is(err, context.DeadlineExceeded):
		return TimedOut
	case errors.As(err, &status):
		return cmp.Or(failureOfStatus[status.StatusCode], RegistryError)
	case errors.As(err, new(*url.Error)), errors.As(err, new(*net.OpError)):
		return Unreachable
	default:
		return RegistryError
	}
}

var failureOfStatus = map[int]Failure{
	http.StatusUnauthorized:    Unauthorized,
	http.StatusForbidden:       Unauthorized,
	http.StatusNotFound:        NotFound,
	http.StatusTooManyRequests: RateLimited,
}

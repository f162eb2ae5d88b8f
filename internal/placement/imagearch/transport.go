package imagearch

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// caDirsFreshFor is how long to wait before reading the CA directories again.
	caDirsFreshFor = time.Second

	maxRetryAfter = time.Hour
)

var errPlainHTTP = errors.New("plain HTTP needs --insecure-registry")

// guardedTransport carries every request of a lookup, redirects and token requests included.
type guardedTransport struct {
	settings *settings
	proxy    func(*http.Request) (*url.URL, error)
	lookup   lookupIP
	metrics  *metrics

	mu sync.Mutex
	// guarded checks each address that it dials. unguarded is for what the administrator named: proxies and insecure registries.
	guarded, unguarded *http.Transport
	// inCADirs is what the directories of roots held at readAt.
	inCADirs []byte
	readAt   time.Time
}

func newTransport(s *settings, proxy func(*http.Request) (*url.URL, error), m *metrics) *guardedTransport {
	return &guardedTransport{settings: s, proxy: proxy, lookup: net.DefaultResolver.LookupNetIP, metrics: m}
}

// current returns transports that trust the current roots. When the roots change, the old connections close once they are idle.
func (t *guardedTransport) current() (guarded, unguarded *http.Transport) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.readAt) < caDirsFreshFor {
		return t.guarded, t.unguarded
	}
	s := t.settings
	inCADirs := readCADirs(s.caDirs)
	if t.guarded == nil || !bytes.Equal(inCADirs, t.inCADirs) {
		t.guarded = &http.Transport{
			DialContext:            (&net.Dialer{Timeout: s.timeout, Control: guardDial}).DialContext,
			TLSClientConfig:        &tls.Config{RootCAs: rootsWith(slices.Concat(s.caFiles, [][]byte{inCADirs})...)},
			TLSHandshakeTimeout:    s.timeout,
			MaxIdleConns:           32,
			MaxIdleConnsPerHost:    maxLoadsPerTenantHost,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: smallSize,
		}
		t.unguarded = t.guarded.Clone()
		t.unguarded.DialContext, t.unguarded.Proxy = (&net.Dialer{Timeout: s.timeout}).DialContext, t.proxy
	}
	t.inCADirs, t.readAt = inCADirs, time.Now()
	return t.guarded, t.unguarded
}

func (t *guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	next, err := t.route(req)
	if err != nil {
		return nil, err
	}
	resp, err := next.RoundTrip(req)
	t.metrics.countRequest(req.Method, resp)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= http.StatusInternalServerError {
		resp.Body.Close()
		return nil, &overloadedError{status: resp.StatusCode, retryAfter: parseRetryAfter(resp.Header.Get("Retry-After"), time.Now())}
	}
	return resp, nil
}

// route picks the transport for a request, or refuses it. It dials nothing.
func (t *guardedTransport) route(req *http.Request) (*http.Transport, error) {
	guarded, unguarded := t.current()
	if t.isInsecure(req.URL) {
		return unguarded, nil
	}
	if req.URL.Scheme != "https" {
		return nil, errPlainHTTP
	}
	proxy, err := t.proxy(req)
	if err != nil || proxy == nil {
		return guarded, err
	}
	return unguarded, guardProxied(req.Context(), req.URL.Hostname(), t.lookup)
}

func (t *guardedTransport) isInsecure(u *url.URL) bool {
	defaultPort := "443"
	if u.Scheme == "http" {
		defaultPort = "80"
	}
	withPort := net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPort))
	return slices.Contains(t.settings.insecure, strings.ToLower(u.Host)) || slices.Contains(t.settings.insecure, withPort)
}

func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(max(date.Sub(now), 0), maxRetryAfter)
	}
	return 0
}

// readCADirs returns the text of every file in the directories. It skips what it cannot read, because a ConfigMap volume also has
// subdirectories.
func readCADirs(dirs []string) []byte {
	var texts [][]byte
	for _, dir := range dirs {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			text, _ := os.ReadFile(filepath.Join(dir, file.Name()))
			texts = append(texts, text)
		}
	}
	return bytes.Join(texts, []byte("\n"))
}

// rootsWith returns the system's roots and the certificates in the texts. Nil means only the system's roots.
func rootsWith(texts ...[]byte) *x509.CertPool {
	all := bytes.Join(texts, []byte("\n"))
	if len(bytes.TrimSpace(all)) == 0 {
		return nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(all)
	return roots
}

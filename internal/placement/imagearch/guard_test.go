package imagearch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/usher/usher/internal/testing/testregistry"
)

// These addresses are only ever given to functions that dial nothing.
var (
	refusedAddresses = strings.Fields(`127.0.0.1 127.9.9.9 ::1 0.0.0.0 0.1.2.3 :: 169.254.169.254 169.254.170.2 fe80::1 fe80::1%eth0
		224.0.0.1 ff02::1 255.255.255.255 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd00:ec2::23 fd20:ce::254
		::ffff:127.0.0.1 ::ffff:169.254.169.254 ::ffff:100.100.100.200 ::127.0.0.1 64:ff9b::a9fe:a9fe`)
	permittedAddresses = strings.Fields(`10.96.0.10 192.168.1.1 172.16.0.1 100.64.0.1 203.0.113.7 2001:db8::1 fd12::1 ::ffff:10.0.0.1 64:ff9b::cb00:7107`)
)

func TestGuardOnDialling(t *testing.T) {
	for want, addresses := range map[error][]string{Forbidden: refusedAddresses, nil: permittedAddresses} {
		for _, address := range addresses {
			if err := guardDial("tcp", net.JoinHostPort(address, "443"), nil); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", address, err, want)
			}
		}
	}
}

func TestGuardBeforeAProxy(t *testing.T) {
	proxy := func(*http.Request) (*url.URL, error) { return &url.URL{Host: "proxy.example"}, nil }
	transport := newTransport(must((&Flags{Insecure: []string{"localhost:5000"}}).parse()), proxy, nil)
	transport.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if host == "rebound.example" {
			return []netip.Addr{netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("169.254.169.254")}, nil
		}
		return nil, errors.New("no such host")
	}
	for want, hosts := range map[error][]string{
		Forbidden: append(strings.Fields("rebound.example localhost a.LOCALHOST. metadata.google.internal 2130706433 0x7f.1 127.1"), refusedAddresses...),
		nil:       append([]string{"registry.example"}, permittedAddresses...),
	} {
		for _, host := range hosts {
			if _, err := transport.route(&http.Request{URL: &url.URL{Scheme: "https", Host: net.JoinHostPort(host, "443")}}); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", host, err, want)
			}
		}
	}
	for target, want := range map[string]error{"http://localhost:5000": nil, "https://localhost:5001": Forbidden, "http://10.0.0.1:5000": errPlainHTTP} {
		if _, err := transport.route(&http.Request{URL: must(url.Parse(target))}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", target, err, want)
		}
	}
}

func TestUnlistedLoopbackServerIsNeverReached(t *testing.T) {
	var connections atomic.Int32
	victim := httptest.NewUnstartedServer(http.NotFoundHandler())
	victim.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	victim.StartTLS()
	defer victim.Close()
	address := victim.Listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)

	serve := func(handler http.HandlerFunc) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.Listener.Addr().String()
	}
	redirects := serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" {
			http.Redirect(w, r, victim.URL, http.StatusTemporaryRedirect)
		}
	})
	challenges := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="https://localhost:%s/token"`, port))
		w.WriteHeader(http.StatusUnauthorized)
	})
	f := newFixture(t, insecure(redirects, challenges), Options{})
	for _, host := range []string{address, "localhost:" + port, "[::ffff:127.0.0.1]:" + port, redirects, challenges} {
		f.expect(podOf(host+"/web:1"), string(Forbidden))
	}
	if connections.Load() > 0 {
		t.Error("the server was dialled")
	}
}

func TestMirrorsAndTheAllowList(t *testing.T) {
	origin, bare, mirror := startRegistry(t, testregistry.Options{}), startRegistry(t, testregistry.Options{}), startRegistry(t, testregistry.Options{})
	mirrored, unmirrored := origin.PushIndex("web:1", "linux/amd64"), origin.PushIndex("new:1", "linux/s390x")
	mirror.PushIndex("cache/web:1", "linux/arm64")
	flags := Flags{
		Insecure: []string{origin.Host(), bare.Host(), mirror.Host()},
		Mirrors:  []string{origin.Host() + "=" + bare.Host(), origin.Host() + "=" + mirror.Host() + "/cache"},
	}
	newFixture(t, flags, Options{}).expect(podOf(mirrored, unmirrored), "arm64; s390x")

	before := origin.Requests()
	flags.Allowed = []string{"*.example"}
	newFixture(t, flags, Options{}).expect(podOf(mirrored, unmirrored, mirror.Host()+"/cache/web:1"), "arm64; not found; registry not allowed")
	if origin.Requests() != before {
		t.Error("a registry that is not allowed was asked")
	}
}

func TestPrivateAuthority(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{TLS: true})
	pod, flags := podOf(registry.PushIndex("web:1", "linux/arm64")), insecure(registry.Host())
	newFixture(t, flags, Options{}).expect(pod, string(Untrusted))

	flags.CAFiles = []string{filepath.Join(t.TempDir(), "ca.crt")}
	if err := os.WriteFile(flags.CAFiles[0], registry.CAPEM(), 0o600); err != nil {
		t.Fatal(err)
	}
	newFixture(t, flags, Options{}).expect(pod, "arm64")
}

func TestRootsAreReadFromEveryKeyAndAsTheyChange(t *testing.T) {
	registry := startRegistry(t, testregistry.Options{TLS: true})
	pod, flags := podOf(registry.PushIndex("web:1", "linux/arm64")), insecure(registry.Host())
	flags.CADirs = []string{t.TempDir(), t.TempDir()}
	f := newFixture(t, flags, Options{})
	f.expect(pod, string(Untrusted))

	// This is how the kubelet lays a ConfigMap out.
	dir, key := flags.CADirs[1], "registry.example..5000"
	if err := errors.Join(
		os.Mkdir(filepath.Join(dir, "..data"), 0o700),
		os.WriteFile(filepath.Join(dir, "..data", key), registry.CAPEM(), 0o600),
		os.Symlink(filepath.Join("..data", key), filepath.Join(dir, key)),
		os.WriteFile(filepath.Join(dir, "README"), []byte("no certificate"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	eventually(t, func() bool {
		f.advance(time.Second)
		return describe(f.GetPodArchitectures(t.Context(), pod, nil)) == "arm64"
	})
}

func TestBadFlagsAreNamed(t *testing.T) {
	for want, flags := range map[string]Flags{
		"--insecure-registry": {Insecure: []string{"http://registry.example"}},
		"--allowed-registry":  {Allowed: []string{"registry.example/team"}},
		"--registry-mirror":   {Mirrors: []string{"docker.io"}},
		"--registry-ca-file":  {CAFiles: []string{os.DevNull}},
		"--registry-ca-dir":   {CADirs: []string{filepath.Join(t.TempDir(), "absent")}},
		"--tag-ttl":           {TagTTL: -1},
	} {
		if _, err := New(flags, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want it to name %s", err, want)
		}
	}
}

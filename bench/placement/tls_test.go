package placement_test

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/usher/usher/internal/testing/testenv"
)

const (
	clients = 16
	// The servers take turns, so that a busy moment of the machine affects all of them equally.
	rounds      = 10
	roundLength = time.Second
)

// A target is one server, and what has been measured of it.
type target struct {
	name, url string
	client    *http.Client
	review    []byte
	// answer is the first, which was checked. Every later one must equal it.
	answer []byte

	latencies []time.Duration
	elapsed   time.Duration
}

func newTarget(b *testing.B, name, address string, authority *testenv.Authority, review []byte) *target {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: authority.Pool()}, MaxIdleConnsPerHost: clients, MaxConnsPerHost: clients}
	b.Cleanup(transport.CloseIdleConnections)
	t := &target{name: name, url: "https://" + address + route + "?timeout=10s", client: &http.Client{Transport: transport}, review: review}
	var answer bytes.Buffer
	testenv.Eventually(b, func() error {
		err := t.call(&answer)
		if err == nil && name != "floor" && !narrows(answer.Bytes()) {
			return fmt.Errorf("%s does not place the pod: %s", name, &answer)
		}
		return err
	})
	t.answer = answer.Bytes()
	return t
}

func (t *target) call(answer *bytes.Buffer) error {
	response, err := t.client.Post(t.url, "application/json", bytes.NewReader(t.review))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer.Reset()
	_, err = answer.ReadFrom(response.Body)
	return err
}

// drive runs one round, and returns the latency of each call.
func (t *target) drive(b *testing.B) (all []time.Duration, elapsed time.Duration) {
	var latencies [clients][]time.Duration
	var group errgroup.Group
	start := time.Now()
	for i := range latencies {
		group.Go(func() error {
			var answer bytes.Buffer
			for sent := time.Now(); sent.Sub(start) < roundLength; sent = time.Now() {
				if err := t.call(&answer); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(sent))
				if !bytes.Equal(answer.Bytes(), t.answer) {
					return fmt.Errorf("%s changed its answer to %s", t.name, &answer)
				}
			}
			return nil
		})
	}
	testenv.Must(b, group.Wait())
	return slices.Concat(latencies[:]...), time.Since(start)
}

func (t *target) rate() float64 { return float64(len(t.latencies)) / t.elapsed.Seconds() }

func (t *target) percentile(p int) time.Duration {
	slices.Sort(t.latencies)
	return t.latencies[len(t.latencies)*p/100].Round(10 * time.Microsecond)
}

// BenchmarkOverTLS drives the webhook program and two baselines, each a process on controller-runtime's server.
func BenchmarkOverTLS(b *testing.B) {
	cluster := testenv.New(b, testenv.Options{WithoutCRDs: true})
	namespace := cluster.Namespace(b)
	review, registry := sampleReview(b, namespace)
	installed := cluster.UsherIn(b, []string{namespace}, "--placement=on", "--insecure-registry="+registry.Host())
	usher := newTarget(b, "usher", installed.Replica().Address, installed.Authority, review)
	typical := newTarget(b, "typical", startBaseline(b, "typical", installed.CertDir), installed.Authority, review)
	floor := newTarget(b, "floor", startBaseline(b, "floor", installed.CertDir), installed.Authority, review)
	targets := []*target{usher, typical, floor}
	for _, t := range targets {
		t.drive(b)
	}
	for b.Loop() {
		for range rounds {
			for _, t := range targets {
				latencies, elapsed := t.drive(b)
				t.latencies, t.elapsed = append(t.latencies, latencies...), t.elapsed+elapsed
			}
		}
	}
	b.Logf("a review of %d bytes, %d keep-alive clients", len(review), clients)
	for _, t := range targets {
		b.Logf("%s %6.0f requests/s   p50 %-8s p99 %s", t.name, t.rate(), t.percentile(50), t.percentile(99))
		b.ReportMetric(t.rate(), t.name+"-requests/s")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(usher.rate()/typical.rate(), "times-typical")
	b.ReportMetric(100*usher.rate()/floor.rate(), "%-of-floor")
}

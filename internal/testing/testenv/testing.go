package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
)

// Main is the body of a TestMain: it sets *cluster, runs the tests and stops the cluster.
func Main(m *testing.M, cluster **Cluster, options Options) {
	var err error
	if *cluster, err = Start(options); err == nil {
		m.Run()
		err = (*cluster).Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// New starts a cluster for one test or benchmark alone.
func New(tb testing.TB, options Options) *Cluster {
	tb.Helper()
	_, options.timed = tb.(*testing.B)
	cluster, err := Start(options)
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, cluster.Stop()) })
	return cluster
}

// Namespace creates a namespace that no installation serves yet.
func (c *Cluster) Namespace(tb testing.TB) string {
	tb.Helper()
	namespace, err := c.NewNamespace(tb.Context(), "test")
	Must(tb, err)
	return namespace
}

// Usher runs an installation of one replica for a new namespace. See Install for the flags.
func (c *Cluster) Usher(tb testing.TB, flags ...string) *Usher {
	tb.Helper()
	return c.UsherIn(tb, []string{c.Namespace(tb)}, flags...)
}

// UsherIn runs an installation of one replica for the given namespaces, or for all, until the test ends.
func (c *Cluster) UsherIn(tb testing.TB, namespaces []string, flags ...string) *Usher {
	tb.Helper()
	usher, err := c.Install(tb.Context(), namespaces, flags...)
	Must(tb, err)
	tb.Cleanup(func() {
		if err := usher.Uninstall(context.Background()); err != nil {
			tb.Error(err)
		}
		for _, replica := range usher.Replicas() {
			log := replica.Log()
			if strings.Contains(log, "DATA RACE") || strings.Contains(log, "Observed a panic") {
				tb.Error("the webhook had a data race or a panic")
			}
			if tb.Failed() {
				tb.Logf("the end of a replica's log:\n%s", log[max(0, len(log)-8000):])
			}
		}
	})
	usher.Add(tb)
	return usher
}

// Account returns the configuration of a client with the chart's permissions in a namespace, for
// a test that runs reconcilers in its own process. See Install for the flags.
func (c *Cluster) Account(tb testing.TB, namespace string, flags ...string) *rest.Config {
	tb.Helper()
	usher, _, err := c.newAccount(tb.Context(), []string{namespace}, flags)
	Must(tb, err)
	tb.Cleanup(func() { Must(tb, usher.checkNotForbidden()) })
	return usher.user.Config()
}

// Add is StartReplica for a test.
func (u *Usher) Add(tb testing.TB, flags ...string) *Replica {
	tb.Helper()
	replica, err := u.StartReplica(tb.Context(), flags...)
	Must(tb, err)
	return replica
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Contains fails the test unless the text of value, such as an error or warnings, contains every phrase.
func Contains(tb testing.TB, value any, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(value), phrase) {
			tb.Errorf("want %q in: %v", phrase, value)
		}
	}
}

// Eventually calls check until it returns nil, and ends the test with its last error after Timeout.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(Timeout)
	for delay := pollInterval; ; delay = min(delay*5/4, 10*pollInterval) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			tb.Fatalf("still, after %s: %v", Timeout, err)
		}
		time.Sleep(delay)
	}
}

// AwaitEvents waits until object has an Event with each reason.
func (c *Cluster) AwaitEvents(tb testing.TB, object client.Object, reasons ...string) {
	tb.Helper()
	for _, reason := range reasons {
		Eventually(tb, func() error {
			var events eventsv1.EventList
			err := c.Client.List(tb.Context(), &events, client.InNamespace(object.GetNamespace()),
				client.MatchingFields{"regarding.uid": string(object.GetUID()), "reason": reason})
			if err == nil && len(events.Items) == 0 {
				return fmt.Errorf("%s has no Event %s", object.GetName(), reason)
			}
			return err
		})
	}
}

// LooseCRD returns, as YAML, a CRD for a namespaced kind that accepts any field. A subresource is written as "status: {}".
func LooseCRD(group, version, kind string, subresources ...string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[4]ss.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[3]s, plural: %[4]ss}
  versions:
    - name: %[2]s
      served: true
      storage: true
      subresources: {%[5]s}
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, group, version, kind, strings.ToLower(kind), strings.Join(subresources, ", "))
}

// Warnings collects the warnings that the API server sends a client.
type Warnings struct {
	mu    sync.Mutex
	texts []string
}

// HandleWarningHeaderWithContext implements rest.WarningHandlerWithContext.
func (w *Warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.texts = append(w.texts, text)
}

// Take returns the warnings since the last call, one on each line.
func (w *Warnings) Take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := strings.Join(w.texts, "\n")
	w.texts = nil
	return text
}

// WarnedClient returns a client for config whose warnings are kept.
func (c *Cluster) WarnedClient(config *rest.Config) (client.Client, *Warnings) {
	warnings := &Warnings{}
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = warnings
	return builders.Must(client.New(config, client.Options{Scheme: c.Client.Scheme(), Mapper: c.Client.RESTMapper()})), warnings
}

// AwaitMetric waits until the series of a metric that have the labels add up to want. See Metrics.Sum.
func (r *Replica) AwaitMetric(tb testing.TB, want float64, name string, labels ...string) {
	tb.Helper()
	Eventually(tb, func() error {
		metrics, err := r.Metrics(tb.Context())
		if got := metrics.Sum(name, labels...); err == nil && got != want {
			return fmt.Errorf("%s%v is %v, want %v", name, labels, got, want)
		}
		return err
	})
}

// ListenInTurn listens on an address. If the tests of another package have it, it waits for them.
func ListenInTurn(tb testing.TB, address string) net.Listener {
	tb.Helper()
	for ; ; time.Sleep(10 * pollInterval) {
		listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", address)
		if !errors.Is(err, syscall.EADDRINUSE) {
			Must(tb, err)
			return listener
		}
	}
}

// Package faults_test runs all four components on two replicas while things break, and looks at what is left.
package faults_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

var (
	seeds   = flag.Int("seeds", 1, "how many seeds to run, from 1")
	cluster *testenv.Cluster
)

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

// scenario is what the faults and the work share.
type scenario struct {
	*testing.T
	random   *rand.Rand
	registry *testregistry.Registry
	usher    *testenv.Usher
	// These are a user's, who tries again until the cluster answers. kube works in the first namespace.
	config         *rest.Config
	kube, anywhere client.Client
	// The stories have namespaces of their own.
	free, limited stage
	// dbManager is the address of the newest replica's.
	dbManager atomic.Pointer[string]
}

// work is the load on one component, and the check of its outcome.
type work interface {
	// advance does one round's share. It runs concurrently with a fault, so it has its own random source.
	advance(round int, random *rand.Rand) error
	// settled returns nil once nothing is lost, doubled, gated or stuck.
	settled() error
}

func TestNothingIsLostDoubledGatedOrStuck(t *testing.T) {
	for seed := 1; seed <= *seeds; seed++ {
		t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) { newScenario(t, uint64(seed)).run() })
	}
}

func newScenario(t *testing.T, seed uint64) *scenario {
	s := &scenario{T: t, random: rand.New(rand.NewPCG(seed, 0)), config: rest.CopyConfig(cluster.Config)}
	var err error
	s.registry = testregistry.Start(testregistry.Options{})
	t.Cleanup(s.registry.Close)
	s.free, s.limited = stage{s, cluster.Namespace(t)}, stage{s, cluster.Namespace(t)}
	s.usher = cluster.UsherIn(t, []string{cluster.Namespace(t), s.free.namespace, s.limited.namespace}, append([]string{
		"--db-manager", "--db-manager-bind-address=" + loopback + ":0", "--algorithms=own=registry.example/own:1",
		"--insecure-registry=" + s.registry.Host(), "--lookup-budget=100ms", "--gate-deadline=3s", "--registry-timeout=2s",
		"--leader-elect=true", "--leader-elect-lease-duration=3s",
	}, testenv.AllComponents...)...)
	s.addReplica()
	s.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return retrying{next} })
	s.anywhere, err = client.New(s.config, client.Options{Scheme: cluster.Client.Scheme()})
	testenv.Must(t, err)
	s.kube = client.NewNamespacedClient(s.anywhere, s.usher.Namespace)
	return s
}

func (s *scenario) addReplica() {
	listener := testenv.ListenInTurn(s, loopback+":0")
	testenv.Must(s, listener.Close())
	s.dbManager.Store(new(listener.Addr().String()))
	s.usher.Add(s, "--db-manager-bind-address="+listener.Addr().String())
}

func (s *scenario) run() {
	faults := []fault{
		{"kill the leader", s.killLeader},
		{"restart the API server", s.restartAPIServer},
		{"break the registry", s.breakRegistry},
		{"rotate the certificate", s.rotateCertificate},
		{"inject write conflicts", s.injectConflicts},
	}
	s.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	// The first round has no fault, so that the first fault hits work that is in progress.
	faults = append([]fault{{"none", func() func() { return nil }}}, faults...)
	pods := &podWork{scenario: s}
	works := []work{pods, newSparkWork(s), newExperimentWork(s, len(faults)), &mirrorWork{scenario: s}}
	stories := sparkStories(s.free, s.limited)
	maps.Copy(stories, experimentStories(s.free))
	stories["weights, nodes and tags"] = placementStory(s.free)
	for _, name := range slices.Sorted(maps.Keys(stories)) {
		works = append(works, &story{name: name, steps: stories[name], rounds: len(faults)})
	}

	var repairs []func()
	for round, fault := range faults {
		s.Logf("round %d: %s", round, fault.name)
		var load errgroup.Group
		for _, w := range works {
			random := rand.New(rand.NewPCG(s.random.Uint64(), 0))
			load.Go(func() error { return w.advance(round, random) })
		}
		// This waits for nothing: it varies where in the work the fault falls.
		time.Sleep(time.Duration(s.random.IntN(300)) * time.Millisecond)
		if repair := fault.inject(); repair != nil {
			repairs = append(repairs, repair)
		}
		testenv.Must(s, load.Wait())
	}
	for _, repair := range repairs {
		repair()
	}
	testenv.Eventually(s, func() (unsettled error) {
		for _, w := range works {
			unsettled = errors.Join(unsettled, w.settled())
		}
		return unsettled
	})
	testenv.Eventually(s, pods.placesAgain)
	if live := len(s.liveReplicas()); live != 2 {
		s.Errorf("%d replicas are running: one has crashed", live)
	}
}

// retrying repeats a request that the API server, or a webhook behind it, could not answer.
type retrying struct{ next http.RoundTripper }

func (p retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	for deadline := time.Now().Add(testenv.Timeout); ; time.Sleep(50 * time.Millisecond) {
		response, err := p.next.RoundTrip(request)
		answered := err == nil && response.StatusCode < http.StatusInternalServerError
		if answered || request.Context().Err() != nil || time.Now().After(deadline) {
			return response, err
		}
		if err == nil {
			response.Body.Close()
		}
		if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// create treats AlreadyExists as the success of its own earlier attempt.
func (s *scenario) create(object client.Object) error {
	return client.IgnoreAlreadyExists(s.kube.Create(s.Context(), object))
}

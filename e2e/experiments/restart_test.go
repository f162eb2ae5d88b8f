package experiments

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/usher/usher/internal/katib/setup"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/reconcilers/experiment"
	"github.com/usher/usher/pkg/reconcilers/trial"
)

// oneWrite lets one write reach the API server and then, before its response arrives, ends the process.
type oneWrite struct {
	next  http.RoundTripper
	spent *atomic.Bool
	die   func()
}

func (w oneWrite) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || strings.HasSuffix(request.URL.Path, "/events") {
		return w.next.RoundTrip(request)
	}
	if w.spent.CompareAndSwap(false, true) {
		defer w.die()
		if response, err := w.next.RoundTrip(request); err == nil {
			response.Body.Close()
		}
	}
	return nil, errors.New("the process has died")
}

// liveForOneWrite runs the reconcilers, with empty caches and no memory, until their first write or the end of ctx.
func liveForOneWrite(ctx context.Context, t *testing.T, account *rest.Config, namespace string) {
	t.Helper()
	ctx, die := context.WithCancel(ctx)
	defer die()
	dying, spent := rest.CopyConfig(account), &atomic.Bool{}
	dying.Wrap(func(next http.RoundTripper) http.RoundTripper { return oneWrite{next, spent, die} })
	mgr, err := manager.New(dying, manager.Options{
		Scheme:         cluster.Client.Scheme(),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return cluster.Client.RESTMapper(), nil },
		Cache:          setup.CacheOptions(controllers.InNamespaces([]string{namespace})),
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: new(true)},
	})
	testenv.Must(t, err)
	testenv.Must(t, setup.New(trial.Options{Kinds: trialspec.DefaultKinds(), MaxLogStreams: 10}, experiment.Options{}, prometheus.NewRegistry())(mgr))
	if err := mgr.Start(ctx); ctx.Err() == nil {
		t.Fatalf("the manager ended by itself: %v", err)
	}
}

func TestARestartAfterEachWriteKeepsEveryBudget(t *testing.T) {
	t.Parallel()
	const budget, parallel = 4, 2
	for name, test := range map[string]struct {
		program     testnode.Program
		maxFailed   *int32
		end         string
		least, most int
	}{
		"maxTrialCount": {program: testnode.Bowl, end: budgetSpent, least: budget, most: budget},
		"maxFailedTrialCount": {
			program:   func(context.Context, *testnode.Container) error { return errors.New("crashed") },
			maxFailed: new(int32(1)), end: "Failed/ExperimentFailed", least: 1, most: parallel,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), testenv.Timeout)
			defer cancel()
			namespace := cluster.Namespace(t)
			node := testnode.Start(t, cluster.Config, namespace, test.program)
			exp := builders.Experiment(namespace, "mortal", budget, parallel)
			exp.Spec.Algorithm.AlgorithmName, exp.Spec.MaxFailedTrialCount = "tpe", test.maxFailed
			create(t, exp)

			account, lives := cluster.Account(t, namespace, "--experiments=full"), 0
			for ; !exp.IsCompleted() || exp.Status.TrialsPending+exp.Status.TrialsRunning > 0; lives++ {
				liveForOneWrite(ctx, t, account, namespace)
				trials, active := trialsOf(t, exp), 0
				for _, trial := range trials {
					if !trial.IsCompleted() {
						active++
					}
				}
				if len(trials) > test.most || active > parallel {
					t.Fatalf("after %d restarts there are %d trials, %d of them active", lives, len(trials), active)
				}
				key := client.ObjectKeyFromObject(exp)
				exp = &v1beta1.Experiment{}
				testenv.Must(t, cluster.Client.Get(ctx, key, exp))
			}
			awaitEnd(t, exp, test.end)
			checkRanOnce(t, node, exp, max(int(exp.Status.Trials), test.least))
			if s := exp.Status; s.TrialMetricsUnavailable > 0 || node.Peak() > parallel || lives < 4*int(s.Trials) {
				t.Errorf("%d restarts, %d Jobs at once; status: %+v", lives, node.Peak(), s)
			}
			t.Logf("%d restarts", lives)
		})
	}
}

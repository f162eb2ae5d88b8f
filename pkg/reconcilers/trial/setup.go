package trial

import (
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/usher/usher/internal/katib"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// ControllerName names the controller in logs, events and metrics.
const ControllerName = "trial-controller"

const (
	workers    = 8
	firstRetry = 100 * time.Millisecond
	// recheck is the time between checkpoints, and between looks at what sends no event.
	recheck = 10 * time.Second
)

// Options configure the reconciler.
type Options struct {
	// OwnNamespace is Usher's own, where no trial may run.
	OwnNamespace string
	// Kinds are those that a trial's job may be.
	Kinds []schema.GroupKind
	// CollectorImage is Usher's own image, which the sidecars of collectors run.
	CollectorImage string
	// DBManager is set if Katib's DB manager service is served, which the Push and Custom collectors report to.
	DBManager bool
	// MaxLogStreams is how many logs are followed at once. The rest are polled.
	MaxLogStreams int
	// LogStreams counts the logs being followed. It must be set.
	LogStreams prometheus.Gauge
}

// Add makes the manager run Trials. Its cache needs only the pods and jobs that have the label LabelTrialName.
func Add(mgr manager.Manager, options Options) error {
	core, err := corev1client.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("make a client for logs: %w", err)
	}
	openLog := triallogs.OpenWith(core)
	logs := triallogs.NewReader(openLog, options.MaxLogStreams, options.LogStreams)
	r := &reconciler{Clients: katib.ClientsOf(mgr, ControllerName), openLog: openLog, options: options, runs: newRuns(logs), started: time.Now()}
	if err := errors.Join(
		controllers.IndexByLabel(mgr, &corev1.Pod{}, v1beta1.LabelTrialName),
		controllers.IndexByLabel(mgr, &v1beta1.Trial{}, v1beta1.LabelExperimentName),
	); err != nil {
		return err
	}
	c, err := builder.ControllerManagedBy(mgr).
		Named(ControllerName).
		For(&v1beta1.Trial{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(controllers.NamedByLabel(v1beta1.LabelTrialName))).
		WatchesRawSource(source.Func(r.runs.start)).
		WithOptions(controllers.Options(workers, firstRetry, recheck)).
		Build(r)
	if err != nil {
		return err
	}
	r.jobs = newJobWatches(mgr.GetCache(), r.Live, c, r.runs.noteJob)
	return nil
}

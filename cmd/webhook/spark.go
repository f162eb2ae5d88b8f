package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/reconcilers/schedule"
	"github.com/usher/usher/pkg/reconcilers/sparkapp"
	"github.com/usher/usher/pkg/reconcilers/sparkconnect"
)

type sparkFlags struct {
	mode         modes.Workload
	namespaces   []string
	options      sparkapp.Options
	exposure     sparkaddons.ExposureFlags
	defaultsFile string
}

func (f *sparkFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags, "spark", "Spark applications")
	flags.StringSliceVar(&f.namespaces, "spark-namespaces", nil, "Limit Spark applications to these namespaces; the default is all")
	flags.DurationVar(&f.options.StartTimeout, "spark-start-timeout", 30*time.Minute, "How long a driver may be stuck on its node before the attempt fails; 0 means no limit")
	flags.StringVar(&f.defaultsFile, "spark-defaults", "", "A file with a partial application spec, which fills the gaps that applications and their namespaces leave")
	flags.StringVar(&f.options.HistoryURLFormat, "spark-history-url-format", "",
		"Link each run that has ended to this URL, such as https://history.example.com/history/{{$appId}}")
	flags.BoolVar(&f.options.ReadLogs, "spark-driver-logs", true, "Quote the cause of a failure from the driver's log in the application's status")
	addons := &f.exposure.Options
	f.exposure.Bind(flags)
	flags.StringVar(&addons.BatchScheduler, "spark-batch-scheduler", "", "The gang scheduler of applications that name none")
	flags.StringSliceVar(&addons.PodGroupSchedulers, "spark-pod-group-schedulers", []string{"kube-scheduler", "scheduler-plugins-scheduler"},
		"The schedulers that read the PodGroups of scheduler-plugins")
	flags.BoolVar(&addons.NetworkPolicy, "spark-network-policy", false, "Let only an application's own pods reach its executors, as spark-submit does from Spark 4.2")
}

// complete reports a mistake at start-up, which would otherwise reach every application.
func (f *sparkFlags) complete() (err error) {
	if err := f.exposure.Complete(); err != nil {
		return err
	}
	f.options.Addons = f.exposure.Options
	if format := f.options.HistoryURLFormat; format != "" {
		address, err := sparkaddons.IngressURL(format, "name", "namespace", sparksubmit.ApplicationID("id"))
		if err != nil {
			return fmt.Errorf("--spark-history-url-format %w", err)
		}
		if address.Hostname() == "" {
			return errors.New("--spark-history-url-format has no host: write one such as https://history.example.com/history/{{$appId}}")
		}
	}
	if f.options.Defaults, err = defaults.Load(f.defaultsFile); err != nil {
		return fmt.Errorf("--spark-defaults: %w", err)
	}
	return nil
}

func (f *sparkFlags) component(env server.Env) (server.Component, error) {
	if err := f.complete(); err != nil {
		return server.Component{}, err
	}
	admission := admit.Spark{
		Mode: f.mode, Addons: f.options.Addons, Defaults: f.defaults(env),
		Client: env.Client, Namespace: env.Namespace, ServiceAccount: env.ServiceAccount,
	}
	component := server.Component{Name: "spark", Routes: env.Reviews.Routes(admission.Webhooks()...)}
	if f.mode == modes.Full {
		component.Leader = f.reconcilers(env)
	}
	return component, nil
}

// defaults are valid once complete has been called. Only Usher's own submissions get any.
func (f *sparkFlags) defaults(env server.Env) defaults.Provider {
	if f.mode != modes.Full {
		return defaults.Provider{}
	}
	return defaults.Provider{Cluster: f.options.Defaults, Reader: env.Client}
}

func (f *sparkFlags) reconcilers(env server.Env) *server.Reconcilers {
	options := f.options
	options.OwnNamespace, options.Metrics = env.Namespace, sparkapp.NewMetrics(env.Metrics)
	schedules := schedule.Options{OwnNamespace: env.Namespace, Defaults: options.Defaults, Metrics: schedule.NewMetrics(env.Metrics)}
	options.Admitting = turns.NewKeyed[string](1)
	servers := sparkconnect.Options{
		OwnNamespace: env.Namespace, StartTimeout: options.StartTimeout, Addons: options.Addons, Defaults: options.Defaults,
		ReadLogs: options.ReadLogs, Admitting: options.Admitting, Metrics: sparkconnect.NewMetrics(env.Metrics),
	}
	cache := sparkapp.Cache()
	cache.ByObject[&corev1.Service{}] = sparkconnect.Services()
	cache.DefaultNamespaces = controllers.InNamespaces(f.namespaces)
	return &server.Reconcilers{
		Needs: []schema.GroupVersionKind{
			v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind),
			v1beta2.GroupVersion.WithKind(v1beta2.ScheduledSparkApplicationKind),
		},
		Cache: cache,
		Setup: func(mgr manager.Manager) error {
			return errors.Join(sparkapp.Setup(mgr, options), schedule.SetupWithOptions(mgr, schedules))
		},
		Optional: map[schema.GroupVersionKind]func(manager.Manager) error{
			v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind): func(mgr manager.Manager) error { return sparkconnect.Setup(mgr, servers) },
		},
	}
}

func newCheckSparkDefaultsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check-spark-defaults FILE",
		Short:   "Fail if the server would refuse a file as --spark-defaults",
		Example: "  webhook check-spark-defaults defaults.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := defaults.Load(args[0])
			return err
		},
	}
}

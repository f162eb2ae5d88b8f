package main

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/spark/sparkaddons"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
	"github.com/usher/usher/pkg/reconcilers/schedule"
	"github.com/usher/usher/pkg/reconcilers/sparkapp"
)

type sparkFlags struct {
	mode       modes.Workload
	namespaces []string
	options    sparkapp.Options
	exposure   sparkaddons.ExposureFlags
}

func (f *sparkFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags, "spark", "Spark applications")
	flags.StringSliceVar(&f.namespaces, "spark-namespaces", nil, "Limit Spark applications to these namespaces; the default is all")
	flags.DurationVar(&f.options.StartTimeout, "spark-start-timeout", 30*time.Minute, "How long a driver may be stuck on its node before the attempt fails; 0 means no limit")
	addons := &f.exposure.Options
	f.exposure.Bind(flags)
	flags.StringVar(&addons.BatchScheduler, "spark-batch-scheduler", "", "The gang scheduler of applications that name none")
	flags.StringSliceVar(&addons.PodGroupSchedulers, "spark-pod-group-schedulers", []string{"kube-scheduler", "scheduler-plugins-scheduler"},
		"The schedulers that read the PodGroups of scheduler-plugins")
}

func (f *sparkFlags) component(env server.Env) (server.Component, error) {
	if err := f.exposure.Complete(); err != nil {
		return server.Component{}, err
	}
	f.options.Addons = f.exposure.Options
	admission := admit.Spark{Mode: f.mode, Addons: f.options.Addons, Client: env.Client, Namespace: env.Namespace, ServiceAccount: env.ServiceAccount}
	component := server.Component{Name: "spark", Routes: env.Reviews.Routes(admission.Webhooks()...)}
	if f.mode == modes.Full {
		component.Leader = f.reconcilers(env)
	}
	return component, nil
}

func (f *sparkFlags) reconcilers(env server.Env) *server.Reconcilers {
	options := f.options
	options.OwnNamespace, options.Metrics = env.Namespace, sparkapp.NewMetrics(env.Metrics)
	cache := sparkapp.Cache()
	cache.DefaultNamespaces = controllers.InNamespaces(f.namespaces)
	return &server.Reconcilers{
		Needs: []schema.GroupVersionKind{
			v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind),
			v1beta2.GroupVersion.WithKind(v1beta2.ScheduledSparkApplicationKind),
		},
		Cache: cache,
		Setup: func(mgr manager.Manager) error {
			return errors.Join(sparkapp.Setup(mgr, options), schedule.Setup(mgr, env.Namespace))
		},
	}
}

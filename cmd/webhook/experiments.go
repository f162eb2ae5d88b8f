package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/setup"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/pkg/reconcilers/experiment"
	"github.com/usher/usher/pkg/reconcilers/trial"
)

type experimentsFlags struct {
	images *imageFlags
	spark  *sparkFlags

	mode               modes.Workload
	namespaces         []string
	trialKinds         trialspec.Kinds
	authorizeSubmitter bool
	trustedSubmitters  []string
	collectorImage     string
	maxLogStreams      int
	algorithms         search.Images
	algorithmMemory    resource.QuantityValue
	storageClass       string
	dbManager          dbManagerFlags
}

func (f *experimentsFlags) bind(flags *pflag.FlagSet) {
	f.mode.Bind(flags, "experiments", "Katib experiments")
	f.trialKinds, f.algorithms, f.algorithmMemory.Quantity = trialspec.DefaultKinds(), search.DefaultImages(), resource.MustParse("1Gi")
	flags.StringSliceVar(&f.namespaces, "experiments-namespaces", nil, "Limit experiments to these namespaces; the default is all")
	flags.Var(&f.trialKinds, "trial-kinds", "The kinds that a trial may be, each as Kind.group")
	flags.BoolVar(&f.authorizeSubmitter, "authorize-submitter", true, "Admit an Experiment only if its submitter may create its trials' kind and read its template's ConfigMap")
	flags.StringSliceVar(&f.trustedSubmitters, "trusted-submitters", nil, "Users that --authorize-submitter does not check, such as the account of a UI that checks its own users")
	flags.StringVar(&f.collectorImage, "collector-image", "", "Usher's own image, which the File and TensorFlowEvent collectors run as a sidecar")
	flags.IntVar(&f.maxLogStreams, "max-log-streams", 200, "The maximum number of trial logs to follow at once; the rest are polled")
	flags.Var(&f.algorithms, "algorithms", search.ImagesUsage)
	flags.Var(&f.algorithmMemory, "algorithm-memory", "The memory of each pod of a suggestion service")
	flags.StringVar(&f.storageClass, "algorithm-storage-class", "", "The StorageClass of the volumes of pbt and of suggestion services; the default is the cluster's")
	f.dbManager.bind(flags)
}

func (f *experimentsFlags) component(env server.Env) (server.Component, error) {
	if f.maxLogStreams < 1 {
		return server.Component{}, fmt.Errorf("--max-log-streams is %d: use 1 or more", f.maxLogStreams)
	}
	resolver, err := f.images.resolver(env)
	if err != nil {
		return server.Component{}, err
	}
	admission := admit.Experiments{
		Mode:               f.mode,
		TrialKinds:         f.trialKinds,
		DBManager:          f.dbManager.enabled,
		Algorithms:         f.algorithms,
		SparkDefaults:      f.spark.defaults(env),
		Client:             env.Client,
		AuthorizeSubmitter: f.authorizeSubmitter,
		TrustedSubmitters:  f.trustedSubmitters,
		Namespace:          env.Namespace,
		ServiceAccount:     env.ServiceAccount,
		CollectorImage:     f.collectorImage,
		Entrypoint: func(ctx context.Context, pod *corev1.Pod, image string) ([]string, error) {
			command, err := resolver.Command(ctx, pod, image)
			return command.Entrypoint, err
		},
	}
	component := server.Component{Name: "experiments", Routes: env.Reviews.Routes(admission.Webhooks()...)}
	if f.mode == modes.Full {
		component.Leader = &server.Reconcilers{
			Needs: setup.Needs,
			Cache: setup.CacheOptions(controllers.InNamespaces(f.namespaces)),
			Setup: setup.New(trial.Options{
				OwnNamespace:   env.Namespace,
				Kinds:          f.trialKinds,
				CollectorImage: f.collectorImage,
				MaxLogStreams:  f.maxLogStreams,
				DBManager:      f.dbManager.enabled,
			}, experiment.Options{Algorithms: f.algorithms, AlgorithmMemory: f.algorithmMemory.Quantity, StorageClass: f.storageClass}, env.Metrics),
		}
		component.Everywhere, err = f.dbManager.serve(env, f.namespaces)
	}
	return component, err
}

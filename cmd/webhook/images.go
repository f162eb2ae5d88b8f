package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/placement/cloudauth"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/server"
)

// imageFlags say how to look images up. All components share one resolver, and so its cache and its limits.
type imageFlags struct {
	registries           imagearch.Flags
	pullSecrets          bool
	pullSecretNamespaces []string
	globalPullSecret     string
	identities           []string

	shared *imagearch.Resolver
}

func (f *imageFlags) bind(flags *pflag.FlagSet) {
	f.registries.Bind(flags)
	flags.BoolVar(&f.pullSecrets, "pull-secrets", true, "Read the pull Secrets that pods name")
	flags.StringSliceVar(&f.pullSecretNamespaces, "pull-secret-namespaces", nil, "Read pods' pull Secrets only in these namespaces; the default is all")
	flags.StringVar(&f.globalPullSecret, "global-pull-secret", "", "Pull Secret, as `[NAMESPACE/]NAME`, to try for every pod on the hosts that it lists; by default in Usher's namespace")
	flags.StringSliceVar(&f.identities, "registry-identity", nil, "Log in to a registry with Usher's workload identity, as `HOST=ecr|gar|acr` (repeatable)")
}

func (f *imageFlags) resolver(env server.Env) (*imagearch.Resolver, error) {
	if f.shared != nil {
		return f.shared, nil
	}
	identities, err := cloudauth.Logins(f.identities)
	if err != nil {
		return nil, fmt.Errorf("--registry-identity %w", err)
	}
	own := types.NamespacedName{Namespace: env.Namespace, Name: f.globalPullSecret}
	if namespace, name, found := strings.Cut(f.globalPullSecret, "/"); found {
		if own.Namespace, own.Name = namespace, name; namespace == "" || name == "" {
			return nil, fmt.Errorf("--global-pull-secret %q: write NAME or NAMESPACE/NAME", f.globalPullSecret)
		}
	}
	f.shared, err = imagearch.New(f.registries, imagearch.Options{
		Secrets: imagearch.SecretsFrom(env.Clientset.CoreV1()),
		ReadsPullSecrets: func(namespace string) bool {
			return f.pullSecrets && (len(f.pullSecretNamespaces) == 0 || slices.Contains(f.pullSecretNamespaces, namespace))
		},
		OwnSecret:  own,
		Identities: identities,
		Metrics:    env.Metrics,
		Log:        log.Log,
	})
	return f.shared, err
}

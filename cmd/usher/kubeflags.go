package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeFlags are kubectl's flags for reaching a cluster.
type kubeFlags struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

// bindKubeFlags adds the flags to a command. Each command gives --namespace its own help text.
func bindKubeFlags(flags *pflag.FlagSet, namespaceUsage string) *kubeFlags {
	k := &kubeFlags{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	flags.StringVar(&k.rules.ExplicitPath, "kubeconfig", "", "kubeconfig file (default $KUBECONFIG, else ~/.kube/config)")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.Description = namespaceUsage
	clientcmd.BindOverrideFlags(&k.overrides, flags, names)
	// These flags still work. They are hidden so that the command's own flags are easy to find in its help.
	for _, rare := range []string{
		"as-uid", "certificate-authority", "client-certificate", "client-key", "cluster", "disable-compression",
		"insecure-skip-tls-verify", "password", "proxy-url", "server", "tls-server-name", "token", "user", "username",
	} {
		flags.Lookup(rare).Hidden = true
	}
	return k
}

// load returns the connection, and the namespace that --namespace or else the context names.
func (k *kubeFlags) load() (*rest.Config, string, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(k.rules, &k.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")
	} else if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS, config.Burst = 50, 300 // the same as kubectl
	namespace, _, err := loader.Namespace()
	return config, namespace, err
}

// forCommands returns the flags that make a suggested command reach the same cluster. It leaves out those that hold a credential.
func (k *kubeFlags) forCommands() (flags []string) {
	for _, flag := range [][2]string{{"--kubeconfig=", k.rules.ExplicitPath}, {"--context=", k.overrides.CurrentContext}, {"--cluster=", k.overrides.Context.Cluster}} {
		if flag[1] != "" {
			flags = append(flags, flag[0]+flag[1])
		}
	}
	return flags
}

// pinContext acts as if --context had named the current context, if there is one.
func (k *kubeFlags) pinContext() {
	if config, err := k.rules.Load(); err == nil && k.overrides.CurrentContext == "" {
		k.overrides.CurrentContext = config.CurrentContext
	}
}

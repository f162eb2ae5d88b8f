package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/pflag"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/usher/usher/internal/server"
	"github.com/usher/usher/internal/version"
)

// clusterFlags select the cluster, and the identity to use in it.
type clusterFlags struct {
	kubeconfig     string
	namespace      string
	serviceAccount string
	qps            float32
}

func (f *clusterFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "A kubeconfig file; the default is $KUBECONFIG, ~/.kube/config or the pod's ServiceAccount")
	flags.StringVar(&f.namespace, "namespace", "", "Usher's own namespace, which holds its lease and runs no workload. The default is the pod's or the kubeconfig's namespace, or kube-system if that is the default namespace")
	flags.StringVar(&f.serviceAccount, "service-account", "", "The user name of Usher's own requests; by default, Usher asks the API server when it starts")
	flags.Float32Var(&f.qps, "kube-api-qps", 0, "The maximum requests per second for each kind; 0 leaves fairness to the API server")
}

func (f *clusterFlags) env() (server.Env, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	overrides := &clientcmd.ConfigOverrides{}
	overrides.Context.Namespace = f.namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	config, err := loader.ClientConfig()
	if err != nil {
		return server.Env{}, fmt.Errorf("finding the cluster (set --kubeconfig): %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return server.Env{}, fmt.Errorf("finding Usher's namespace (set --namespace): %w", err)
	}
	// The default namespace is where people try their first workload.
	if namespace == metav1.NamespaceDefault && f.namespace == "" {
		namespace = metav1.NamespaceSystem
	}
	config.UserAgent = "usher/" + version.String()
	// To client-go 0 means 5 a second, and a negative number no limit.
	config.QPS, config.Burst = cmp.Or(f.qps, -1), max(1, int(2*f.qps))
	config.WarningHandlerWithContext = debugWarnings{}
	return server.NewEnv(config, namespace, f.serviceAccount, metrics.Registry)
}

func ownUserName(ctx context.Context, env server.Env) (string, error) {
	self, err := env.Clientset.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("asking for Usher's own user name (or set --service-account): %w", err)
	}
	return self.Status.UserInfo.Username, nil
}

// debugWarnings keeps the API server's warnings out of the usual log: every call on Endpoints brings one.
type debugWarnings struct{}

func (debugWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	slog.DebugContext(ctx, "Warning from the API server", "text", text)
}

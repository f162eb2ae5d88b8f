package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/restmapper"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/internal/cli/why"
	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/placement/imagearch"
)

const (
	requestTimeout = 30 * time.Second
	lookupBudget   = 5 * time.Second
)

type whyFlags struct {
	kube    *kubeFlags
	lookups lookupFlags
	output  string
}

func newWhyCommand() *cobra.Command {
	f := &whyFlags{}
	cmd := &cobra.Command{
		Use:   "why KIND/NAME",
		Short: "Say why an object waits or has failed, and what to do",
		Long: `Say why a Pod, a workload, a Spark application, schedule or Connect server, an Experiment or a Trial
waits or has failed, and what to do. It follows owners down to the pod at fault, and changes nothing.

The exit code is 0 if the object is healthy or only waits its turn, 1 if it is degraded, stuck or has failed,
and 2 if that cannot be told.`,
		Example: `  usher why deploy/web -n shop
  usher why sparkapp/nightly-etl
  usher why experiment/tune -o json`,
		RunE: f.run,
	}
	f.kube = bindKubeFlags(cmd.Flags(), "The object's namespace (default the context's namespace)")
	f.lookups.bind(cmd.Flags())
	cmd.Flags().StringVarP(&f.output, "output", "o", "text", "The format: text or json")
	return cmd
}

func (f *whyFlags) run(cmd *cobra.Command, args []string) error {
	words := strings.Split(strings.Join(args, "/"), "/")
	if len(words) != 2 || words[0] == "" || words[1] == "" {
		return errors.New("name one object as KIND/NAME, such as pod/web-0; see 'usher why --help'")
	}
	if f.output != "text" && f.output != "json" {
		return fmt.Errorf("--output is %q: use text or json", f.output)
	}
	answer, err := f.explain(cmd.Context(), words[0], words[1])
	if err != nil {
		return err
	}
	if f.output == "json" {
		err = table.JSON(cmd.OutOrStdout(), answer)
	} else {
		err = answer.Write(cmd.OutOrStdout())
	}
	switch {
	case err != nil:
		return err
	case answer.Verdict.NeedsAttention():
		return errFindings
	case answer.Verdict == why.Unknown:
		return errors.New("neither its status nor a pod says how it is doing")
	}
	return nil
}

func (f *whyFlags) explain(ctx context.Context, resource, name string) (*why.Answer, error) {
	config, namespace, err := f.kube.load()
	if err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	cluster, err := inventory.New(config)
	if err != nil {
		return nil, err
	}
	placer, err := f.lookups.newPlacer(imagearch.SecretsFrom(clients.CoreV1()))
	if err != nil {
		return nil, err
	}
	kind, err := kindOf(clients, resource)
	if err != nil {
		return nil, err
	}
	object, err := cluster.Get(ctx, kind, namespace, name)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %s has no %s %q: -n chooses the namespace", namespace, kind.Kind, name)
	} else if err != nil {
		return nil, err
	}
	explainer := why.Explainer{
		Lister: cluster, Scope: namespace, Now: time.Now(), Commands: why.Commands{Flags: f.kube.forCommands()}, Logs: triallogs.OpenWith(clients.CoreV1()),
		Placer: placer, LookupBudget: lookupBudget,
	}
	return explainer.Explain(ctx, object), nil
}

// kindOf takes the names that kubectl does, such as deploy, Deployment and deployments.apps.
func kindOf(clients kubernetes.Interface, resource string) (schema.GroupVersionKind, error) {
	discovery := memory.NewMemCacheClient(clients.Discovery())
	mapper := restmapper.NewShortcutExpander(restmapper.NewDeferredDiscoveryRESTMapper(discovery), discovery, nil)
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(resource)).WithVersion(""))
	if meta.IsNoMatchError(err) {
		return kind, fmt.Errorf("the cluster has no kind %q: `kubectl api-resources` lists them", resource)
	}
	return kind, err
}

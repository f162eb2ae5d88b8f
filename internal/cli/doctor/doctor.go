// Package doctor checks a cluster for problems that would keep Usher from working. It stores nothing there.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
)

// Options say what to check.
type Options struct {
	// BeforeInstall asks whether Usher could be installed with Components, instead of whether an installation works.
	BeforeInstall bool
	// Components and Namespace are used if no installation is found. Otherwise they are read from it.
	Components Components
	Namespace  string
	// GateLimit is how long a pod may have been gated.
	GateLimit time.Duration
}

// checker holds what the checks share. They run concurrently, so none of them changes it.
type checker struct {
	Options
	config    *rest.Config
	client    client.Client
	clientset kubernetes.Interface
	input
}

type check struct {
	name string
	run  func(context.Context) []Finding
}

// Run returns the findings of every check, in a fixed order. It fails if it cannot read what is installed.
func Run(ctx context.Context, config *rest.Config, options Options) ([]Finding, error) {
	c := &checker{Options: options, config: rest.CopyConfig(config)}
	if err := c.connect(); err != nil {
		return nil, err
	}
	if err := c.gather(ctx); err != nil {
		return nil, err
	}
	checks := c.checks()
	results := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			results[i] = check.run(ctx)
			for j := range results[i] {
				results[i][j].Check = check.name
			}
		})
	}
	running.Wait()
	return slices.Concat(results...), nil
}

func (c *checker) connect() (err error) {
	c.config.WarningHandlerWithContext = rest.NoWarnings{}
	kinds := kube.Scheme()
	if err := apiextensionsv1.AddToScheme(kinds); err != nil {
		return err
	}
	if c.client, err = client.New(c.config, client.Options{Scheme: kinds}); err != nil {
		return err
	}
	c.clientset, err = kubernetes.NewForConfig(c.config)
	return err
}

func (c *checker) checks() []check {
	version, upstream, gates := check{"kubernetes", c.checkVersion}, check{"peers", c.checkUpstream}, check{"gates", c.checkGates}
	unchecked := check{"experiments", c.uncheckedExperiments}
	switch {
	case c.BeforeInstall:
		return []check{version, {"crds", c.checkCRDOwners}, {"certificate", c.checkCertManager}, upstream, unchecked}
	case c.deployment == nil && len(c.ours) == 0:
		return []check{version, {"server", c.reportAbsence}, gates, upstream}
	}
	return []check{
		version,
		{"server", c.checkServer},
		{"crds", c.checkCRDs},
		{"webhooks", c.checkWebhooks},
		{"certificate", c.checkCertificates},
		{"admission", c.checkAdmission},
		{"leader", c.checkLeader},
		gates,
		upstream,
		unchecked,
	}
}

// logs is the command that shows the server's log.
func (c *checker) logs() string {
	return fmt.Sprintf("`kubectl -n %s logs deployment/%s`", c.Namespace, objectName)
}

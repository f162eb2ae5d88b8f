// Package doctor examines a cluster for what would keep Usher from working. It stores nothing there.
package doctor

import (
	"context"
	"fmt"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
)

// Options say what to examine.
type Options struct {
	// BeforeInstall asks whether Usher could be installed with Jobs, and not whether an installation works.
	BeforeInstall bool
	// Jobs and Namespace are assumed where no installation shows its own.
	Jobs      Jobs
	Namespace string
	// GateLimit is how long a pod may have been gated.
	GateLimit time.Duration
}

// exam is what the checks share. None of them changes it.
type exam struct {
	Options
	config    *rest.Config
	client    client.Client
	clientset kubernetes.Interface
	facts
}

type check struct {
	name string
	run  func(context.Context) []Finding
}

// Run returns the findings of every check, in a fixed order. It fails if it cannot learn what is installed.
func Run(ctx context.Context, config *rest.Config, options Options) ([]Finding, error) {
	e := &exam{Options: options, config: rest.CopyConfig(config)}
	if err := e.connect(); err != nil {
		return nil, err
	}
	if err := e.gather(ctx); err != nil {
		return nil, err
	}
	checks := e.checks()
	results := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { results[i] = c.run(ctx) })
	}
	running.Wait()

	var findings []Finding
	for i, result := range results {
		for _, finding := range result {
			finding.Check = checks[i].name
			findings = append(findings, finding)
		}
	}
	return findings, nil
}

func (e *exam) connect() (err error) {
	e.config.WarningHandlerWithContext = rest.NoWarnings{}
	kinds := kube.Scheme()
	if err := apiextensionsv1.AddToScheme(kinds); err != nil {
		return err
	}
	if e.client, err = client.New(e.config, client.Options{Scheme: kinds}); err != nil {
		return err
	}
	e.clientset, err = kubernetes.NewForConfig(e.config)
	return err
}

func (e *exam) checks() []check {
	version, peers, gates := check{"kubernetes", e.checkVersion}, check{"peers", e.checkPeers}, check{"gates", e.checkGates}
	unchecked := check{"experiments", e.uncheckedExperiments}
	switch {
	case e.BeforeInstall:
		return []check{version, {"crds", e.checkCRDOwners}, {"certificate", e.checkCertManager}, peers, unchecked}
	case e.deployment == nil && len(e.ours) == 0:
		return []check{version, {"server", e.reportAbsence}, gates, peers}
	}
	return []check{
		version,
		{"server", e.checkServer},
		{"crds", e.checkCRDs},
		{"webhooks", e.checkWebhooks},
		{"certificate", e.checkCertificates},
		{"admission", e.checkAdmission},
		{"leader", e.checkLeader},
		gates,
		peers,
		unchecked,
	}
}

// logs is the command that shows the server's log.
func (e *exam) logs() string {
	return fmt.Sprintf("`kubectl -n %s logs deployment/%s`", e.Namespace, objectName)
}

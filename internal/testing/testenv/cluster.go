// Package testenv runs a real API server and etcd, and the real webhook program behind them,
// for the end-to-end tests, the benchmarks and the demo. It has no scheduler, controller manager or kubelet.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/testing/builders"
)

// Timeout bounds every wait. It is far above what an idle machine needs.
const Timeout = 2 * time.Minute

// Options vary the cluster.
type Options struct {
	// APIServerFlags replace the defaults, by name without dashes. The ServiceAccount admission
	// plugin is off unless "disable-admission-plugins" is set, if only to "".
	APIServerFlags map[string]string
	// WithoutCRDs leaves our CRDs out.
	WithoutCRDs bool

	// timed turns off the audit log, which would slow a benchmark.
	timed bool
}

// Cluster is a running control plane. Its clients are an administrator's, with no rate limit.
type Cluster struct {
	Config    *rest.Config
	Client    client.WithWatch
	Clientset kubernetes.Interface
	// Kubeconfig and Kubectl are paths.
	Kubeconfig string
	Kubectl    string

	env *envtest.Environment
	dir string
	// signing guards the serial numbers of the CA that issues users their certificates.
	signing sync.Mutex
	// restarts maps the start of each restart of the API server to its end.
	restarts sync.Map
}

// Start starts a control plane with our CRDs.
func Start(options Options) (_ *Cluster, err error) {
	log.SetLogger(logr.Discard())
	c := &Cluster{}
	if c.dir, err = os.MkdirTemp("", "usher-cluster-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Stop())
		}
	}()
	if err := c.configure(options); err != nil {
		return nil, err
	}
	if c.Config, err = c.env.Start(); err != nil {
		return nil, fmt.Errorf("starting the control plane: %w", err)
	}
	c.Config.QPS, c.Config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	c.Client = builders.Must(client.NewWithWatch(c.Config, client.Options{Scheme: c.env.Scheme}))
	c.Clientset = kubernetes.NewForConfigOrDie(c.Config)
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	return c, os.WriteFile(c.Kubeconfig, c.env.KubeConfig, 0o600)
}

func (c *Cluster) configure(options Options) error {
	assets, err := Tool("control-plane")
	if err != nil {
		return err
	}
	c.Kubectl = filepath.Join(assets, "kubectl")
	// With its own directory, the API server keeps its keys after a restart.
	apiServer, etcd := &envtest.APIServer{CertDir: c.dir}, &envtest.Etcd{}
	if apiServer.Path, err = wrapProgram(c.dir, filepath.Join(assets, "kube-apiserver")); err != nil {
		return err
	}
	if etcd.Path, err = wrapProgram(c.dir, filepath.Join(assets, "etcd")); err != nil {
		return err
	}
	flags := apiServer.Configure().
		Set("service-cluster-ip-range", "10.0.0.0/16").
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// As on OpenShift, an owner reference then needs its own permissions.
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		// Without this a stop waits a minute for the clients' watches.
		Set("shutdown-watch-termination-grace-period", "1s")
	if !options.timed {
		policy := filepath.Join(c.dir, "audit-policy.json")
		if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		flags.Set("audit-policy-file", policy).Set("audit-log-path", c.auditLog()).Set("audit-log-maxsize", "10000")
	}
	for name, value := range options.APIServerFlags {
		flags.Set(name, value)
	}
	c.env = &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{APIServer: apiServer, Etcd: etcd, KubectlPath: c.Kubectl},
		Scheme:                   kube.Scheme(),
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: Timeout,
		ControlPlaneStopTimeout:  Timeout,
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: Timeout},
	}
	if !options.WithoutCRDs {
		c.env.CRDDirectoryPaths = []string{CRDDir()}
	}
	return nil
}

// CRDDir returns the directory of our CRDs.
func CRDDir() string { return filepath.Join(Root(), "deploy", "webhook", "files", "crds") }

// Stop ends the control plane and removes its files.
func (c *Cluster) Stop() error {
	var err error
	if c.env != nil {
		err = c.env.Stop()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}

// RestartAPIServer stops the API server and starts it again on the same port and etcd.
func (c *Cluster) RestartAPIServer() error {
	apiServer, start := c.env.ControlPlane.APIServer, time.Now()
	defer func() { c.restarts.Store(start, time.Now()) }()
	if err := apiServer.Stop(); err != nil {
		return err
	}
	return apiServer.Start()
}

// User returns the configuration of a client that authenticates as name, with only the permissions that RBAC gives it.
func (c *Cluster) User(name string, groups ...string) (*envtest.AuthenticatedUser, error) {
	c.signing.Lock()
	defer c.signing.Unlock()
	return c.env.AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1})
}

// NewNamespace creates a namespace whose name starts with prefix.
func (c *Cluster) NewNamespace(ctx context.Context, prefix string) (string, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: strings.ToLower(prefix) + "-"}}
	err := c.Client.Create(ctx, namespace)
	return namespace.Name, err
}

//go:build live

package live

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	usherkube "github.com/usher/usher/internal/kube"
)

// moduleRoot is where commands run.
const moduleRoot = "../.."

// The cluster and what was pushed for it, set before any test runs.
var (
	restConfig *rest.Config
	kube       client.WithWatch // uncached; knows the built-in kinds and ours
	clientset  kubernetes.Interface

	registryHost string // HOST:PORT
	usherImage   pushedImage
)

type pushedImage struct{ repository, tag string }

func TestMain(m *testing.M) {
	log.SetFlags(0)
	ctrllog.SetLogger(logr.Discard())
	ctx := context.Background()
	if err := connect(); err != nil {
		log.Fatal(err)
	}
	var err error
	if usherImage, err = pushUsherImage(ctx, ".", "live"); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if os.Getenv("USHER_KEEP") == "" {
		if err := uninstall(ctx); err != nil {
			log.Fatal(err)
		}
	}
}

func connect() error {
	// The default kubeconfig is never used: it may be a cluster that matters.
	registryHost = os.Getenv("USHER_REGISTRY")
	if os.Getenv("KUBECONFIG") == "" || registryHost == "" {
		return errors.New("set KUBECONFIG to a disposable cluster and USHER_REGISTRY to its registry: see CONTRIBUTING.md")
	}
	var err error
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	if restConfig, err = loader.ClientConfig(); err != nil {
		return err
	}
	restConfig.QPS = -1
	restConfig.WarningHandler = rest.NoWarnings{}

	if kube, err = client.NewWithWatch(restConfig, client.Options{Scheme: usherkube.Scheme()}); err != nil {
		return err
	}
	clientset, err = kubernetes.NewForConfig(restConfig)
	return err
}

// pushUsherImage builds the checkout in dir for the architecture of the cluster's nodes.
func pushUsherImage(ctx context.Context, dir, version string) (pushedImage, error) {
	var nodes corev1.NodeList
	if err := kube.List(ctx, &nodes); err != nil {
		return pushedImage{}, err
	}
	var arch string
	for _, node := range nodes.Items {
		arch = cmp.Or(arch, node.Status.NodeInfo.Architecture)
	}
	repository := registryHost + "/usher"
	pushed, err := runCommand(ctx, "go", "-C", dir, "run", "./hack/image", "-image", repository+":"+version, "-platforms", "linux/"+arch, "-version", version)
	// With the digest, a node never runs an earlier build of the same tag.
	return pushedImage{repository, strings.TrimPrefix(strings.TrimSpace(pushed), repository+":")}, err
}

// runCommand runs a program in the module's root and returns its standard output.
func runCommand(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stderr = moduleRoot, &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout), err
}

// kubectl returns the standard output of a command that must succeed.
func kubectl(t testing.TB, args ...string) string {
	t.Helper()
	output, err := runCommand(context.WithoutCancel(t.Context()), "kubectl", args...)
	noError(t, err)
	return output
}

// shellImage names an image with busybox's shell and tools.
func shellImage(t testing.TB) string {
	t.Helper()
	return requireEnv(t, "USHER_SHELL_IMAGE")
}

// sparkImage names an image with Spark, Java and Python.
func sparkImage(t testing.TB) string {
	t.Helper()
	return requireEnv(t, "USHER_SPARK_IMAGE")
}

func requireEnv(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: see CONTRIBUTING.md", name)
	}
	return value
}

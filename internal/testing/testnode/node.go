// Package testnode fakes the parts that a test needs to run Jobs on a bare API server:
// the Job controller, the garbage collector and a kubelet.
//
// Each Job in one namespace gets one pod, whose first container is simulated by a Go function.
// The node registers itself, so clients read that function's output through the API server's own pods/log.
package testnode

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/utils/ptr"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	batchinformers "k8s.io/client-go/informers/batch/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/testing/builders"
)

// Program simulates a pod's first container. An error fails the Job. The context ends when the Job is deleted or suspended.
type Program func(ctx context.Context, c *Container) error

// Container is what a Program sees of its pod.
type Container struct {
	// Log is the container's standard output.
	*Log
	// Job is the name of the pod's Job.
	Job string
	// Spec is the container as the API server admitted it.
	Spec corev1.Container
}

// Arg returns the value of the container's argument --name=value, or "" if there is none.
func (c *Container) Arg(name string) string {
	for _, arg := range slices.Concat(c.Spec.Command, c.Spec.Args) {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

// TB is the part of testing.TB that a node needs, so that the demo can run one too.
type TB interface {
	Context() context.Context
	Cleanup(func())
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Node runs the Jobs of one namespace.
type Node struct {
	t       TB
	client  kubernetes.Interface
	name    string
	program Program
	jobs    sync.WaitGroup

	mu      sync.Mutex
	stops   map[types.UID]context.CancelFunc
	logs    map[string]*Log // by pod name
	started []string
	running int
	peak    int
}

// Start runs every Job that appears in the namespace with program, until the test ends.
func Start(t TB, config *rest.Config, namespace string, program Program) *Node {
	t.Helper()
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.ContentType = runtime.ContentTypeProtobuf
	client := kubernetes.NewForConfigOrDie(config)
	n := &Node{
		t: t, client: client, name: "node-" + namespace, program: program,
		stops: map[types.UID]context.CancelFunc{}, logs: map[string]*Log{},
	}
	n.register()

	ctx := t.Context()
	informer := batchinformers.NewJobInformer(client, namespace, 0, nil)
	builders.Must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { n.start(ctx, obj.(*batchv1.Job)) },
		UpdateFunc: func(_, obj any) {
			if ptr.Deref(obj.(*batchv1.Job).Spec.Suspend, false) {
				n.stop(obj)
			}
		},
		DeleteFunc: n.stop,
	}))
	n.jobs.Go(func() { informer.RunWithContext(ctx) })
	t.Cleanup(n.jobs.Wait)
	return n
}

// Name is the name of the Node.
func (n *Node) Name() string { return n.name }

// LogOf starts the log of a pod that the test itself runs on this node.
func (n *Node) LogOf(pod string) *Log {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.logs[pod] = newLog()
	return n.logs[pod]
}

// Started returns the name of each Job seen so far. A Job that was made twice is there twice.
func (n *Node) Started() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.started)
}

// Peak returns the largest number of Jobs that were unfinished at one time.
func (n *Node) Peak() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.peak
}

// register starts the kubelet's log endpoint and tells the API server where it is.
func (n *Node) register() {
	n.t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		log := n.logs[r.PathValue("pod")]
		n.mu.Unlock()
		if log == nil {
			http.NotFound(w, r)
			return
		}
		log.serve(w, r)
	})
	kubelet := httptest.NewTLSServer(mux)
	n.t.Cleanup(func() {
		kubelet.CloseClientConnections()
		kubelet.Close()
	})
	address := kubelet.Listener.Addr().(*net.TCPAddr)
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: n.name},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address.IP.String()}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(address.Port)}},
		},
	}
	if _, err := n.client.CoreV1().Nodes().Create(n.t.Context(), node, metav1.CreateOptions{}); err != nil {
		n.t.Fatalf("testnode: register the node: %v", err)
	}
}

func (n *Node) start(ctx context.Context, job *batchv1.Job) {
	alive, stop := context.WithCancel(ctx)
	finished := sync.OnceFunc(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.running--
	})
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stops[job.UID] = func() { stop(); finished() }
	n.started = append(n.started, job.Name)
	n.running++
	n.peak = max(n.peak, n.running)
	n.jobs.Go(func() {
		if err := n.run(ctx, alive, job.DeepCopy(), finished); err != nil && ctx.Err() == nil {
			n.t.Errorf("testnode: Job %s: %v", job.Name, err)
		}
	})
}

func (n *Node) stop(obj any) {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	uid := obj.(*batchv1.Job).UID
	n.mu.Lock()
	stop := n.stops[uid]
	n.mu.Unlock()
	stop()
}

// Bowl is a Program for builders.Experiment. It reports x² + y² as the loss.
func Bowl(_ context.Context, c *Container) error {
	var loss float64
	for _, name := range []string{"x", "y"} {
		value, err := strconv.ParseFloat(c.Arg(name), 64)
		if err != nil {
			return err
		}
		loss += value * value
	}
	c.Printf("loss=%g", loss)
	return nil
}

package samples

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testnode"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// nodeCores is the most that a pod can request and still be scheduled.
const nodeCores = 32

// kubelet stands in for the scheduler and the kubelet, for the pods of one namespace that no Job has made.
type kubelet struct {
	builder
	node *corev1.Node
	logs *testnode.Node
	// stops and attempts, which counts the drivers of each name, belong to the informer's goroutine.
	stops    map[types.UID]context.CancelFunc
	attempts map[string]int
	running  sync.WaitGroup
}

func startKubelet(b builder, namespace string, node *corev1.Node, logs *testnode.Node) {
	k := &kubelet{builder: b, node: node, logs: logs, stops: map[types.UID]context.CancelFunc{}, attempts: map[string]int{}}
	informer := coreinformers.NewPodInformer(b.cluster.Clientset, namespace, 0, nil)
	builders.Must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: k.see, UpdateFunc: func(_, pod any) { k.see(pod) }}))
	k.running.Go(func() { informer.RunWithContext(b.t.Context()) })
	b.t.Cleanup(k.running.Wait)
}

func (k *kubelet) see(object any) {
	pod := object.(*corev1.Pod).DeepCopy()
	switch stop := k.stops[pod.UID]; {
	case stop != nil && !pod.DeletionTimestamp.IsZero():
		stop()
		k.check(k.cluster.Client.Delete(k.t.Context(), pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
	case stop == nil && pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0:
		ctx, stop := context.WithCancel(k.t.Context())
		k.stops[pod.UID] = stop
		k.attempts[pod.Name]++
		attempt := k.attempts[pod.Name]
		k.running.Go(func() { k.run(ctx, pod, attempt) })
	}
}

// check allows for a pod that has gone or been replaced, and for the end of the run.
func (k *kubelet) check(err error) {
	if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) && k.t.Context().Err() == nil {
		k.t.Errorf("samples: %v", err)
	}
}

func (k *kubelet) run(ctx context.Context, pod *corev1.Pod, attempt int) {
	if obstacle := k.obstacle(pod); obstacle != "" {
		k.report(pod, corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: "0/5 nodes are available: " + obstacle,
		}}})
		return
	}
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: k.node.Name}}
	k.check(k.cluster.Clientset.CoreV1().Pods(pod.Namespace).Bind(k.t.Context(), binding, metav1.CreateOptions{}))
	log, started := k.logs.LogOf(pod.Name), metav1.Now()
	defer log.Close()
	status := func(phase corev1.PodPhase, ready corev1.ConditionStatus, state corev1.ContainerState) corev1.PodStatus {
		return corev1.PodStatus{
			Phase: phase, StartTime: &started, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: state}},
		}
	}
	k.report(pod, status(corev1.PodRunning, corev1.ConditionTrue, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}}))
	if role := pod.Labels[spark.LabelSparkRole]; role == "" || role == spark.RoleExecutor {
		<-ctx.Done()
		return
	}
	exit := k.drive(ctx, pod, log, attempt)
	exit.StartedAt, exit.FinishedAt = started, metav1.Now()
	phase := corev1.PodFailed
	if exit.ExitCode == 0 {
		phase = corev1.PodSucceeded
	}
	if ctx.Err() == nil {
		k.report(pod, status(phase, corev1.ConditionFalse, corev1.ContainerState{Terminated: &exit}))
		pause(ctx, time.Second)
	}
	for _, executor := range executorsOf(pod) {
		k.check(k.cluster.Client.Delete(k.t.Context(), executor))
	}
}

func (k *kubelet) obstacle(pod *corev1.Pod) string {
	if fits, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(k.node); !fits {
		return "5 node(s) didn't match Pod's node affinity/selector."
	}
	if pod.Spec.Containers[0].Resources.Requests.Cpu().Value() > nodeCores {
		return "5 Insufficient cpu."
	}
	return ""
}

func (k *kubelet) report(pod *corev1.Pod, status corev1.PodStatus) {
	before := pod.DeepCopy()
	status.QOSClass = pod.Status.QOSClass
	pod.Status = status
	k.check(k.cluster.Client.Status().Patch(k.t.Context(), pod, client.MergeFrom(before)))
}

// pause reports whether the pod is still wanted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

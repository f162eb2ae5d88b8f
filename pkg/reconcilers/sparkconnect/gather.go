package sparkconnect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/spark/sparkpod"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// input is all that a decision is based on. The pods and Services belong to the cache: they must not be changed.
type input struct {
	connect *v1alpha1.SparkConnect
	// podHash and serviceHash identify what of the spec each of the two is made from.
	podHash, serviceHash string
	// pod is the server's, or nil. It is unwatched if the cache lacks it, so that no event may report its next change.
	pod       *corev1.Pod
	unwatched bool
	executors []*corev1.Pod
	services  []*corev1.Service
	findings  sparkpod.Findings

	now          time.Time
	startTimeout time.Duration
}

func (r *reconciler) gather(ctx context.Context, connect *v1alpha1.SparkConnect) (in input, err error) {
	in = input{connect: connect, now: r.Clock.Now(), startTimeout: r.StartTimeout}
	if in.podHash, in.serviceHash, err = hashes(connect); err != nil {
		return in, err
	}
	var pods corev1.PodList
	var services corev1.ServiceList
	here := client.InNamespace(connect.Namespace)
	err = errors.Join(
		r.Client.List(ctx, &pods, here, client.MatchingFields{v1alpha1.LabelConnectName: connect.Name}, client.UnsafeDisableDeepCopy),
		r.Client.List(ctx, &services, here, client.UnsafeDisableDeepCopy))
	if err != nil {
		return in, fmt.Errorf("listing pods and Services: %w", err)
	}
	for i := range services.Items {
		if service := &services.Items[i]; metav1.IsControlledBy(service, connect) {
			in.services = append(in.services, service)
		}
	}
	name := sparksubmit.ServerName(connect.Name)
	for i := range pods.Items {
		if pod := &pods.Items[i]; pod.Name == name && metav1.IsControlledBy(pod, connect) {
			in.pod = pod
		} else if pod.Labels[v1beta2.LabelSparkRole] == v1beta2.RoleExecutor {
			in.executors = append(in.executors, pod)
		}
	}
	if in.pod == nil {
		// The cache may be behind, and a server that is wrongly seen as lost would have its ConfigMap replaced.
		pod := &corev1.Pod{}
		if err := r.Live.Get(ctx, client.ObjectKey{Namespace: connect.Namespace, Name: name}, pod); client.IgnoreNotFound(err) != nil {
			return in, fmt.Errorf("looking for the server's pod: %w", err)
		}
		if !metav1.IsControlledBy(pod, connect) {
			return in, nil
		}
		in.pod, in.unwatched = pod, true
	}
	in.findings = r.inspect(ctx, in)
	return in, nil
}

func (r *reconciler) inspect(ctx context.Context, in input) sparkpod.Findings {
	// The log of a server that has failed is read once.
	noted := meta.IsStatusConditionTrue(in.connect.Status.Conditions, v1alpha1.ConditionWaiting) && kube.Ended(sparkpod.Phase(in.pod))
	if noted || !in.pod.DeletionTimestamp.IsZero() {
		return sparkpod.Findings{}
	}
	own := slices.DeleteFunc(slices.Clone(in.executors), func(pod *corev1.Pod) bool { return !metav1.IsControlledBy(pod, in.pod) })
	spec := in.connect.Spec
	dynamic := spec.DynamicAllocation != nil && spec.DynamicAllocation.Enabled || strings.EqualFold(spec.SparkConf["spark.dynamicAllocation.enabled"], "true")
	return r.inspector.Inspect(ctx, in.pod, sparkpod.Executors{Pods: own, Released: dynamic}, in.now)
}

// hashes are of the spec with its defaults, so that filling one in replaces nothing. The pod's must stay the same in every release.
func hashes(connect *v1alpha1.SparkConnect) (pod, service string, err error) {
	connect = connect.DeepCopy()
	v1alpha1.SetSparkConnectDefaults(connect)
	service, err = sparksubmit.Hash(&connect.Spec)
	connect.Spec.Server.Service = nil
	pod, failure := sparksubmit.Hash(&connect.Spec)
	return pod, service, cmp.Or(err, failure)
}

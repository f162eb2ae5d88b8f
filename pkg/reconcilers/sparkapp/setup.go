package sparkapp

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	watch "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	workers = 8
	// executorDelay lets many executors share one write of the status.
	executorDelay = 250 * time.Millisecond
)

// Cache returns the options of a cache that holds only Spark's pods, and of those only what is read.
func Cache() cache.Options {
	return cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: {
			Label:     labels.SelectorFromSet(labels.Set{v1beta2.LabelLaunchedByOperator: "true"}),
			Transform: controllers.Trim(trim),
		}},
	}
}

// Setup adds the reconciler to a manager that has the options of Cache.
func Setup(mgr manager.Manager, options Options) error {
	if err := errors.Join(controllers.IndexByLabel(mgr, &corev1.Pod{}, v1beta2.LabelAppName), options.Metrics.countFrom(mgr)); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		Named("sparkapp").
		For(&v1beta2.SparkApplication{}).
		Watches(&corev1.Pod{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e watch.CreateEvent, q controllers.Queue) { enqueue(e.Object, q) },
			UpdateFunc: func(_ context.Context, e watch.UpdateEvent, q controllers.Queue) { enqueue(e.ObjectNew, q) },
			DeleteFunc: func(_ context.Context, e watch.DeleteEvent, q controllers.Queue) { enqueue(e.Object, q) },
		}).
		WithOptions(controllers.Options(workers, 100*time.Millisecond, 30*time.Second)).
		Complete(&reconciler{Options: options, Clients: controllers.ClientsOf(mgr, "usher")})
}

func enqueue(object client.Object, q controllers.Queue) {
	pod := object.(*corev1.Pod)
	request := reconcile.Request{NamespacedName: types.NamespacedName{Namespace: pod.Namespace, Name: pod.Labels[v1beta2.LabelAppName]}}
	// A driver deletes an executor that has ended, so its exit must be read at once.
	if pod.Labels[v1beta2.LabelSparkRole] == v1beta2.RoleExecutor && !kube.Ended(phaseOf(pod)) {
		q.AddAfter(request, executorDelay)
		return
	}
	q.Add(request)
}

// trim keeps what this package reads of a pod. There may be tens of thousands of executors.
func trim(pod *corev1.Pod) *corev1.Pod {
	kept := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Name, Namespace: pod.Namespace, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
			CreationTimestamp: pod.CreationTimestamp, DeletionTimestamp: pod.DeletionTimestamp,
			OwnerReferences: pod.OwnerReferences, Labels: map[string]string{},
		},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: sparkContainer(pod)}}},
		Status: corev1.PodStatus{
			Phase: pod.Status.Phase, Reason: pod.Status.Reason, Message: pod.Status.Message, StartTime: pod.Status.StartTime,
			InitContainerStatuses: trimStatuses(pod.Status.InitContainerStatuses),
			ContainerStatuses:     trimStatuses(pod.Status.ContainerStatuses),
		},
	}
	for _, key := range []string{
		v1beta2.LabelAppName, v1beta2.LabelSubmissionID, v1beta2.LabelSparkRole, v1beta2.LabelSparkAppSelector,
	} {
		kept.Labels[key] = pod.Labels[key]
	}
	for _, condition := range pod.Status.Conditions {
		if unscheduled(condition) || disrupted(condition) {
			kept.Status.Conditions = append(kept.Status.Conditions, condition)
		}
	}
	return kept
}

func trimStatuses(statuses []corev1.ContainerStatus) (kept []corev1.ContainerStatus) {
	for _, status := range statuses {
		kept = append(kept, corev1.ContainerStatus{Name: status.Name, State: status.State})
	}
	return kept
}

package sparkpod

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// executorDelay lets many executors share one write of the status.
const executorDelay = 250 * time.Millisecond

// Enqueue asks for a reconcile of the object whose name a pod has in a label, if it has that.
func Enqueue(object client.Object, label string, q controllers.Queue) {
	pod := object.(*corev1.Pod)
	request := reconcile.Request{NamespacedName: client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[label]}}
	switch {
	case request.Name == "":
	// A driver deletes an executor that has ended, so its exit must be read at once.
	case pod.Labels[v1beta2.LabelSparkRole] == v1beta2.RoleExecutor && !kube.Ended(Phase(pod)):
		q.AddAfter(request, executorDelay)
	default:
		q.Add(request)
	}
}

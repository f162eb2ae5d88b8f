package sparkpod

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SpecAnnotation holds, on a Connect server's pod and Service, a hash of the spec that each was made from.
const SpecAnnotation = "usher.dev/spec-hash"

// Trim keeps what Usher reads of a pod. There may be tens of thousands of executors in a cache.
func Trim(pod *corev1.Pod) *corev1.Pod {
	spark := corev1.Container{Name: sparksubmit.Container(pod)}
	if !kube.Ended(pod.Status.Phase) {
		// The one container that is kept stands for them all.
		requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
		spark.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: *requests.Cpu(), corev1.ResourceMemory: *requests.Memory()}
	}
	kept := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Name, Namespace: pod.Namespace, UID: pod.UID, ResourceVersion: pod.ResourceVersion,
			CreationTimestamp: pod.CreationTimestamp, DeletionTimestamp: pod.DeletionTimestamp,
			OwnerReferences: pod.OwnerReferences, Labels: map[string]string{},
		},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{spark},
			NodeName:   pod.Spec.NodeName, SchedulerName: pod.Spec.SchedulerName, ActiveDeadlineSeconds: pod.Spec.ActiveDeadlineSeconds,
		},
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
	if name := pod.Labels[v1alpha1.LabelConnectName]; name != "" {
		kept.Labels[v1alpha1.LabelConnectName] = name
	}
	for _, key := range []string{demandAnnotation, SpecAnnotation} {
		if value, found := pod.Annotations[key]; found {
			metav1.SetMetaDataAnnotation(&kept.ObjectMeta, key, value)
		}
	}
	server := pod.Labels[v1beta2.LabelSparkRole] == v1alpha1.RoleServer
	if server {
		kept.Status.PodIP = pod.Status.PodIP
	}
	for _, condition := range pod.Status.Conditions {
		if unscheduled(condition) || disrupted(condition) || server && condition.Type == corev1.PodReady {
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

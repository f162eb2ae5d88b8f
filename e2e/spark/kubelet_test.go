package spark

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// report sets a pod's phase and the state of its first container.
func report(t *testing.T, pod *corev1.Pod, phase corev1.PodPhase, state corev1.ContainerState) {
	t.Helper()
	before := pod.DeepCopy()
	pod.Status.Phase, pod.Status.StartTime = phase, new(metav1.Now())
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.Containers[0].Name, State: state}}
	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), pod, client.MergeFrom(before)))
}

func start(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	report(t, pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}})
}

func becomeReady(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	start(t, pod)
	before := pod.DeepCopy()
	pod.Status.PodIP, pod.Status.Conditions = "10.0.0.7", []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), pod, client.MergeFrom(before)))
}

func exit(t *testing.T, pod *corev1.Pod, code int32) {
	t.Helper()
	phase, reason := corev1.PodSucceeded, "Completed"
	if code != 0 {
		phase, reason = corev1.PodFailed, "Error"
	}
	report(t, pod, phase, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason}})
}

func failPull(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	report(t, pod, corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{
		Reason: "ImagePullBackOff", Message: "Back-off pulling image " + pod.Spec.Containers[0].Image,
	}})
}

// awaitDeletion waits until a pod on a node is being deleted.
func awaitDeletion(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if get[corev1.Pod](t, pod.Namespace, pod.Name).DeletionTimestamp.IsZero() {
			return fmt.Errorf("%s was not deleted", pod.Name)
		}
		return nil
	})
}

// letStop waits until a pod on a node is deleted, and then removes it.
func letStop(t *testing.T, pod *corev1.Pod) {
	t.Helper()
	awaitDeletion(t, pod)
	testenv.Must(t, cluster.Client.Delete(t.Context(), pod, client.GracePeriodSeconds(0)))
}

// addExecutor creates an executor as the driver would.
func addExecutor(t *testing.T, driver *corev1.Pod, number int) *corev1.Pod {
	t.Helper()
	name := v1beta2.LabelAppName
	if driver.Labels[name] == "" {
		name = v1alpha1.LabelConnectName
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: driver.Namespace, Name: fmt.Sprintf("%s-exec-%d", driver.Labels[name], number),
			Labels:          map[string]string{v1beta2.LabelSparkRole: v1beta2.RoleExecutor},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(driver, corev1.SchemeGroupVersion.WithKind("Pod"))},
		},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, NodeName: driver.Spec.NodeName,
			Containers: []corev1.Container{{Name: v1beta2.ExecutorContainerName, Image: driver.Spec.Containers[0].Image}},
		},
	}
	for _, key := range []string{name, v1beta2.LabelLaunchedByOperator, v1beta2.LabelSubmissionID} {
		pod.Labels[key] = driver.Labels[key]
	}
	create(t, pod)
	return pod
}

func (a *application) awaitExecutor(pod *corev1.Pod, state v1beta2.ExecutorState) {
	a.t.Helper()
	a.until(fmt.Sprint(pod.Name, " ", state), func(s v1beta2.SparkApplicationStatus) bool { return s.ExecutorState[pod.Name] == state })
}

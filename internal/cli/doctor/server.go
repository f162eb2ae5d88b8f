package doctor

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var oldestKubernetes = version.MajorMinor(1, 30)

func (c *checker) checkVersion(ctx context.Context) []Finding {
	info, err := c.clientset.Discovery().ServerVersionWithContext(ctx)
	if err != nil {
		return []Finding{unknown("read the API server's version", err)}
	}
	return []Finding{evaluateVersion(info.GitVersion)}
}

func evaluateVersion(text string) Finding {
	switch v, err := version.ParseGeneric(text); {
	case err != nil:
		return unknown("read the API server's version", err)
	case v.LessThan(oldestKubernetes):
		return failed("the API server is %s", text).fix("upgrade the cluster to %s or later", oldestKubernetes)
	}
	return passed("the API server is %s", text)
}

func (c *checker) reportAbsence(context.Context) []Finding {
	return []Finding{failed("Usher is not installed: no Deployment or webhook configuration is named %s", objectName).
		fix("install the chart, or pass --before-install to check only that it can be installed")}
}

func (c *checker) checkServer(ctx context.Context) []Finding {
	if c.deployment == nil {
		if address := c.ours[0].target.URL; address != nil {
			return []Finding{passed("Usher runs outside the cluster, at %s", c.ours[0].url().Host)}
		}
		return []Finding{failed("Usher's webhooks are registered, but %s has no Deployment %s", c.Namespace, objectName).
			fix("%s, or remove what is left: `kubectl delete %s,%s %s`", reapply, mutating, validating, objectName)}
	}
	wanted, status := ptr.Deref(c.deployment.Spec.Replicas, 1), c.deployment.Status
	ready := fmt.Sprintf("%d of %d replicas are ready in %s", status.ReadyReplicas, wanted, c.Namespace)
	inspect := fmt.Sprintf("find the cause with `kubectl -n %s describe replicasets,pods -l app.kubernetes.io/name=%s` and %s", c.Namespace, objectName, c.logs())
	switch {
	case wanted == 0:
		return []Finding{failed("the Deployment %s/%s is scaled to zero", c.Namespace, objectName).
			fix("run `kubectl -n %s scale deployment/%s --replicas=2`, and keep the value replicas above 0", c.Namespace, objectName)}
	case status.ReadyReplicas == 0:
		return []Finding{failed("%s%s", ready, c.podProblem(ctx)).fix("%s", inspect)}
	case status.ReadyReplicas < wanted:
		return []Finding{warning("%s%s", ready, c.podProblem(ctx)).fix("%s", inspect)}
	case status.UpdatedReplicas < status.Replicas:
		return []Finding{warning("%s, but a rollout has not finished%s", ready, c.podProblem(ctx)).fix("if this continues, %s", inspect)}
	}
	return []Finding{passed("%s: placement %s, spark %s, experiments %s, mirroring %s",
		ready, c.Components[placement].mode, c.Components[spark].mode, c.Components[experiments].mode, c.Components[mirroring].mode)}
}

// podProblem returns a clause that says what the first stuck pod waits for, or nothing if it cannot tell.
func (c *checker) podProblem(ctx context.Context) string {
	var pods corev1.PodList
	if c.client.List(ctx, &pods, client.InNamespace(c.Namespace), client.MatchingLabels(c.deployment.Spec.Selector.MatchLabels)) != nil {
		return ""
	}
	for _, pod := range pods.Items {
		for _, container := range pod.Status.ContainerStatuses {
			if waiting := container.State.Waiting; waiting != nil {
				return fmt.Sprintf(": %s is in %s", pod.Name, waiting.Reason)
			}
		}
		if scheduled := condition(&pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
			return fmt.Sprintf(": %s has no node: %s", pod.Name, scheduled.Message)
		}
	}
	return ""
}

// condition returns the zero value if the pod has none of that type.
func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

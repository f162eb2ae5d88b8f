package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	apiversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var oldestKubernetes = version.MajorMinor(1, 30)

func (e *exam) checkVersion(ctx context.Context) []Finding {
	var info apiversion.Info
	body, err := e.clientset.Discovery().RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &info)
	}
	if err != nil {
		return []Finding{unknown("read the API server's version", err)}
	}
	return []Finding{judgeVersion(info.GitVersion)}
}

func judgeVersion(text string) Finding {
	switch v, err := version.ParseGeneric(text); {
	case err != nil:
		return unknown("read the API server's version", err)
	case v.LessThan(oldestKubernetes):
		return failed("the API server is %s", text).mend("upgrade the cluster to %s or later", oldestKubernetes)
	}
	return passed("the API server is %s", text)
}

func (e *exam) reportAbsence(context.Context) []Finding {
	return []Finding{failed("Usher is not installed: no Deployment or webhook configuration is named %s", objectName).
		mend("install the chart, or pass --before-install to check only that it can be installed")}
}

func (e *exam) checkServer(ctx context.Context) []Finding {
	if e.deployment == nil {
		if address := e.ours[0].target.URL; address != nil {
			return []Finding{passed("it runs outside the cluster, at %s", e.ours[0].url().Host)}
		}
		return []Finding{failed("Usher's webhooks are registered, but %s has no Deployment %s", e.Namespace, objectName).
			mend("%s, or remove what is left: `kubectl delete %s,%s %s`", reapply, mutating, validating, objectName)}
	}
	wanted, status := ptr.Deref(e.deployment.Spec.Replicas, 1), e.deployment.Status
	ready := fmt.Sprintf("%d of %d replicas are ready in %s", status.ReadyReplicas, wanted, e.Namespace)
	inspect := fmt.Sprintf("find the cause with `kubectl -n %s describe replicasets,pods -l app.kubernetes.io/name=%s` and %s", e.Namespace, objectName, e.logs())
	switch {
	case wanted == 0:
		return []Finding{failed("the Deployment %s/%s is scaled to zero", e.Namespace, objectName).
			mend("run `kubectl -n %s scale deployment/%s --replicas=2`, and keep the value replicas above 0", e.Namespace, objectName)}
	case status.ReadyReplicas == 0:
		return []Finding{failed("%s%s", ready, e.podTrouble(ctx)).mend("%s", inspect)}
	case status.ReadyReplicas < wanted:
		return []Finding{warning("%s%s", ready, e.podTrouble(ctx)).mend("%s", inspect)}
	case status.UpdatedReplicas < status.Replicas:
		return []Finding{warning("%s, but a rollout has not finished%s", ready, e.podTrouble(ctx)).mend("if it stays so, %s", inspect)}
	}
	return []Finding{passed("%s: placement %s, spark %s, experiments %s, mirroring %s",
		ready, e.Jobs[placement].mode, e.Jobs[spark].mode, e.Jobs[experiments].mode, e.Jobs[mirroring].mode)}
}

// podTrouble returns a clause that says what the first stuck pod waits for, or nothing if it cannot tell.
func (e *exam) podTrouble(ctx context.Context) string {
	var pods corev1.PodList
	if e.client.List(ctx, &pods, client.InNamespace(e.Namespace), client.MatchingLabels(e.deployment.Spec.Selector.MatchLabels)) != nil {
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

package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/placement/archfilter"
)

// checkGates looks at every pod that has no node, and not only at those with our label, which may have been removed.
func (c *checker) checkGates(ctx context.Context) []Finding {
	var stuck []string
	var manualFix string
	err := kube.Each(ctx, c.clientset.CoreV1().Pods("").List, metav1.ListOptions{FieldSelector: "spec.nodeName="}, func(pod *corev1.Pod) {
		gate := slices.Index(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: archfilter.Gate})
		if gate < 0 || pod.DeletionTimestamp != nil || time.Since(pod.CreationTimestamp.Time) <= c.GateLimit {
			return
		}
		if stuck = append(stuck, pod.Namespace+"/"+pod.Name); manualFix == "" {
			manualFix = fmt.Sprintf(`kubectl -n %s patch pod %s --type=json -p '[{"op":"remove","path":"/spec/schedulingGates/%d"}]'`, pod.Namespace, pod.Name, gate)
		}
	})
	switch {
	case err != nil:
		return []Finding{unknown("list the unscheduled pods", err)}
	case len(stuck) > 0:
		return []Finding{failed("the gate %s has held these pods for over %s: %s", archfilter.Gate, c.GateLimit, summarize(stuck)).
			fix("the leader removes it from pods labelled %s=%s in placement's namespaces; to remove one yourself: `%s`", archfilter.GatedLabel, archfilter.GatedValue, manualFix)}
	}
	return []Finding{passed("no pod has been gated for over %s", c.GateLimit)}
}

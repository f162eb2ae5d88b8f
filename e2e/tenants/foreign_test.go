package tenants_test

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

func TestAForeignPodWithATrialsLabelIsIgnored(t *testing.T) {
	t.Parallel()
	usher, release := cluster.Usher(t, "--experiments=full"), make(chan struct{})
	usher.ExpectForbidden("replicasets", "bindings")
	testnode.Start(t, cluster.Config, usher.Namespace, func(ctx context.Context, c *testnode.Container) error {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return testnode.Bowl(ctx, c)
	})
	exp := create(t, builders.Experiment(usher.Namespace, "bowl", 1, 1))
	trial := await(t, exp, "status.runningTrialList.0", "bowl-").Get("status.runningTrialList.0").Str

	for _, owner := range []metav1.OwnerReference{
		{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "ReplicaSet", Name: "web"},
		{APIVersion: "batch/v1", Kind: "Job", Name: "a/b"},
		{APIVersion: "v1", Kind: "Binding", Name: "web"},
	} {
		owner.UID, owner.Controller = "1", new(true)
		create(t, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: usher.Namespace, GenerateName: "foreign-", Labels: map[string]string{katib.LabelTrialName: trial},
				OwnerReferences: []metav1.OwnerReference{owner},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "train", Image: "registry.example/web:1"}}},
		})
	}
	close(release)
	await(t, exp, "status.trialsSucceeded", "1")
}

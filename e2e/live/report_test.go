//go:build live

package live

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testregistry"
)

// TestReportOnRunningWorkloads has real controllers make the ReplicaSets and pods, which must not be counted again.
func TestReportOnRunningWorkloads(t *testing.T) {
	namespace, shell, portable := newNamespace(t, "report"), shellImage(t), registryHost+"/report/portable:1"
	index := testregistry.Index("linux/amd64", "linux/mips64")
	reference, err := name.ParseReference(portable, name.Insecure)
	noError(t, err)
	noError(t, remote.WriteIndex(reference, index, remote.WithContext(t.Context())))

	meta := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}}
	}
	selector := func(name string) *metav1.LabelSelector { return metav1.SetAsLabelSelector(meta(name).Labels) }
	template := func(name, image, seconds string, restart corev1.RestartPolicy) corev1.PodTemplateSpec {
		return corev1.PodTemplateSpec{ObjectMeta: meta(name), Spec: corev1.PodSpec{
			RestartPolicy: restart, TerminationGracePeriodSeconds: new(int64(0)),
			Containers: []corev1.Container{{
				Name: "main", Image: image, Command: []string{"sleep", seconds},
				Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5m")}},
			}},
		}}
	}
	deployment := &appsv1.Deployment{ObjectMeta: meta("web"), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(2)), Selector: selector("web"), Template: template("web", shell, "600", ""),
	}}
	job := &batchv1.Job{ObjectMeta: meta("done"), Spec: batchv1.JobSpec{Template: template("done", shell, "0", corev1.RestartPolicyNever)}}
	for _, object := range []client.Object{
		deployment, job,
		&appsv1.StatefulSet{ObjectMeta: meta("db"), Spec: appsv1.StatefulSetSpec{Selector: selector("db"), Template: template("db", portable, "600", "")}},
		&corev1.Pod{ObjectMeta: meta("lost"), Spec: template("lost", registryHost+"/report/absent:1", "600", "").Spec},
	} {
		noError(t, kube.Create(t.Context(), object))
	}
	eventually(t, "the Deployment runs and the Job has ended", func(ctx context.Context) error {
		noError(t, kube.Get(ctx, client.ObjectKeyFromObject(deployment), deployment))
		noError(t, kube.Get(ctx, client.ObjectKeyFromObject(job), job))
		if deployment.Status.ReadyReplicas != 2 || job.Status.CompletionTime == nil {
			return fmt.Errorf("%d pods are ready, and %d have succeeded", deployment.Status.ReadyReplicas, job.Status.Succeeded)
		}
		return nil
	})

	program, err := testenv.UsherProgram()
	noError(t, err)
	// No busybox image is built for this architecture.
	output, err := runCommand(t.Context(), program, "report", "-n", namespace, "-o", "json", "--arch=mips64",
		"--insecure-registry="+registryHost, "--allowed-registry="+registryHost)
	noError(t, err)
	type workload struct {
		Kind, Name, Status string
		CPU                float64
		BlockedBy          []string
		Pinned             bool
	}
	var report struct{ Workloads []workload }
	noError(t, json.Unmarshal([]byte(output), &report))
	want := []workload{
		{Kind: "Deployment", Name: "web", Status: "blocked", CPU: 0.01, BlockedBy: []string{shell}},
		{Kind: "Pod", Name: "lost", Status: "unknown", CPU: 0.005, BlockedBy: []string{}},
		{Kind: "StatefulSet", Name: "db", Status: "ready", CPU: 0.005, BlockedBy: []string{}},
	}
	if diff := cmp.Diff(want, report.Workloads); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

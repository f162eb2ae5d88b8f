package samples

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const executors = 3

func (b builder) createSpark() {
	app := func(name string) *spark.SparkApplication {
		app := builders.SparkApplication(Data, name)
		app.Spec.Executor.Instances, app.Spec.Executor.Cores = new(int32(executors)), new(int32(4))
		return app
	}
	retried := app("churn-features")
	retried.Spec.RestartPolicy = spark.RestartPolicy{Type: "OnFailure", OnFailureRetries: new(int32(3)), OnFailureRetryInterval: new(int64(1))}
	b.create(app("clickstream"), app("daily-revenue"), app("orders-export"), app("wide-join"), retried,
		&spark.ScheduledSparkApplication{
			ObjectMeta: metav1.ObjectMeta{Namespace: Data, Name: "compaction"},
			Spec:       spark.ScheduledSparkApplicationSpec{Schedule: "@every 1m", Template: app("").Spec, SuccessfulRunHistoryLimit: new(int32(3))},
		},
		&v1alpha1.SparkConnect{
			ObjectMeta: metav1.ObjectMeta{Namespace: Data, Name: "notebooks"},
			Spec:       v1alpha1.SparkConnectSpec{SparkVersion: "4.1.2", Image: retried.Spec.Image},
		})
}

// drive acts as a driver, whose fate follows from its name.
func (k *kubelet) drive(ctx context.Context, driver *corev1.Pod, log *testnode.Log, attempt int) corev1.ContainerStateTerminated {
	say := func(format string, args ...any) {
		log.Printf("%s INFO %s", time.Now().UTC().Format("06/01/02 15:04:05"), fmt.Sprintf(format, args...))
	}
	say("SparkContext: Running Spark version 4.1.2")
	name, stages := strings.TrimSuffix(driver.Name, "-driver"), 4
	for i, executor := range executorsOf(driver) {
		// As Spark does, it tries again: the status may not name this submission yet.
		for k.cluster.Client.Create(ctx, executor) != nil && pause(ctx, 200*time.Millisecond) {
			say("ExecutorPodsAllocator: Retrying executor %d", i+1)
		}
	}
	if name == "wide-join" || driver.Labels[v1alpha1.LabelConnectName] != "" {
		say("ExecutorPodsAllocator: Going to request %d executors from Kubernetes", executors)
		<-ctx.Done()
	}
	for stage := 0; (stage < stages || name == "clickstream") && pause(ctx, time.Second); stage++ {
		say("DAGScheduler: ResultStage %d finished in %d ms", stage, 700+stage*37%290)
	}
	switch {
	case name == "orders-export":
		log.Printf("Traceback (most recent call last):")
		log.Printf(`  File "/app/export.py", line 41, in <module>`)
		log.Printf(`    rows = [order["customer_id"] for order in orders]`)
		log.Printf("KeyError: 'customer_id'")
		return corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
	case name == "churn-features" && attempt < 3:
		return corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}
	}
	say("SparkContext: Successfully stopped SparkContext")
	return corev1.ContainerStateTerminated{Reason: "Completed"}
}

func executorsOf(driver *corev1.Pod) (pods []*corev1.Pod) {
	for i := range executors {
		pods = append(pods, executorOf(driver, strings.TrimSuffix(driver.Name, "-driver"), i+1))
	}
	return pods
}

func executorOf(driver *corev1.Pod, name string, number int) *corev1.Pod {
	cores := "4"
	if name == "wide-join" {
		cores = "64"
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: driver.Namespace, Name: fmt.Sprintf("%s-%.4s-exec-%d", name, driver.UID, number),
			Labels:          map[string]string{spark.LabelSparkRole: spark.RoleExecutor},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(driver, corev1.SchemeGroupVersion.WithKind("Pod"))},
		},
		Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{
			Name: spark.ExecutorContainerName, Image: driver.Spec.Containers[0].Image,
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cores)}},
		}}},
	}
	for _, key := range []string{spark.LabelAppName, v1alpha1.LabelConnectName, spark.LabelLaunchedByOperator, spark.LabelSubmissionID} {
		if value := driver.Labels[key]; value != "" {
			pod.Labels[key] = value
		}
	}
	return pod
}

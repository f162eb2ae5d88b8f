package sparkpod

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/spark/quota"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const (
	// demandAnnotation, on a driver, says what its first executors will take. Room is kept for them by whichever replica leads.
	demandAnnotation = "usher.dev/executor-demand"
	// RoomInterval is the time between looks for room, which can appear with no change to a quota.
	RoomInterval = 10 * time.Second
)

// Quotas lists a namespace's ResourceQuotas.
func Quotas(ctx context.Context, reader client.Reader, namespace string) ([]corev1.ResourceQuota, error) {
	var quotas corev1.ResourceQuotaList
	if err := reader.List(ctx, &quotas, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing each ResourceQuota: %w", err)
	}
	return quotas.Items, nil
}

// OverQuota reports whether the API server refused an object because a ResourceQuota has no room for it.
func OverQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota: ")
}

// Size returns what a submission takes and the quotas of its namespace, and notes on the driver what its executors take.
func (i *Inspector) Size(ctx context.Context, submission *sparksubmit.Submission) (quota.Gang, []corev1.ResourceQuota, error) {
	driver := submission.Driver
	quotas, err := Quotas(ctx, i.cache, driver.Namespace)
	var ranges corev1.LimitRangeList
	if len(quotas) > 0 {
		err = i.live.List(ctx, &ranges, client.InNamespace(driver.Namespace))
	}
	if err != nil {
		return quota.Gang{}, nil, err
	}
	gang := quota.GangOf(submission, ranges.Items)
	demand, err := json.Marshal(gang.Executors)
	metav1.SetMetaDataAnnotation(&driver.ObjectMeta, demandAnnotation, string(demand))
	return gang, quotas, err
}

// awaited is what a driver has yet to create: the rest of its first executors, and always enough to have one.
func awaited(driver metav1.Object, seen, alive int) (demand quota.Demand) {
	if len(decode.JSON([]byte(driver.GetAnnotations()[demandAnnotation]), &demand, nil)) > 0 {
		return quota.Demand{}
	}
	demand.Count = int32(max(int(demand.Count)-max(seen, alive), 1-alive, 0))
	return demand
}

// Lacking returns what a namespace has too little of for a driver and its first executors, or nil. Executors that other drivers
// have yet to create count as there. Callers in one namespace must take turns until their driver exists.
func (i *Inspector) Lacking(ctx context.Context, driver *corev1.Pod, gang quota.Gang) (*quota.Shortage, error) {
	// The order of the reads errs towards too little room: an executor is first awaited, then counted twice, and then in the quota alone.
	var drivers metav1.PartialObjectMetadataList
	drivers.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	err := i.live.List(ctx, &drivers, &client.ListOptions{
		Namespace:     driver.Namespace,
		LabelSelector: controllers.Selector("%s=true,%s!=%s", v1beta2.LabelLaunchedByOperator, v1beta2.LabelSparkRole, v1beta2.RoleExecutor),
		FieldSelector: fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed"),
	})
	var pods corev1.PodList
	if err := errors.Join(err, i.cache.List(ctx, &pods, client.InNamespace(driver.Namespace), client.UnsafeDisableDeepCopy)); err != nil {
		return nil, fmt.Errorf("listing the pods of Spark: %w", err)
	}
	alive := map[types.UID]int{}
	for n := range pods.Items {
		if owner := metav1.GetControllerOfNoCopy(&pods.Items[n]); owner != nil && !kube.Ended(pods.Items[n].Status.Phase) {
			alive[owner.UID]++
		}
	}
	var reserved []quota.Demand
	for _, other := range drivers.Items {
		// It has its room already, though the cache may not show it.
		if other.Name == driver.Name && other.Labels[v1beta2.LabelSubmissionID] == driver.Labels[v1beta2.LabelSubmissionID] {
			return nil, nil
		}
		reserved = append(reserved, awaited(&other, i.executorsSeen(ctx, &other), alive[other.UID]))
	}
	quotas, err := Quotas(ctx, i.live, driver.Namespace)
	return quota.Lacking(quotas, reserved, gang.Driver, gang.Executors), err
}

// executorsSeen counts the executors that a driver has had. A Connect server keeps no such count, so its first are awaited only for a while.
func (i *Inspector) executorsSeen(ctx context.Context, driver metav1.Object) int {
	const serverStart = 5 * time.Minute
	labels := driver.GetLabels()
	if labels[v1beta2.LabelSparkRole] == v1alpha1.RoleServer && time.Since(driver.GetCreationTimestamp().Time) > serverStart {
		return math.MaxInt32
	}
	var app v1beta2.SparkApplication
	err := i.cache.Get(ctx, client.ObjectKey{Namespace: driver.GetNamespace(), Name: labels[v1beta2.LabelAppName]}, &app)
	if err != nil || app.Status.SubmissionID != labels[v1beta2.LabelSubmissionID] {
		return 0
	}
	return len(app.Status.ExecutorState)
}

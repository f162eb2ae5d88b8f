package admit

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/spark/quota"
	"github.com/usher/usher/internal/spark/sparksubmit"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// checkNamespace compares a valid application, whose spec is at path, with the accounts and quotas of its namespace.
// A lookup that fails denies nothing, because the submission checks again.
func (s Spark) checkNamespace(ctx context.Context, request *admissionv1.AdmissionRequest, app *spark.SparkApplication,
	base *spark.SparkApplicationSpec, path *field.Path,
) (found fielderrors.List) {
	merged := sparksubmit.Merge(app, base, nil)
	submission := sparksubmit.Preview(merged, sparksubmit.Input{})
	if problem := s.accountProblem(ctx, request.Namespace, submission.Driver.Spec.ServiceAccountName, app); problem != "" {
		at := path.Child("driver", "serviceAccount")
		if sparksubmit.IsServer(app) {
			at = path.Child("server", "template", "spec", "serviceAccountName")
		}
		found.Warn(at, "%s", problem)
	}
	if s.Client == nil {
		return found
	}
	quotas, ranges, err := s.limitsOf(ctx, request.Namespace)
	if err != nil {
		found.Warn(path, "was not compared with the namespace's quotas: %v", err)
		return found
	}
	gang := quota.GangOf(submission, ranges)
	// An edit replaces a run whose pods are still counted, and a schedule's runs come later.
	startsNow := request.Operation == admissionv1.Create && request.Kind.Kind != spark.ScheduledSparkApplicationKind && !ptr.Deref(app.Spec.Suspend, false)
	tooLarge := gang.TooLarge(quotas)
	if ptr.Deref(merged.Spec.SparkConfigMap, "") != "" {
		// Admission does not read that file, which may hold other sizes and limits.
		if tooLarge != nil {
			found.Warn(path, "unless sparkConfigMap asks for less: %v", tooLarge)
		}
		return found
	}
	if tooLarge != nil {
		found.Deny(field.Forbidden(path, tooLarge.Error()))
	} else if short := quota.Lacking(quotas, nil, gang.Driver, gang.Executors); short != nil && startsNow {
		found.Warn(path, "waits until there is room for its driver and first executors, which need %s", short)
	}
	found.Warnings = append(found.Warnings, gang.Unlimited(quotas, path)...)
	return found
}

// accountProblem says why a driver with this account will probably fail, or returns "".
func (s Spark) accountProblem(ctx context.Context, namespace, account string, app *spark.SparkApplication) string {
	if account == "" {
		return "is not set, so the driver runs as the ServiceAccount default, which usually may not create executors: name one that may"
	}
	if s.Client == nil || !apierrors.IsNotFound(s.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: account}, &corev1.ServiceAccount{})) {
		return ""
	}
	which := fmt.Sprintf("%q", account)
	if sparksubmit.Preview(app, sparksubmit.Input{}).Driver.Spec.ServiceAccountName != account {
		which = "that the Spark defaults name"
	}
	return "the ServiceAccount " + which + " does not exist in this namespace, and no driver can start without it: create it"
}

func (s Spark) limitsOf(ctx context.Context, namespace string) ([]corev1.ResourceQuota, []corev1.LimitRange, error) {
	var quotas corev1.ResourceQuotaList
	if err := s.Client.List(ctx, &quotas, client.InNamespace(namespace)); err != nil || len(quotas.Items) == 0 {
		return nil, nil, err
	}
	var ranges corev1.LimitRangeList
	err := s.Client.List(ctx, &ranges, client.InNamespace(namespace))
	return quotas.Items, ranges.Items, err
}

package dbmanager

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/katib/earlystop"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// report stores all of a request's rows in the Trial, or none.
func (s *Server) report(ctx context.Context, pod *corev1.Pod, request *api.ReportObservationLogRequest) (proto.Message, error) {
	rows, err := rowsIn(request)
	if err != nil {
		return nil, err
	}
	for {
		trial, err := s.trialOf(ctx, pod, request.GetTrialName())
		if err != nil {
			return nil, err
		}
		if err := s.addRows(ctx, trial, pod, rows); err != nil {
			return nil, err
		}
		// The leader, or another of the trial's pods, may have written first. Only then is it sure that nothing was stored.
		if err := s.client.Status().Update(ctx, trial); !apierrors.IsConflict(err) {
			return &api.ReportObservationLogReply{}, err
		}
		if err := s.limits.tenant(pod.Namespace).WaitN(ctx, 1+proto.Size(request)/(2*bytesPerCall)); err != nil {
			return nil, err
		}
	}
}

// rowsIn returns a request's rows by time. The SDK's times are whole seconds, so equal ones keep their order.
func rowsIn(request *api.ReportObservationLogRequest) (rows []row, err error) {
	logs := request.GetObservationLog().GetMetricLogs()
	if len(logs) > maxRows {
		return nil, status.Errorf(codes.ResourceExhausted, "observation_log has %d rows: send at most %d in one call", len(logs), maxRows)
	}
	for i, log := range logs {
		r := row{name: log.GetMetric().GetName(), value: log.GetMetric().GetValue()}
		// Katib skips a row with no time, and its collectors send "unavailable" for a metric that they did not find.
		if log.GetTimeStamp() == "" || r.value == v1beta1.UnavailableMetricValue {
			continue
		}
		if r.at, err = parseTime(fmt.Sprintf("metric_logs[%d].time_stamp", i), log.GetTimeStamp()); err != nil {
			return nil, err
		}
		rows = append(rows, r)
	}
	slices.SortStableFunc(rows, byTime)
	return rows, nil
}

// trialOf returns the named Trial if it takes reports from the pod. Anyone can copy a label, so the pod's owners must lead to it.
func (s *Server) trialOf(ctx context.Context, pod *corev1.Pod, name string) (*v1beta1.Trial, error) {
	denial := status.Errorf(codes.PermissionDenied, "pod %s/%s does not belong to a Trial %.100q: only a trial's own pods may report for it", pod.Namespace, pod.Name, name)
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, denial
	}
	trial := &v1beta1.Trial{}
	if err := s.client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, trial); apierrors.IsNotFound(err) {
		return nil, denial
	} else if err != nil {
		return nil, fmt.Errorf("read the Trial: %w", err)
	}
	if !slices.ContainsFunc(attemptsOf(trial), func(a v1beta1.LogCheckpoint) bool { return a.PodUID == pod.UID }) {
		owner, err := kube.FindOwner(ctx, s.client, pod.Namespace, pod, func(ref *metav1.OwnerReference) bool { return ref.UID == trial.UID })
		if owner == nil {
			return nil, cmp.Or(err, denial)
		}
	}
	switch {
	case stored.Problem(trial) != "":
		return nil, status.Errorf(codes.FailedPrecondition, "Trial %s cannot be read: %s", name, stored.Problem(trial))
	case !collector.IsPushed(&trial.Spec.MetricsCollector):
		return nil, status.Errorf(codes.FailedPrecondition, "Trial %s takes no reports: set the Experiment's spec.metricsCollectorSpec.collector.kind to Push", name)
	case trial.IsCompleted():
		return nil, status.Errorf(codes.FailedPrecondition, "Trial %s has ended, and its result is final", name)
	}
	return trial, nil
}

// addRows changes the trial's summary and curves. The leader works out the rest of the status from those.
func (s *Server) addRows(ctx context.Context, trial *v1beta1.Trial, pod *corev1.Pod, rows []row) error {
	aggregate, err := trialmetrics.Of(trial, earlystop.ScheduleOf(trial))
	if err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	attempts, attempt := attemptsOf(trial), attemptOf(trial, pod)
	if !slices.Contains(attempts, attempt) {
		pods, err := s.podsOf(ctx, pod.Namespace, attempts)
		switch {
		case err != nil:
			return err
		case pod.DeletionTimestamp != nil && len(attempts) > 0:
			return status.Errorf(codes.FailedPrecondition, "pod %s is being deleted, and another has reported for the trial", pod.Name)
		case allFailed(trial, pods, func(v1beta1.LogCheckpoint) bool { return false }):
			aggregate.Reset()
			attempts = nil
		case len(attempts) >= maxAttempts:
			return status.Errorf(codes.ResourceExhausted, "at most %d pods may report for one trial: report from one rank only", maxAttempts)
		}
		attempts = append(attempts, attempt)
	}
	for _, r := range rows {
		if err := aggregate.Push(r.name, r.value, r.at); err != nil {
			return status.Error(codes.InvalidArgument, err.Error())
		}
	}
	progress := aggregate.Progress()
	progress.Saved.Logs = attempts
	trial.Status.Collection, trial.Status.History = &progress.Saved, progress.History
	return nil
}

// podsOf returns the pods of attempts, unless they are going away.
func (s *Server) podsOf(ctx context.Context, namespace string, attempts []v1beta1.LogCheckpoint) (pods []*corev1.Pod, err error) {
	for _, attempt := range attempts {
		pod := &corev1.Pod{}
		err := s.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: attempt.Pod}, pod)
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read a pod that has reported: %w", err)
		}
		if err == nil && pod.DeletionTimestamp == nil {
			pods = append(pods, pod)
		}
	}
	return pods, nil
}

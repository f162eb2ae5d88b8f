package dbmanager

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// read answers from the Trial's curves, whatever its collector. As in Katib, rows come by time, and an unknown trial has none.
func (s *Server) read(ctx context.Context, pod *corev1.Pod, request *api.GetObservationLogRequest) (proto.Message, error) {
	from, err := parseTime("start_time", cmp.Or(request.GetStartTime(), "0001-01-01T00:00:00Z"))
	if err != nil {
		return nil, err
	}
	to, err := parseTime("end_time", cmp.Or(request.GetEndTime(), "9999-12-31T23:59:59Z"))
	if err != nil {
		return nil, err
	}
	trial, err := s.readableTrial(ctx, pod, request.GetTrialName())
	if err != nil {
		return nil, err
	}
	log := &api.ObservationLog{}
	for _, r := range rowsOf(trial) {
		if wanted := request.GetMetricName(); (wanted == "" || wanted == r.name) && !r.at.Before(from) && !r.at.After(to) {
			log.MetricLogs = append(log.MetricLogs, &api.MetricLog{TimeStamp: r.at.UTC().Format(time.RFC3339Nano), Metric: &api.Metric{Name: r.name, Value: r.value}})
		}
	}
	return &api.GetObservationLogReply{ObservationLog: log}, nil
}

// row is one report of a metric.
type row struct {
	name, value string
	at          time.Time
	step        int64
}

func byTime(a, b row) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.step, b.step)) }

func rowsOf(trial *v1beta1.Trial) (rows []row) {
	history := cmp.Or(trial.Status.History, &v1beta1.History{})
	for _, curve := range history.Curves {
		for _, point := range trialmetrics.Points(history, curve) {
			rows = append(rows, row{curve.Name, trialmetrics.FormatNumber(point.Value), time.UnixMilli(point.UnixMilli), point.Step})
		}
	}
	if text, at := trialmetrics.Text(trial), trial.Status.LastReconcileTime; text != "" && at != nil {
		rows = append(rows, row{name: trial.Status.Collection.Metrics[0].Name, value: text, at: at.Time})
	}
	slices.SortStableFunc(rows, byTime)
	return rows
}

// readableTrial returns the Trial that a name means to a pod, or an empty one. A listed reader may also write NAMESPACE/NAME.
func (s *Server) readableTrial(ctx context.Context, pod *corev1.Pod, name string) (*v1beta1.Trial, error) {
	namespaces := []string{pod.Namespace}
	if slices.Contains(s.Readers, client.ObjectKey{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}) {
		namespaces = s.served()
		if namespace, rest, ok := strings.Cut(name, "/"); ok && len(validation.IsDNS1123Label(namespace)) == 0 {
			namespaces, name = []string{namespace}, rest
		}
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, status.Errorf(codes.InvalidArgument, "trial_name is %.100q: give the name of a Trial in the pod's own namespace", name)
	}
	var found []v1beta1.Trial
	for _, namespace := range namespaces {
		var list v1beta1.TrialList
		if len(s.Namespaces) > 0 && !slices.Contains(s.Namespaces, namespace) {
			continue
		}
		if err := s.client.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{"metadata.name": name}); err != nil {
			return nil, fmt.Errorf("read the Trial: %w", err)
		}
		found = append(found, list.Items...)
	}
	switch len(found) {
	case 0:
		return &v1beta1.Trial{}, nil
	case 1:
		return &found[0], nil
	}
	return nil, status.Errorf(codes.FailedPrecondition, "%d namespaces have a Trial %s: ask for NAMESPACE/%s", len(found), name, name)
}

func parseTime(field, text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, status.Errorf(codes.InvalidArgument, "%s is %.60q: give a time in RFC 3339, such as 2026-01-02T15:04:05Z", field, text)
	}
	return at, nil
}

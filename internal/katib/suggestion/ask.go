// Package suggestion runs an algorithm that is not built in, as a pod that serves Katib's Suggestion gRPC service.
package suggestion

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// callTimeout leaves enas time to train its controller.
	callTimeout = 5 * time.Minute
	// maxReplyBytes and maxStateBytes keep the Suggestion, which stores a reply, within the size of one object.
	maxReplyBytes, maxStateBytes = 512 << 10, 64 << 10
	maxLabels, maxSettings       = 32, 1000
)

// Reply is a service's answer, once it has been checked.
type Reply struct {
	search.Result
	// State holds all the settings that the service has stored so far.
	State []v1beta1.AlgorithmSetting
}

// Ask calls the service at an address, and checks its points against a space. An architecture search has an empty one.
// The error reads as what the service did.
func Ask(ctx context.Context, address string, request *api.GetSuggestionsRequest, state []v1beta1.AlgorithmSetting, within space.Space) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithMaxHeaderListSize(64<<10), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)))
	if err != nil {
		return Reply{}, err
	}
	defer conn.Close()
	service := api.NewSuggestionClient(conn)
	if request.GetTotalRequestNumber() == request.GetCurrentRequestNumber() {
		_, err := service.ValidateAlgorithmSettings(ctx, &api.ValidateAlgorithmSettingsRequest{Experiment: request.GetExperiment()})
		if code := status.Code(err); code == codes.InvalidArgument || code == codes.Unknown {
			return Reply{}, fmt.Errorf("refuses the experiment's settings: %s", status.Convert(err).Message())
		} else if err != nil && code != codes.Unimplemented {
			return Reply{}, failure(err)
		}
	}
	answer, err := service.GetSuggestions(ctx, request)
	if err != nil {
		return Reply{}, failure(err)
	}
	reply, err := replyOf(answer, int(request.GetCurrentRequestNumber()), state, within)
	if err != nil {
		return Reply{}, fmt.Errorf("gave an answer that cannot be used: %w", err)
	}
	return reply, nil
}

func failure(err error) error {
	switch s := status.Convert(err); s.Code() {
	case codes.DeadlineExceeded:
		return fmt.Errorf("did not answer within %v", callTimeout)
	case codes.Unavailable:
		return fmt.Errorf("cannot be reached, so it has crashed or a network policy keeps Usher out: %s", s.Message())
	default:
		return fmt.Errorf("failed with %s: %s", s.Code(), s.Message())
	}
}

func replyOf(answer *api.GetSuggestionsReply, asked int, state []v1beta1.AlgorithmSetting, within space.Space) (reply Reply, err error) {
	points, settings := answer.GetParameterAssignments(), answer.GetAlgorithm().GetAlgorithmSettings()
	if len(points) > asked || len(settings) > maxSettings {
		return reply, fmt.Errorf("it has %d points and %d settings, and may have %d and %d", len(points), len(settings), asked, maxSettings)
	}
	for _, p := range points {
		var point []v1beta1.ParameterAssignment
		for _, a := range p.GetAssignments() {
			point = append(point, v1beta1.ParameterAssignment{Name: a.GetName(), Value: a.GetValue()})
		}
		if err := checkPoint(point, within); err != nil {
			return reply, err
		}
		labels, err := labelsOf(p)
		if err != nil {
			return reply, err
		}
		reply.Points, reply.Labels = append(reply.Points, point), append(reply.Labels, labels)
	}
	for _, s := range settings {
		reply.State = append(reply.State, v1beta1.AlgorithmSetting{Name: s.GetName(), Value: s.GetValue()})
	}
	if reply.State = withSettings(state, reply.State); len(fmt.Sprint(reply.State)) > maxStateBytes {
		return reply, fmt.Errorf("the settings that it stores have grown past %d KiB", maxStateBytes>>10)
	}
	return reply, nil
}

func checkPoint(point []v1beta1.ParameterAssignment, within space.Space) error {
	if len(point) == 0 || len(point) > space.MaxParameters || (len(within) > 0 && len(point) != len(within)) {
		return fmt.Errorf("a point has %d values, and needs one for each parameter", len(point))
	}
	for i := range within {
		at := slices.IndexFunc(point, func(a v1beta1.ParameterAssignment) bool { return a.Name == within[i].Name })
		if at < 0 {
			return fmt.Errorf("a point has no value for %s", within[i].Name)
		}
		if !within[i].Holds(point[at].Value) {
			return fmt.Errorf("%s is %.60q, which is outside its feasibleSpace", within[i].Name, point[at].Value)
		}
	}
	return nil
}

// labelsOf checks a point's labels, which go on its Trial and its pods.
func labelsOf(point *api.GetSuggestionsReply_ParameterAssignments) (map[string]string, error) {
	labels := map[string]string{}
	if maps.Copy(labels, point.GetLabels()); len(labels) > maxLabels {
		return nil, fmt.Errorf("a point has more than %d labels", maxLabels)
	}
	for key, value := range labels {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0 || v1beta1.IsUshersNote(key) || strings.HasPrefix(key, "katib.kubeflow.org/") {
			return nil, fmt.Errorf("the label %.80q with the value %.80q is invalid or reserved", key, value)
		}
	}
	if name := point.GetTrialName(); len(name) > validation.DNS1123SubdomainMaxLength {
		return nil, errors.New("a trial's name is too long")
	} else if name != "" {
		labels[v1beta1.LabelSuggestedName] = name
	}
	return labels, nil
}

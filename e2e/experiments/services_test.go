package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/suggestion"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

type answer func(context.Context, *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error)

// services plays the suggestion service of every experiment, as all must listen on one port.
type services struct {
	api.UnimplementedSuggestionServer
	answers sync.Map // by the experiment's name
}

func (s *services) GetSuggestions(ctx context.Context, request *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
	found, _ := s.answers.Load(request.GetExperiment().GetName())
	return found.(answer)(ctx, request)
}

func (*services) ValidateAlgorithmSettings(_ context.Context, request *api.ValidateAlgorithmSettingsRequest) (*api.ValidateAlgorithmSettingsReply, error) {
	if request.GetExperiment().GetName() == "picky" {
		return nil, status.Error(codes.InvalidArgument, "depth must be set")
	}
	return &api.ValidateAlgorithmSettingsReply{}, nil
}

// run creates an experiment whose service answers so, and returns it with the service's pod, which is not ready.
func (s *services) run(t *testing.T, exp *v1beta1.Experiment, reply answer) *corev1.Pod {
	t.Helper()
	s.answers.Store(exp.Name, reply)
	exp.Spec.Algorithm.AlgorithmName = "own"
	create(t, exp)
	return servicePod(t, exp)
}

func servicePod(t *testing.T, exp *v1beta1.Experiment) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: exp.Namespace, Name: exp.Name + "-own"}}
	await(t, pod, "a new pod", func() bool { return pod.Status.Phase == corev1.PodPending })
	return pod
}

const ready = `{"phase":"Running","podIP":"` + loopback + `","conditions":[{"type":"Ready","status":"True"}]}`

// pointOf reads assignments such as "x=1 y=0".
func pointOf(text string) *api.GetSuggestionsReply_ParameterAssignments {
	point := &api.GetSuggestionsReply_ParameterAssignments{}
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		point.Assignments = append(point.Assignments, &api.ParameterAssignment{Name: name, Value: value})
	}
	return point
}

func always(points ...*api.GetSuggestionsReply_ParameterAssignments) answer {
	return func(context.Context, *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
		return &api.GetSuggestionsReply{ParameterAssignments: points}, nil
	}
}

func TestSuggestionServices(t *testing.T) {
	t.Parallel()
	const algorithms = "--algorithms=own=registry.example/own:1"
	fake, server := &services{}, grpc.NewServer()
	api.RegisterSuggestionServer(server, fake)
	go server.Serve(testenv.ListenInTurn(t, fmt.Sprint(loopback, ":", suggestion.Port))) //nolint:errcheck // It ends with Stop.
	t.Cleanup(server.Stop)

	t.Run("a stored reply is used by the next leader", func(t *testing.T) {
		t.Parallel()
		usher, node := start(t, testnode.Bowl, algorithms)
		exp := builders.Experiment(usher.Namespace, "stored", 3, 2)
		exp.Spec.ResumePolicy = v1beta1.FromVolume
		var given atomic.Int64
		var last atomic.Pointer[api.GetSuggestionsRequest]
		pod := fake.run(t, exp, func(_ context.Context, request *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
			last.Store(request)
			reply := &api.GetSuggestionsReply{Algorithm: &api.AlgorithmSpec{AlgorithmSettings: []*api.AlgorithmSetting{{Name: "round", Value: fmt.Sprint(given.Load())}}}}
			for range request.GetCurrentRequestNumber() {
				point := pointOf(fmt.Sprintf("y=0 x=0.%d", given.Add(1)))
				point.TrialName, point.Labels = fmt.Sprint("Mine #", given.Load()), map[string]string{"example.com/family": "a"}
				reply.ParameterAssignments = append(reply.ParameterAssignments, point)
			}
			return reply, nil
		})
		if spec := pod.Spec; spec.Containers[0].Image != "registry.example/own:1" || spec.Volumes[0].PersistentVolumeClaim.ClaimName != pod.Name {
			t.Errorf("the service's pod has %+v", spec)
		}
		// A quota holds the experiment up once the reply is in.
		none := corev1.ResourceList{"count/trials.kubeflow.org": resource.MustParse("0")}
		blocker := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: exp.Namespace, Name: "no-trials"}, Spec: corev1.ResourceQuotaSpec{Hard: none}}
		create(t, blocker)
		patchStatus(t, blocker, `{"hard":{"count/trials.kubeflow.org":"0"},"used":{"count/trials.kubeflow.org":"0"}}`)
		usher.ExpectForbidden("trials")
		patchStatus(t, pod, ready)
		testenv.Contains(t, awaitStall(t, exp, "RequestFailed"), "exceeded quota")
		usher.Replica().Kill()
		testenv.Must(t, cluster.Client.Delete(t.Context(), blocker))
		usher.Add(t)

		awaitEnd(t, exp, budgetSpent)
		checkRanOnce(t, node, exp, 3)
		trials, request := trialsOf(t, exp), last.Load()
		if given.Load() != 3 || trials[0].Spec.ParameterAssignments[1].Value != "0.1" || trials[0].Labels["example.com/family"] != "a" {
			t.Errorf("the service gave %d points, and the first trial is %+v", given.Load(), trials[0])
		}
		ended := slices.IndexFunc(request.GetTrials(), func(trial *api.Trial) bool { return trial.GetStatus().GetCondition() == api.TrialStatus_SUCCEEDED })
		if ended < 0 || request.GetTotalRequestNumber() != 3 || request.GetTrials()[0].GetName() != "Mine #1" ||
			len(request.GetTrials()[ended].GetStatus().GetObservation().GetMetrics()) != 1 || request.GetExperiment().GetSpec().GetAlgorithm().GetAlgorithmSettings()[0].GetValue() != "0" {
			t.Errorf("the last request is %v", request)
		}
		testenv.Eventually(t, func() error {
			if err := cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(pod), pod); !apierrors.IsNotFound(err) {
				return fmt.Errorf("the service's pod is left (%w)", err)
			}
			return nil
		})
	})

	t.Run("a bad service stalls only its own experiment", func(t *testing.T) {
		t.Parallel()
		usher, _ := start(t, testnode.Bowl, algorithms)
		good, labelled := pointOf("x=0 y=1"), pointOf("x=0 y=1")
		labelled.Labels = map[string]string{v1beta1.LabelCheckpointDir: "etc"}
		hanging := make(chan struct{})
		// More services hang than there are workers.
		for i := range 10 {
			patchStatus(t, fake.run(t, builders.Experiment(usher.Namespace, fmt.Sprint("hangs-", i), 1, 1),
				func(ctx context.Context, _ *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
					hanging <- struct{}{}
					<-ctx.Done()
					return nil, ctx.Err()
				}), ready)
		}
		for range 10 {
			<-hanging
		}
		var stalled []*v1beta1.Experiment
		cases := map[string]struct {
			reply answer
			want  string
		}{
			"outside":  {always(pointOf("x=1.5 y=0")), `x is "1.5", which is outside`},
			"code":     {always(pointOf("x=$(id) y=0")), "which is outside"},
			"misnamed": {always(pointOf("x=0 z=0")), "no value for y"},
			"surplus":  {always(good, good), "it has 2 points"},
			"empty":    {always(), "gave no point"},
			"reserved": {always(labelled), "invalid or reserved"},
			"huge":     {always(pointOf("x=" + strings.Repeat("0", 1<<20))), "larger than max"},
			"picky":    {always(good), "refuses the experiment's settings: depth must be set"},
			"raises": {func(context.Context, *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
				return nil, status.Error(codes.Unknown, "division by zero")
			}, "division by zero"},
		}
		for name, c := range cases {
			exp := builders.Experiment(usher.Namespace, name, 1, 1)
			patchStatus(t, fake.run(t, exp, c.reply), ready)
			stalled = append(stalled, exp)
		}
		for _, exp := range stalled {
			if testenv.Contains(t, awaitStall(t, exp, "SearchFailed"), exp.Name+"-own", cases[exp.Name].want); exp.Status.Trials > 0 {
				t.Errorf("%s made a trial", exp.Name)
			}
		}
		builtIn := builders.Experiment(usher.Namespace, "built-in", 2, 2)
		create(t, builtIn)
		awaitEnd(t, builtIn, budgetSpent)

		mended := stalled[slices.IndexFunc(stalled, func(exp *v1beta1.Experiment) bool { return exp.Name == "raises" })]
		fake.answers.Store(mended.Name, always(good))
		awaitEnd(t, mended, budgetSpent)
	})

	t.Run("a pod that crashes is named, and one that is evicted is replaced", func(t *testing.T) {
		t.Parallel()
		usher, _ := start(t, testnode.Bowl, algorithms)
		exp := builders.Experiment(usher.Namespace, "crashes", 1, 1)
		pod := fake.run(t, exp, always(pointOf("x=0 y=0")))
		patchStatus(t, pod, `{"phase":"Running","containerStatuses":[{"name":"suggestion","state":{"waiting":{"reason":"CrashLoopBackOff"}},
			"lastState":{"terminated":{"exitCode":137,"reason":"OOMKilled"}}}]}`)
		testenv.Contains(t, awaitStall(t, exp, "ServiceNotReady"), "crashes-own exited with code 137 (OOMKilled)")
		patchStatus(t, pod, `{"phase":"Failed","reason":"Evicted"}`)
		patchStatus(t, servicePod(t, exp), ready)
		awaitEnd(t, exp, budgetSpent)
	})
}

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	api "github.com/kubeflow/katib/pkg/apis/manager/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/suggestion"
	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// loopback is the address of the pods that the test plays.
const loopback = "127.0.0.1"

// countingService suggests x=1, 2 and so on, and never repeats itself.
type countingService struct {
	api.UnimplementedSuggestionServer
	given atomic.Int64
}

func (c *countingService) GetSuggestions(_ context.Context, request *api.GetSuggestionsRequest) (*api.GetSuggestionsReply, error) {
	reply := &api.GetSuggestionsReply{}
	for range request.GetCurrentRequestNumber() {
		point := []*api.ParameterAssignment{{Name: "x", Value: fmt.Sprint(c.given.Add(1))}}
		reply.ParameterAssignments = append(reply.ParameterAssignments, &api.GetSuggestionsReply_ParameterAssignments{Assignments: point})
	}
	return reply, nil
}

func experimentStories(s stage) map[string][]step {
	server := grpc.NewServer()
	api.RegisterSuggestionServer(server, &countingService{})
	go server.Serve(testenv.ListenInTurn(s, fmt.Sprint(loopback, ":", suggestion.Port))) //nolint:errcheck // It ends with Stop.
	s.Cleanup(server.Stop)

	pushed := make(chan struct{})
	var ranked atomic.Int64
	node := testnode.Start(s, s.config, s.namespace, func(ctx context.Context, c *testnode.Container) error {
		var end <-chan struct{}
		switch name, _, _ := strings.Cut(c.Job, "-"); name {
		case "push":
			end = pushed
		case "stopped":
			c.Printf("loss=7")
		case "asha":
			// The second is worse than the first, and would never end by itself.
			if c.Printf("loss=%d", ranked.Add(1)); ranked.Load() == 1 {
				return nil
			}
		default:
			c.Printf("loss=9")
			c.Printf("loss=%s", c.Arg("x"))
			return nil
		}
		select {
		case <-end:
		case <-ctx.Done():
		}
		return nil
	})
	add := func(name string, budget int, more string) step {
		exp := builders.Must(yaml.YAMLToJSON(fmt.Appendf(nil, experimentText, budget, 1, "registry.example/train:1")))
		return s.add(name, string(builders.Must(jsonpatch.MergePatch(exp, builders.Must(yaml.YAMLToJSON([]byte("spec: {"+more+"}")))))))
	}
	// ends checks that each trial had one job.
	ends := func(name, reason string, trials int) step {
		return func() error {
			jobs := slices.DeleteFunc(node.Started(), func(job string) bool { return !strings.HasPrefix("Experiment/"+job, name+"-") })
			if len(jobs) > trials {
				return fmt.Errorf("%d trials had the jobs %v", trials, jobs)
			}
			return s.has(name, `[status.conditions.#(type=="Succeeded").reason,status.trials]`, fmt.Sprintf(`[%q,%d]`, reason, trials))()
		}
	}
	const spent = katib.ExperimentMaxTrialsReachedReason
	const source, warm, asha, stopped = "Experiment/source", "Experiment/warm", "Experiment/asha", "Experiment/stopped"
	const push, served, pbt = "Experiment/push", "Experiment/served", "Experiment/pbt"
	return map[string][]step{
		"curves, an unreadable spell, a resumption and a warm start": {
			add(source, 1, "resumePolicy: LongRunning"), ends(source, spent, 1),
			s.set(source, `status: {startTime: "2026-01-01t00:00:00z"}`), s.set(source, `status: {startTime: "2026-01-01T00:00:00Z"}`),
			s.set(source, "spec: {maxTrialCount: 2}"), ends(source, spent, 2),
			s.with(source, "status.succeededTrialList.0", func(trial string) step {
				return s.has("Trial/"+trial, `[status.history.curves.0.name,status.collection.metrics.0.reports,spec.runSpec.spec.template.spec.restartPolicy]`, `["loss",2,"Never"]`)
			}),
			add(warm, 1, "suspend: true, warmStartFrom: [source]"), s.has(warm, `status.conditions.#(type=="Suspended").status`, "True"), s.has(warm, "status.trials", ""),
			s.set(warm, "spec: {suspend: false}"), ends(warm, spent, 1), s.has(warm, "status.warmStart.trials.#", "2"),
		},
		"asha, with a retained job": {
			add(asha, 2, `trialTemplate: {retain: true}, earlyStopping: {algorithmName: asha, algorithmSettings: [{name: min_resource, value: "1"}, {name: reduction_factor, value: "2"}]}`),
			ends(asha, spent, 2), s.with(asha, "status.earlyStoppedTrialList.0", func(job string) step { return s.has("Job/"+job, "spec.suspend", "true") }),
		},
		"a stop by hand": {
			add(stopped, 5, ""),
			s.with(stopped, "status.runningTrialList.0", func(trial string) step { return s.has("Trial/"+trial, "status.objectiveValue", "7") }),
			s.set(stopped, `metadata: {annotations: {usher.dev/stop: "true"}}`), ends(stopped, katib.StoppedReason, 1),
		},
		// These share a story, as only one pod at a time can have the test's address.
		"pushed reports, and a suggestion service": {
			add(push, 1, "metricsCollectorSpec: {collector: {kind: Push}}"),
			s.with(push, "status.runningTrialList.0", func(trial string) step { return s.report(trial, "0.25") }),
			s.with(push, "status.runningTrialList.0", func(trial string) step { return s.report(trial, "0.75") }),
			func() error { close(pushed); return nil },
			ends(push, spent, 1), s.has(push, "status.currentOptimalTrial.observation.metrics.0.[min,latest]", `["0.25","0.75"]`),
			add(served, 3, "algorithm: {algorithmName: own}"), s.set("Pod/served-own", "status: {podIP: "+loopback+"}"), s.set("Pod/served-own", podReady),
			ends(served, spent, 3), s.gone("Pod/served-own"),
		},
		"population based training": {
			add(pbt, 6, `algorithm: {algorithmName: pbt, algorithmSettings: [{name: suggestion_trial_dir, value: /saved}, {name: n_population, value: "5"}, {name: truncation_threshold, value: "0.2"}]}`),
			s.has("PersistentVolumeClaim/pbt-pbt", "spec.accessModes.0", "ReadWriteMany"), ends(pbt, spent, 6),
		},
	}
}

// report sends a loss to the newest replica's DB manager, from the trial's pod.
func (s stage) report(trial, loss string) step {
	return func() error {
		var pods corev1.PodList
		err := s.anywhere.List(s.Context(), &pods, client.InNamespace(s.namespace), client.MatchingLabels{katib.LabelTrialName: trial}, client.MatchingFields{"status.phase": "Running"})
		if err != nil || len(pods.Items) == 0 {
			return errors.Join(err, errors.New("the trial has no running pod"))
		}
		if err := s.set("Pod/"+pods.Items[0].Name, fmt.Sprintf("status: {podIP: %s, podIPs: [{ip: %[1]s}]}", loopback))(); err != nil {
			return err
		}
		conn := builders.Must(grpc.NewClient(*s.dbManager.Load(), grpc.WithTransportCredentials(insecure.NewCredentials())))
		defer conn.Close()
		row := &api.MetricLog{TimeStamp: time.Now().Format(time.RFC3339Nano), Metric: &api.Metric{Name: "loss", Value: loss}}
		_, err = api.NewDBManagerClient(conn).ReportObservationLog(s.Context(), &api.ReportObservationLogRequest{
			TrialName: trial, ObservationLog: &api.ObservationLog{MetricLogs: []*api.MetricLog{row}},
		})
		return err
	}
}

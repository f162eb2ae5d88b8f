package faults_test

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/testing/testenv"
)

const (
	state     = "status.applicationState.state"
	running   = "status: {phase: Running}"
	succeeded = "status: {phase: Succeeded}"
	failed    = "status: {phase: Failed}"
	podReady  = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
)

// sparkStories have a namespace whose image comes from its defaults, and one with a quota.
func sparkStories(s, limited stage) map[string][]step {
	image := s.registry.PushIndex("spark:stories", "linux/amd64", "linux/arm64")
	for _, in := range []stage{s, limited} {
		testenv.Must(s, in.add("ConfigMap/usher-spark-defaults", fmt.Sprintf(`data: {defaults.yaml: "image: '%s'"}`, image))())
	}
	spec := func(more string) string {
		return "{type: Python, sparkVersion: 4.1.2, mainApplicationFile: 'local:///pi.py', " + more + "}"
	}
	submitted := func(app string, attempt int) step {
		return s.has(app, "[status.applicationState.state,status.executionAttempts]", fmt.Sprintf(`["SUBMITTED",%d]`, attempt))
	}
	const again, late, queued = "SparkApplication/again", "SparkApplication/late", "SparkApplication/queued"
	const server, schedule = "SparkConnect/bi", "ScheduledSparkApplication/often"
	return map[string][]step{
		"a retry, and a rerun after the end": {
			s.add(again, "spec: "+spec("restartPolicy: {type: OnFailure, onFailureRetries: 1, onFailureRetryInterval: 1}")),
			submitted(again, 1), s.has("Pod/again-driver", "spec.containers.0.image", image), s.set("Pod/again-driver", failed),
			submitted(again, 2), s.set("Pod/again-driver", succeeded), s.has(again, state, "COMPLETED"),
			s.set(again, "metadata: {annotations: {usher.dev/rerun: once}}"),
			submitted(again, 1), s.set("Pod/again-driver", succeeded), s.has(again, state, "COMPLETED"),
			s.has(again, "status.attempts.#.reason", `["Error","Completed","Completed"]`),
		},
		"a deadline, and a time to live that is set after the end": {
			s.add(late, "spec: "+spec("activeDeadlineSeconds: 2")),
			s.has(late, `status.conditions.#(type=="Failed").reason`, "DeadlineExceeded"), s.gone("Pod/late-driver"),
			s.set(late, "spec: {timeToLiveSeconds: 0}"), s.gone(late),
		},
		"Kueue's admission and eviction": {
			s.add(queued, "metadata: {labels: {kueue.x-k8s.io/queue-name: team}}\nspec: "+spec("suspend: true")), s.has(queued, state, "SUSPENDED"),
			s.set(queued, "spec: {suspend: false}"), submitted(queued, 1), s.set("Pod/queued-driver", running), s.has(queued, state, "RUNNING"),
			s.set(queued, "spec: {suspend: true}"), s.has(queued, state, "SUSPENDED"), s.gone("Pod/queued-driver"),
			s.set(queued, "spec: {suspend: false}"), submitted(queued, 2), s.set("Pod/queued-driver", succeeded), s.has(queued, state, "COMPLETED"),
			s.has(queued, "status.attempts.#.reason", `["Suspended","Completed"]`),
		},
		"a Connect server and its edit": {
			s.add(server, "spec: {sparkVersion: 4.1.2, server: {}, executor: {}}"), s.set("Pod/bi-server", podReady), s.has(server, "status.state", "Ready"),
			s.set(server, "spec: {server: {cores: 2}}"), s.has("Pod/bi-server", "spec.containers.0.resources.requests.cpu", "2"),
			s.set("Pod/bi-server", podReady), s.has(server, "status.state", "Ready"), s.has("Service/bi-server", "spec.type", "ClusterIP"),
		},
		"a schedule's results": {
			s.add(schedule, "spec: {schedule: '@every 2s', concurrencyPolicy: Forbid, template: "+spec("")+"}"),
			s.with(schedule, "status.lastRunName", func(run string) step { return s.set("Pod/"+run+"-driver", failed) }),
			s.has(schedule, "status.consecutiveFailures", "1"), s.has(schedule, "status.lastResult", "SKIPPED"),
			s.set(schedule, "spec: {suspend: true}"), s.has(schedule, "[status.consecutiveFailures,status.pastFailedRunNames.#]", "[1,1]"),
		},
		"a queue under a quota": queueSteps(limited, "spec: "+spec("executor: {instances: 1}")),
	}
}

// queueSteps pass two applications through a quota that has room for one.
func queueSteps(s stage, fields string) []step {
	const quota, first, second = "ResourceQuota/team", "SparkApplication/z-first", "SparkApplication/a-second"
	// starts plays the quota's controller, which takes back the count of a pod that was admitted and never stored.
	starts := func(app string) step {
		return func() error {
			var pods corev1.PodList
			err := s.anywhere.List(s.Context(), &pods, client.InNamespace(s.namespace), client.MatchingFields{"status.phase": "Pending"})
			return cmp.Or(err, s.set(quota, fmt.Sprintf(`status: {used: {pods: "%d"}}`, len(pods.Items)))(), s.has(app, "status.executionAttempts", "1")())
		}
	}
	return []step{
		s.add(quota, `spec: {hard: {pods: "2"}}`), s.set(quota, `status: {hard: {pods: "2"}, used: {pods: "2"}}`),
		s.add(first, fields), s.has(first, "status.queue.resourceQuotas.0", "team"), s.add(second, fields), s.has(second, "status.queue.behind", "z-first"),
		starts(first), s.gone("Pod/a-second-driver"), s.set("Pod/z-first-driver", succeeded), s.has(first, state, "COMPLETED"),
		starts(second), s.set("Pod/a-second-driver", succeeded), s.has(second, state, "COMPLETED"),
	}
}

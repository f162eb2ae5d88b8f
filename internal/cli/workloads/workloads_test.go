package workloads_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/usher/usher/internal/cli/workloads"
	"github.com/usher/usher/internal/kube/manifest"
)

// describe gives a line for each workload in the documents: its CPU and its sets of pods, or its problem.
func describe(t *testing.T, documents ...string) (lines []string) {
	t.Helper()
	objects, err := manifest.Parse("test", strings.NewReader(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range workloads.InManifests(t.Context(), objects, "", nil).Workloads {
		line := fmt.Sprintf("%s/%s %vm", w.Kind, w.Name, workloads.MilliCPU(w.Pods))
		for _, set := range w.Pods {
			var words []string
			for _, container := range workloads.Containers(set.Pod) {
				words = append(words, container.Image)
			}
			for _, secret := range set.Pod.Spec.ImagePullSecrets {
				words = append(words, "secret:"+secret.Name)
			}
			line += fmt.Sprintf(" %d%v", set.Count, words)
		}
		lines = append(lines, strings.TrimSpace(line+" "+w.Problem))
	}
	return lines
}

// object writes a manifest whose UID is its name. Its owner is "" or KIND/NAME.
func object(apiVersion, kind, name, owner, rest string) string {
	var owners string
	if kind, name, owned := strings.Cut(owner, "/"); owned {
		owners = fmt.Sprintf("{kind: %s, name: %s, uid: %[2]s, controller: true}", kind, name)
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, uid: %[3]s, ownerReferences: [%s]}, %s}", apiVersion, kind, name, owners, rest)
}

const (
	web      = "{name: web, image: web, resources: {requests: {cpu: 250m}}}"
	proxy    = "{name: proxy, image: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m}}}"
	webSpec  = "spec: {containers: [" + web + "]}"
	template = "template: {" + webSpec + "}"
	sparkAPI = "sparkoperator.k8s.io/v1beta2"
	spark    = `{sparkVersion: 4.0.0, image: spark, mainApplicationFile: "local:///a.jar", mainClass: A, driver: {coreRequest: 500m}, executor: {instances: 3, cores: 2, image: worker}}`
)

func pod(name, owner, rest string) string { return object("v1", "Pod", name, owner, rest) }

func experiment(parameter, source string) string {
	return object("kubeflow.org/v1beta1", "Experiment", "e", "", `spec: {parallelTrialCount: 2,
  parameters: [{name: p, feasibleSpace: `+parameter+`}],
  trialTemplate: {primaryContainerName: web, trialParameters: [{name: p, reference: p}], `+source+`}}`)
}

func trialJob(container string) string {
	return "{apiVersion: batch/v1, kind: Job, spec: {template: {spec: {containers: [" + container + "]}}}}"
}

func TestWorkloads(t *testing.T) {
	argsJob := trialJob(`{name: web, image: web, args: ["${trialParameters.p}"], resources: {requests: {cpu: 1}}}`)
	imageJob := trialJob(`{name: web, image: "web:${trialParameters.p}", resources: {requests: {cpu: 1}}}`)
	for name, test := range map[string]struct{ documents, want []string }{
		"counts": {
			[]string{
				object("apps/v1", "Deployment", "default", "", "spec: {"+template+"}"),
				object("apps/v1", "Deployment", "zero", "", "spec: {replicas: 0, "+template+"}"),
				object("apps/v1", "StatefulSet", "s", "Deployment/zero", "spec: {replicas: 3, "+template+"}"),
				object("apps/v1", "DaemonSet", "new", "", "spec: {"+template+"}"),
				object("apps/v1", "DaemonSet", "seen", "", "spec: {"+template+"}, status: {observedGeneration: 1, desiredNumberScheduled: 8}"),
				object("batch/v1", "CronJob", "c", "", "spec: {jobTemplate: {spec: {parallelism: 5, completions: 2, "+template+"}}}"),
				object("v1", "Service", "none", "", "spec: {}"),
			},
			[]string{
				"CronJob/c 500m 2[web]", "DaemonSet/new 250m 1[web]", "DaemonSet/seen 2000m 8[web]",
				"Deployment/default 250m 1[web]", "Deployment/zero 0m 0[web]", "StatefulSet/s 750m 3[web]",
			},
		},
		"the scheduler's sum": {
			[]string{
				pod("init", "", "spec: {containers: ["+web+"], initContainers: [{image: init, resources: {requests: {cpu: 1}}}]}"),
				pod("limit", "", "spec: {containers: [{image: web, resources: {limits: {cpu: 2}}}], overhead: {cpu: 10m}}"),
				pod("sidecar", "", "spec: {containers: ["+web+"], initContainers: ["+proxy+"]}"),
				pod("whole", "", "spec: {containers: ["+web+"], resources: {requests: {cpu: 3}}}"),
			},
			[]string{"Pod/init 1000m 1[web init]", "Pod/limit 2010m 1[web]", "Pod/sidecar 350m 1[web proxy]", "Pod/whole 3000m 1[web]"},
		},
		"what is owned counts once, with what was injected": {
			[]string{
				pod("p", "ReplicaSet/r", "spec: {containers: ["+web+"], initContainers: ["+proxy+"], imagePullSecrets: [{name: mesh}]}"),
				object("apps/v1", "ReplicaSet", "r", "Deployment/d", "spec: {replicas: 2, "+template+"}"),
				object("apps/v1", "Deployment", "d", "", "spec: {replicas: 2, "+template+"}"),
			},
			[]string{"Deployment/d 700m 2[web proxy secret:mesh]"},
		},
		"owners that were not read": {
			[]string{
				pod("a", "Workflow/w", webSpec), pod("b", "Workflow/w", webSpec), pod("static", "Node/n1", webSpec),
				pod("driver", "", webSpec), pod("executor", "Pod/driver", webSpec),
				object("apps/v1", "ReplicaSet", "old", "Rollout/r", "spec: {replicas: 0, "+template+"}"),
			},
			[]string{"Pod/driver 500m 1[web] 1[web]", "Pod/static 250m 1[web]", "Workflow/w 500m 1[web] 1[web]"},
		},
		"a loop of owners": {
			[]string{pod("a", "Pod/b", webSpec), pod("b", "Pod/a", webSpec)},
			[]string{"Pod/a 250m 1[web]", "Pod/b 250m 1[web]"},
		},
		"what is over": {
			documents: []string{
				pod("p", "", webSpec+", status: {phase: Succeeded}"),
				object("batch/v1", "Job", "j", "", "spec: {"+template+`}, status: {conditions: [{type: Complete, status: "True"}]}`),
				object(sparkAPI, "SparkApplication", "s", "", "spec: "+spark+", status: {applicationState: {state: FAILED}}"),
			},
		},
		"the ServiceAccount's pull secrets": {
			[]string{pod("p", "", webSpec), object("v1", "ServiceAccount", "default", "", "imagePullSecrets: [{name: team}]")},
			[]string{"Pod/p 250m 1[web secret:team]"},
		},
		"another kind with templates": {
			[]string{object("kubeflow.org/v1", "PyTorchJob", "t", "", "spec: {specs: {Master: {"+template+"}, Worker: {replicas: 4, "+template+"}}}")},
			[]string{"PyTorchJob/t 1250m 1[web] 4[web]"},
		},
		"Spark": {
			[]string{
				object(sparkAPI, "SparkApplication", "a", "", "spec: "+spark),
				object(sparkAPI, "ScheduledSparkApplication", "s", "", "spec: {template: "+spark+"}"),
				object(sparkAPI, "SparkApplication", "run", "ScheduledSparkApplication/s", "spec: "+spark),
				object(sparkAPI, "SparkApplication", "conf", "", `spec: {mode: client, sparkConf: {spark.kubernetes.container.image: conf, spark.executor.instances: "2"}}`),
			},
			[]string{
				"ScheduledSparkApplication/s 6500m 1[spark] 3[worker]", "SparkApplication/a 6500m 1[spark] 3[worker]", "SparkApplication/conf 3000m 1[conf] 2[conf]",
			},
		},
		"a Connect server": {
			[]string{object("sparkoperator.k8s.io/v1alpha1", "SparkConnect", "bi", "", "spec: {image: spark, server: {cores: 3}}")},
			[]string{"SparkConnect/bi 5000m 1[spark] 2[spark]"},
		},
		"an experiment and its trial": {
			[]string{
				experiment(`{min: "0", max: "1"}`, "trialSpec: "+argsJob),
				object("kubeflow.org/v1beta1", "Trial", "t", "Experiment/e", "spec: {runSpec: "+argsJob+"}"),
				object("batch/v1", "Job", "j", "Trial/t", "spec: {"+template+"}"),
				"{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {katib.kubeflow.org/experiment: e, katib.kubeflow.org/trial: t}}, " + webSpec + "}",
			},
			[]string{"Experiment/e 2000m 2[web]"},
		},
		"a parameter chooses the image": {
			[]string{experiment("{list: [a, b, c]}", "trialSpec: "+imageJob)},
			[]string{"Experiment/e 2000m 2[web:a] 0[web:b] 0[web:c]"},
		},
		"a parameter chooses the CPU": {
			[]string{experiment(`{min: "1", max: "4"}`, "trialSpec: "+trialJob(`{name: web, image: web, resources: {requests: {cpu: "${trialParameters.p}"}}}`))},
			[]string{"Experiment/e 8000m 2[web] 0[web]"},
		},
		"a template in a ConfigMap": {
			[]string{
				experiment("{list: [a]}", "configMap: {configMapName: m, configMapNamespace: team, templatePath: job}"),
				object("v1", "ConfigMap", "m", "", "data: {job: '"+imageJob+"'}"),
			},
			[]string{"Experiment/e 2000m 2[web:a]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, describe(t, test.documents...)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnreadableWorkloadsSayWhy(t *testing.T) {
	deployment := func(spec string) string { return object("apps/v1", "Deployment", "d", "", "spec: {"+spec+"}") }
	for want, document := range map[string]string{
		"replicas":                    deployment("replicas: three, " + template),
		"asks for -1 pods":            deployment("replicas: -1, " + template),
		"no containers":               deployment(""),
		"spec.containers":             pod("p", "", "spec: {containers: web}"),
		"requests +Inf CPUs":          pod("p", "", `spec: {containers: [{resources: {requests: {cpu: "1e999"}}}]}`),
		"create the ConfigMap team/m": experiment("{list: [a]}", "configMap: {configMapName: m, configMapNamespace: team, templatePath: job}"),
		"chooses an image":            experiment(`{min: "1", max: "9"}`, "trialSpec: "+trialJob(`{name: web, image: "web:${trialParameters.p}"}`)),
		"TrainJob, which has no pod":  experiment("{list: [a]}", `trialSpec: {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {x: "${trialParameters.p}"}}`),
	} {
		if got := describe(t, document); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q; want a problem with %q", got, want)
		}
	}
}

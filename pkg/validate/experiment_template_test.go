package validate_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/validate"
)

const (
	allPlaceholders = `["${trialParameters.lr}", "${trialParameters.depth}", "${trialParameters.kernel}"]`
	kernels         = "spec.parameters[2].feasibleSpace.list"
)

func TestExperimentPlaceholders(t *testing.T) {
	const declared, script = inTemplate + "trialParameters", `["fit ${trialParameters.lr} ${trialParameters.depth} ${trialParameters.kernel} | tee log"]`
	container := strings.TrimSuffix(inContainer, ".")
	runExperimentCases(t, map[string]experimentCase{
		"undeclared": {edits: experimentEdits{inContainer + "args": `["${trialParameters.epochs}"]`}, deny: inContainer + "args[0]"},
		"misspelt": {edits: experimentEdits{inContainer + "args": `["${trialParameter.lr}", "$(trialParameters.lr)", "${trialSpec.Name}", trialParameters.json]`},
			warn: container + " " + inContainer + "args[0] " + inContainer + "args[1] " + inContainer + "args[2]"},
		"never used":        {edits: experimentEdits{inContainer + "command[3]": "rbf"}, deny: declared + "[2].name"},
		"dangling":          {edits: experimentEdits{declared + "[0].reference": "rate"}, deny: declared + "[0].reference spec.parameters[0].name"},
		"declared twice":    {edits: experimentEdits{declared + "[3]": `{name: lr, reference: "${trialSpec.Name}"}`}, deny: declared + "[3].name"},
		"in a field's name": {edits: experimentEdits{inPod + "nodeSelector": `{"${trialParameters.kernel}": x}`}, deny: inPod + "nodeSelector"},
		"in the kind":       denies(inJob+"kind", "${trialParameters.kernel}").also(inTemplate + "successCondition " + inTemplate + "failureCondition"),
		"in the version":    denies(inJob+"apiVersion", "batch/${trialParameters.kernel}"),
		"missing label": {edits: experimentEdits{declared + "[3]": `{name: team, reference: "${trialSpec.Labels[team]}"}`, inContainer + "args": `["${trialParameters.team}"]`},
			deny: declared + "[3].reference"},

		"int in an integer":             {edits: experimentEdits{inJob + "spec.backoffLimit": "${trialParameters.depth}"}},
		"int in an integer under Katib": {edits: experimentEdits{inJob + "spec.backoffLimit": "${trialParameters.depth}"}, underKatib: true, deny: inJob + "spec.backoffLimit"},
		"double in an integer":          denies(inJob+"spec.backoffLimit", "${trialParameters.lr}"),
		"words in an integer":           {edits: experimentEdits{inJob + "spec.backoffLimit": "${trialParameters.kernel}"}, deny: kernels + "[0] " + kernels + "[1]"},
		"one end of a range":            {edits: experimentEdits{inContainer + "resources": `{requests: {cpu: "${trialParameters.depth}"}, limits: {cpu: 7}}`}, deny: inContainer + "resources.requests[cpu]"},
		"one value of a list":           {edits: experimentEdits{kernels: "[a, b, c, D, e]", inContainer + "image": "fit-${trialParameters.kernel}"}, deny: inContainer + "image"},

		"any value with no shell":  {edits: experimentEdits{kernels: `["a; b", "$(c)", "\"\n"]`}},
		"words that need a shell":  {edits: experimentEdits{inContainer + "command": script}, warn: container},
		"values for that shell":    {edits: experimentEdits{inContainer + "command": script, kernels: `[a, "b; c", "d e"]`}, warn: container, deny: kernels + "[1] " + kernels + "[2]"},
		"values for Katib's shell": {edits: experimentEdits{inContainer + "command": script, kernels: `[a, "d e"]`}, underKatib: true, warn: kernels + "[1]"},
		"values for a named shell": {edits: experimentEdits{inContainer + "command": "[bash, -c]", inContainer + "args": script, kernels: "[\"`id`\"]"}, deny: kernels + "[0]"},
		"the shell is turned off":  {edits: experimentEdits{inContainer + "command": script, inJob + "metadata.annotations": `{usher.dev/shell: "false"}`, kernels: `["b; c"]`}},
	})
}

func (tc experimentCase) also(denied string) experimentCase {
	tc.deny += " " + denied
	return tc
}

func TestExperimentJob(t *testing.T) {
	const success = inTemplate + "successCondition"
	const preference = inPod + "affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference."
	workflow := experimentEdits{
		inTemplate + "trialSpec":        "{apiVersion: argoproj.io/v1alpha1, kind: Workflow, spec: {arguments: " + allPlaceholders + "}}",
		success:                         `status.[@this].#(phase=="Succeeded")#`,
		inTemplate + "failureCondition": `status.[@this].#(phase=="Failed")#`,
	}
	pytorch := func(container string) experimentEdits {
		return experimentEdits{inTemplate + "trialSpec": `{apiVersion: kubeflow.org/v1, kind: PyTorchJob, spec: {pytorchReplicaSpecs: {Master: {
			replicas: "${trialParameters.depth}", template: {spec: {containers: [{image: fit, args: ` + allPlaceholders + ", " + container + "}]}}}}}}"}
	}
	runExperimentCases(t, map[string]experimentCase{
		"no manifest":    denies(inTemplate+"trialSpec", "null").also(success + " " + inTemplate + "failureCondition"),
		"two manifests":  denies(inTemplate+"configMap", "{configMapName: a, configMapNamespace: b, templatePath: c}"),
		"own name":       denies(inJob+"metadata.name", "fit"),
		"own namespace":  denies(inJob+"metadata.namespace", "other"),
		"old version":    denies(inJob+"apiVersion", "batch/v1beta1"),
		"no group":       denies(inJob+"apiVersion", "v1"),
		"other kind":     {edits: workflow, deny: inJob + "kind"},
		"Katib's kinds":  {edits: workflow, underKatib: true},
		"PyTorchJob":     {edits: pytorch("name: fit")},
		"its container":  {edits: pytorch("name: pytorch"), warn: inTemplate + "primaryContainerName"},
		"a newer field":  {edits: pytorch("name: fit, novelty: 1"), warn: inJob + "spec.pytorchReplicaSpecs.Master.template.spec.containers[0].novelty"},
		"misspelt field": denies(inContainer+"workDir", "/src"),

		"no primary container":    denies(inTemplate+"primaryContainerName", `""`),
		"wrong primary container": denies(inTemplate+"primaryContainerName", "main"),
		"wrong primary labels":    {edits: experimentEdits{inTemplate + "primaryPodLabels": "{role: chief}"}, warn: inTemplate + "primaryPodLabels"},
		"open bracket":            denies(success, `status.conditions.#(type=="Complete"`),
		"JSONPath":                denies(success, `'{.status.conditions[0]}'`),
		"costly condition":        denies(success, "status"+strings.Repeat(".[@this,@this]", 40)),
		"another kind's ending":   {edits: experimentEdits{success: katib.HasCondition("Succeeded")}, warn: success},
		"a condition's number":    {edits: experimentEdits{success: "status.succeeded"}, warn: success},
		"equal conditions":        {edits: experimentEdits{success: katib.HasCondition("Failed")}, deny: inTemplate + "failureCondition", warn: success},

		"no restart policy": denies(inPod+"restartPolicy", "null"),
		"negative retries":  denies(inJob+"spec.backoffLimit", "-1"),
		"selector":          denies(inJob+"spec.selector", "{matchLabels: {a: b}}"),
		"deleted at once":   {edits: experimentEdits{inJob + "spec.ttlSecondsAfterFinished": "0"}, warn: inJob + "spec.ttlSecondsAfterFinished"},
		"bad label":         {edits: experimentEdits{inJob + "spec.template.metadata.labels": "{team: a b}"}, deny: inJob + "spec.template.metadata.labels[team]"},
		"bad affinity": {edits: experimentEdits{inPod + "affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution": `[{weight: 1, preference: {
			matchExpressions: [{key: a.b/c, operator: In, values: [a b, c d]}, {key: a b, operator: Exists}, {key: a, operator: Exists}], matchFields: [{operator: Gt}]}}]`},
			deny: preference + "matchExpressions[0].values " + preference + "matchExpressions[1].key " + preference + "matchFields[0].operator"},
		"no image":          denies(inContainer+"image", "null"),
		"bad image":         denies(inContainer+"image", "registry.example/My Fit"),
		"pull policy":       denies(inContainer+"imagePullPolicy", "always"),
		"same name twice":   {edits: experimentEdits{inPod + "containers[1]": "{name: fit, image: proxy}"}, deny: inPod + "containers[1].name"},
		"number as a value": {edits: experimentEdits{inContainer + "env": "[{name: SEED, value: 1}]"}, deny: inContainer + "env[0].value"},
		"no such volume":    {edits: experimentEdits{inContainer + "volumeMounts": "[{name: data, mountPath: /data}]"}, deny: inContainer + "volumeMounts[0].name"},
		"bad resources": {edits: experimentEdits{inContainer + "resources": "{limits: {memory: 2GB, gpu: 1}, requests: {example.com/fpga: 1}}"},
			deny: inContainer + "resources.limits[memory] " + inContainer + "resources.limits[gpu] " + inContainer + "resources.requests[example.com/fpga]"},
	})
}

func TestExperimentTunesSpark(t *testing.T) {
	with := func(more experimentEdits) experimentEdits {
		edits := experimentEdits{
			inTemplate + "primaryContainerName": "null",
			inTemplate + "trialSpec": `{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {
				type: Python, sparkVersion: 4.1.2, image: spark, mainApplicationFile: "local:///fit.py", arguments: ["${trialParameters.lr}"],
				driver: {serviceAccount: spark}, executor: {instances: "${trialParameters.depth}", memory: "${trialParameters.kernel}"}}}`,
			kernels: "[1g, 2g]",
		}
		maps.Copy(edits, more)
		return edits
	}
	runExperimentCases(t, map[string]experimentCase{
		"valuesAreValid":  {edits: with(nil)},
		"one bad size":    {edits: with(experimentEdits{kernels: "[1g, 2Gi, 4g]"}), deny: inJob + "spec.executor.memory"},
		"misspelt field":  {edits: with(experimentEdits{inJob + "spec.driver.memroy": "1g"}), deny: inJob + "spec.driver.memroy"},
		"never ends":      {edits: with(experimentEdits{inJob + "spec.restartPolicy.type": "Always"}), deny: inJob + "spec.restartPolicy.type"},
		"wrong container": {edits: with(experimentEdits{inTemplate + "primaryContainerName": "driver"}), warn: inTemplate + "primaryContainerName"},
	})
}

func inConfigMap(t *testing.T) *katib.Experiment {
	return experimentEdits{
		inTemplate + "trialSpec":        "null",
		inTemplate + "configMap":        "{configMapName: jobs, configMapNamespace: shared, templatePath: fit.yaml}",
		inTemplate + "successCondition": katib.HasCondition("Complete"),
		inTemplate + "failureCondition": katib.HasCondition("Failed"),
	}.build(t)
}

func TestExperimentQuotesNoConfigMap(t *testing.T) {
	for _, text := range []string{
		"hunter2",
		"password: hunter2",
		"a: [hunter2",
		"a: *hunter2",
		"{apiVersion: hunter2/v1, kind: Hunter2}",
		"{apiVersion: batch/v1, kind: Job, metadata: {name: hunter2, labels: {a: hunter2 !}}}",
		"{apiVersion: batch/v1, kind: Job, spec: {backoffLimit: hunter2, template: {spec: {restartPolicy: hunter2, containers: [{name: hunter2, image: Hunter2}]}}}}",
		"{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, spec: {type: hunter2, driver: {memory: hunter2, volumeMounts: [{name: hunter2, mountPath: /a}]}}}",
	} {
		options := experimentCase{}.options()
		options.ConfigMapTemplate = &text
		errs, warnings := validate.Experiment(inConfigMap(t), nil, options)
		if said := fmt.Sprint(errs, warnings); len(errs) == 0 || strings.Contains(strings.ToLower(said), "hunter2") {
			t.Errorf("%s: want a denial that does not quote it, got %s", text, said)
		}
	}
}

func FuzzExperiment(f *testing.F) {
	seed, err := yaml.YAMLToJSON([]byte(soundExperiment))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed, true)
	f.Add([]byte(`{"spec":{"trialTemplate":{"trialSpec":{"apiVersion":"sparkoperator.k8s.io/v1beta2","kind":"SparkApplication"}}}}`), false)
	f.Fuzz(func(t *testing.T, data []byte, underKatib bool) {
		exp := &katib.Experiment{}
		if json.Unmarshal(data, exp) != nil {
			return
		}
		katib.SetExperimentDefaults(exp)
		before := exp.DeepCopy()
		errs, _ := validate.Experiment(exp, nil, experimentCase{underKatib: underKatib}.options())
		for _, err := range errs {
			if err.Field == "" || err.Field == "<nil>" {
				t.Errorf("%v names no field", err)
			}
		}
		if !equality.Semantic.DeepEqual(before, exp) {
			t.Error("validation changed the experiment")
		}
	})
}

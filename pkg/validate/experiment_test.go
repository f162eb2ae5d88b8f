package validate_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/katib/trialspec"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/validate"
)

const soundExperiment = `
metadata: {name: search, namespace: team}
spec:
  objective: {type: maximize, objectiveMetricName: score}
  algorithm: {algorithmName: random}
  maxTrialCount: 10
  parameters:
    - {name: lr, parameterType: double, feasibleSpace: {min: "1", max: "3"}}
    - {name: depth, parameterType: int, feasibleSpace: {min: "2", max: "8"}}
    - {name: kernel, parameterType: categorical, feasibleSpace: {list: [rbf, linear]}}
  trialTemplate:
    primaryContainerName: fit
    trialParameters: [{name: lr, reference: lr}, {name: depth, reference: depth}, {name: kernel, reference: kernel}]
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: fit
                image: registry.example/fit:2
                command: [fit, "--lr=${trialParameters.lr}", "--depth=${trialParameters.depth}", "${trialParameters.kernel}"]
`

// The paths that most cases edit.
const (
	inTemplate  = "spec.trialTemplate."
	inJob       = inTemplate + "trialSpec."
	inPod       = inJob + "spec.template.spec."
	inContainer = inPod + "containers[0]."
	inCollector = "spec.metricsCollectorSpec."
)

// experimentEdits maps a field's path to its new value, in YAML.
type experimentEdits map[string]string

func (edits experimentEdits) build(t *testing.T) *katib.Experiment {
	t.Helper()
	parse := func(text string) (value any) {
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return value
	}
	tree := parse(soundExperiment)
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		tree = withField(tree, strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }), parse(edits[path]))
	}
	data, err := json.Marshal(tree)
	exp := &katib.Experiment{}
	if err != nil || json.Unmarshal(data, exp) != nil {
		t.Fatalf("not an Experiment: %s", data)
	}
	katib.SetExperimentDefaults(exp)
	return exp
}

func withField(node any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, ok := node.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		if i == len(list) {
			list = append(list, nil)
		}
		list[i] = withField(list[i], path[1:], value)
		return list
	}
	object, ok := node.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	object[path[0]] = withField(object[path[0]], path[1:], value)
	return object
}

// experimentCase lists, separated by spaces, all the fields that are denied and all that are warned of.
type experimentCase struct {
	edits      experimentEdits
	underKatib bool
	dbManager  bool
	deny, warn string
}

func (tc experimentCase) options() validate.ExperimentOptions {
	return validate.ExperimentOptions{Full: !tc.underKatib, TrialKinds: trialspec.DefaultKinds(), DBManager: tc.dbManager, Algorithms: map[string]string{"own": "image"}}
}

func (tc experimentCase) compare(t *testing.T, errs field.ErrorList, warnings []string) {
	t.Helper()
	var denied, warned []string
	for _, err := range errs {
		denied = append(denied, err.Field)
	}
	for _, warning := range warnings {
		about, _, _ := strings.Cut(warning, ": ")
		warned = append(warned, about)
	}
	sorted := func(fields []string) []string { return slices.Sorted(slices.Values(fields)) }
	if diff := cmp.Diff(sorted(strings.Fields(tc.deny)), sorted(denied)); diff != "" {
		t.Errorf("denied fields (-want +got):\n%s%v", diff, errs)
	}
	if diff := cmp.Diff(sorted(strings.Fields(tc.warn)), sorted(warned)); diff != "" {
		t.Errorf("warned fields (-want +got):\n%s%q", diff, warnings)
	}
}

func runExperimentCases(t *testing.T, cases map[string]experimentCase) {
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			errs, warnings := validate.Experiment(tc.edits.build(t), nil, tc.options())
			tc.compare(t, errs, warnings)
		})
	}
}

// denies is a case in which the one edited field is the one denied.
func denies(path, value string) experimentCase {
	return experimentCase{edits: experimentEdits{path: value}, deny: path}
}

func TestExperimentSpec(t *testing.T) {
	const nas = "{graphConfig: {numLayers: 2}}"
	runExperimentCases(t, map[string]experimentCase{
		"valuesAreValid":             {},
		"valuesAreValid under Katib": {underKatib: true},
		"empty": {edits: experimentEdits{"spec": "{}"},
			deny: "spec.objective spec.parameters spec.algorithm.algorithmName spec.trialTemplate"},

		"name of 40":           {edits: experimentEdits{"metadata.name": strings.Repeat("a", 40)}},
		"name of 41":           denies("metadata.name", strings.Repeat("a", 41)),
		"name with a dot":      denies("metadata.name", "v1.2"),
		"name after a digit":   denies("metadata.name", "2nd"),
		"generated name":       {edits: experimentEdits{"metadata": "{generateName: search-}"}},
		"long generated name":  {edits: experimentEdits{"metadata": "{generateName: " + strings.Repeat("a", 36) + "}"}, deny: "metadata.generateName"},
		"no budget":            {edits: experimentEdits{"spec.maxTrialCount": "null"}},
		"budget of 1":          {edits: experimentEdits{"spec.maxTrialCount": "1"}},
		"budget of 0":          denies("spec.maxTrialCount", "0"),
		"budget past the cap":  denies("spec.maxTrialCount", "10001"),
		"Katib has no cap":     {edits: experimentEdits{"spec.maxTrialCount": "10001"}, underKatib: true},
		"nothing in parallel":  denies("spec.parallelTrialCount", "0"),
		"parallel over budget": denies("spec.parallelTrialCount", "11"),
		"failures over budget": denies("spec.maxFailedTrialCount", "11"),
		"negative failures":    denies("spec.maxFailedTrialCount", "-1"),
		"resume policy":        denies("spec.resumePolicy", "Always"),

		"no time":            denies("spec.activeDeadlineSeconds", "0"),
		"no time for trials": denies(inTemplate+"activeDeadlineSeconds", "-1"),
		"warm starts":        {edits: experimentEdits{"spec.warmStartFrom": "[a, other/b, search, a]"}, deny: "spec.warmStartFrom[1] spec.warmStartFrom[2] spec.warmStartFrom[3]"},
		"controls under Katib": {edits: experimentEdits{"spec.suspend": "true", "spec.warmStartFrom": "[a]", "spec.activeDeadlineSeconds": "9"}, underKatib: true,
			warn: "spec.suspend spec.warmStartFrom spec.activeDeadlineSeconds"},
		"a value of several words": {edits: experimentEdits{"spec.parameters[2].feasibleSpace.list": "[rbf, poly 3]"}, warn: "spec.parameters[2].feasibleSpace.list[1]"},
		"hyperband with one round": {
			edits: experimentEdits{"spec.algorithm": `{algorithmName: hyperband, algorithmSettings: [{name: resource_name, value: depth}, {name: r_l, value: "2"}]}`},
			warn:  "spec.algorithm.algorithmSettings"},

		"unknown algorithm":             denies("spec.algorithm.algorithmName", "annealing"),
		"unknown algorithm under Katib": {edits: experimentEdits{"spec.algorithm.algorithmName": "annealing"}, underKatib: true, warn: "spec.algorithm.algorithmName"},
		"enas with no image": {edits: experimentEdits{"spec.parameters": "null", "spec.nasConfig": nas, "spec.algorithm.algorithmName": "enas"},
			deny: "spec.algorithm.algorithmName"},
		"a service with settings of its own": {edits: experimentEdits{"spec.algorithm": "{algorithmName: own, algorithmSettings: [{name: a, value: b}]}"}},
		"a service with a warm start":        {edits: experimentEdits{"spec.algorithm.algorithmName": "own", "spec.warmStartFrom": "[old]"}, deny: "spec.warmStartFrom"},
		"a limit on failures for a later budget": {edits: experimentEdits{"spec.maxTrialCount": "3", "spec.maxFailedTrialCount": "4", "spec.resumePolicy": "FromVolume"},
			warn: "spec.maxFailedTrialCount"},
		"NAS under Katib":    {edits: experimentEdits{"spec.parameters": "null", "spec.nasConfig": nas, "spec.algorithm.algorithmName": "enas"}, underKatib: true},
		"NAS by random":      {edits: experimentEdits{"spec.parameters": "null", "spec.nasConfig": nas}, underKatib: true, deny: "spec.nasConfig"},
		"NAS and parameters": {edits: experimentEdits{"spec.nasConfig": nas}, underKatib: true, deny: "spec.nasConfig"},
		"darts with no NAS":  {edits: experimentEdits{"spec.algorithm.algorithmName": "darts"}, underKatib: true, deny: "spec.nasConfig"},

		"medianstop":                   {edits: experimentEdits{"spec.earlyStopping.algorithmName": "medianstop"}},
		"unknown stopping":             denies("spec.earlyStopping.algorithmName", "median"),
		"unknown stopping under Katib": {edits: experimentEdits{"spec.earlyStopping.algorithmName": "median"}, underKatib: true, warn: "spec.earlyStopping.algorithmName"},
		"asha settings": {
			edits: experimentEdits{"spec.earlyStopping": `{algorithmName: asha, algorithmSettings: [{name: min_resource, value: "1"}, {name: reduction_factor, value: "1"}]}`},
			deny:  "spec.earlyStopping.algorithmSettings[1].value"},
		"stopping settings": {
			edits: experimentEdits{"spec.earlyStopping": `{algorithmName: medianstop, algorithmSettings: [{name: start_step, value: "0"}, {name: patience, value: "2"}]}`},
			deny:  "spec.earlyStopping.algorithmSettings[0].value spec.earlyStopping.algorithmSettings[1].name"},

		"mistakes in every part": {
			edits: experimentEdits{
				"spec.objective.type": "max", "spec.parameters[0].feasibleSpace.min": "low", inPod + "restartPolicy": "Always",
				inContainer + "workingDir": "7", inCollector + "collector.kind": "stdout",
			},
			deny: "spec.objective.type spec.parameters[0].feasibleSpace.min " + inPod + "restartPolicy " + inContainer + "workingDir " + inCollector + "collector.kind"},
	})
}

func TestExperimentMetrics(t *testing.T) {
	const file, filter = inCollector + "source.fileSystemPath", inCollector + "source.filter"
	collector := func(kind, source string) experimentEdits {
		return experimentEdits{inCollector + "collector.kind": kind, inCollector + "source": source}
	}
	cases := map[string]experimentCase{
		"no metric":            denies("spec.objective.objectiveMetricName", `""`),
		"objective listed too": {edits: experimentEdits{"spec.objective.additionalMetricNames": "[loss, score]"}, deny: "spec.objective.additionalMetricNames[1]"},
		"metric listed twice":  {edits: experimentEdits{"spec.objective.additionalMetricNames": "[loss, loss]"}, warn: "spec.objective.additionalMetricNames[1]"},
		"unknown strategy":     {edits: experimentEdits{"spec.objective.metricStrategies": "[{name: score, value: median}]"}, deny: "spec.objective.metricStrategies[0].value"},
		"strategy for nothing": {edits: experimentEdits{"spec.objective.metricStrategies": "[{name: scor, value: max}]"}, warn: "spec.objective.metricStrategies[0].name"},
		"ranked by the worst":  {edits: experimentEdits{"spec.objective.metricStrategies": "[{name: score, value: min}]"}, warn: "spec.objective.metricStrategies[0].value"},
		"unfindable name":      {edits: experimentEdits{"spec.objective.objectiveMetricName": "recall@5"}, warn: "spec.objective.objectiveMetricName"},
		"name with a slash":    {edits: experimentEdits{"spec.objective.objectiveMetricName": "val/score.top1"}},
		"name with its filter": {edits: experimentEdits{"spec.objective.objectiveMetricName": "recall@5", filter: `{metricsFormat: ['(\S+)=(\S+)']}`}},

		"file":             {edits: collector("File", "null")},
		"relative file":    {edits: collector("File", "{fileSystemPath: {path: out/m.log}}"), deny: file + ".path"},
		"file in the root": {edits: collector("File", "{fileSystemPath: {path: /m.log}}"), deny: file + ".path"},
		"kind and format":  {edits: collector("File", "{fileSystemPath: {kind: Directory, format: CSV}}"), deny: file + ".kind " + file + ".format"},
		"filtered JSON":    {edits: collector("File", "{fileSystemPath: {format: JSON}, filter: {metricsFormat: ['(a)=(1)']}}"), deny: filter},
		"file not read":    {edits: collector("StdOut", "{fileSystemPath: {path: /out/m.log}}"), warn: file},
		"bad filters": {edits: collector("StdOut", "{filter: {metricsFormat: ['(a', 'a=(1)', '(a)(?=1)(2)']}}"),
			deny: filter + ".metricsFormat[0] " + filter + ".metricsFormat[1] " + filter + ".metricsFormat[2]"},

		"events in a file": {edits: collector("TensorFlowEvent", "{fileSystemPath: {kind: File, format: TEXT}}"), underKatib: true, deny: file + ".kind " + file + ".format"},
		"bad endpoint": {edits: collector("PrometheusMetric", "{httpGet: {port: web, path: metrics}}"), underKatib: true,
			warn: inCollector + "collector.kind", deny: inCollector + "source.httpGet.port " + inCollector + "source.httpGet.path"},
		"custom with no container": {edits: collector("Custom", "null"), underKatib: true, deny: inCollector + "collector.customCollector"},
	}
	for _, kind := range []string{"TensorFlowEvent", "PrometheusMetric", "Push", "Custom"} {
		edits := experimentEdits{inCollector + "collector": "{customCollector: {name: c, image: c}, kind: " + kind + "}"}
		cases[kind] = experimentCase{edits: edits, deny: inCollector + "collector.kind"}
		cases[kind+" under Katib"] = experimentCase{edits: edits, underKatib: true}
		cases[kind+" with the DB manager"] = experimentCase{edits: edits, dbManager: true}
	}
	cases["TensorFlowEvent"], cases["PrometheusMetric with the DB manager"] = cases["TensorFlowEvent with the DB manager"], cases["PrometheusMetric"]
	cases["custom with no image"] = experimentCase{edits: experimentEdits{inCollector + "collector": "{customCollector: {name: c}, kind: Custom}"},
		dbManager: true, deny: inCollector + "collector.customCollector.image"}
	cases["PrometheusMetric under Katib"] = experimentCase{edits: collector("PrometheusMetric", "null"), underKatib: true, warn: inCollector + "collector.kind"}
	for mount, warn := range map[string]string{"{name: out, mountPath: /out}": inContainer + "volumeMounts", "{name: out, mountPath: /out, subPathExpr: $(KATIB_TRIAL_NAME)}": ""} {
		edits := collector("File", "{fileSystemPath: {path: /out/m.log}}")
		edits[inPod+"volumes"], edits[inContainer+"volumeMounts"] = "[{name: out, persistentVolumeClaim: {claimName: out}}]", "["+mount+"]"
		cases["a file on the claim "+mount] = experimentCase{edits: edits, warn: warn}
	}
	runExperimentCases(t, cases)
}

func TestExperimentUpdate(t *testing.T) {
	ended := func(reason string) string {
		return `{trials: 10, conditions: [{type: Succeeded, status: "True", reason: ` + reason + `}]}`
	}
	for name, tc := range map[string]struct {
		before, change experimentEdits
		deny           string
	}{
		"counts":              {change: experimentEdits{"spec.maxTrialCount": "20", "spec.parallelTrialCount": "5", "spec.maxFailedTrialCount": "2"}},
		"an old, long name":   {before: experimentEdits{"metadata.name": strings.Repeat("a", 50)}, change: experimentEdits{"spec.maxTrialCount": "20"}},
		"space and job":       {change: experimentEdits{"spec.parameters[1].feasibleSpace.max": `"9"`, inContainer + "image": "other"}, deny: "spec.parameters spec.trialTemplate"},
		"budget already used": {before: experimentEdits{"status.trials": "6"}, change: experimentEdits{"spec.maxTrialCount": "6"}, deny: "spec.maxTrialCount"},
		"last trials running": {before: experimentEdits{"status.trials": "10"}, change: experimentEdits{"spec.parallelTrialCount": "1"}},
		"never resumed":       {before: experimentEdits{"status": ended("ExperimentMaxTrialsReached")}, change: experimentEdits{"spec.maxTrialCount": "20"}, deny: "spec"},
		"resumed": {before: experimentEdits{"status": ended("ExperimentMaxTrialsReached"), "spec.resumePolicy": "LongRunning"},
			change: experimentEdits{"spec.maxTrialCount": "20"}},
		"resumed by a new policy": {before: experimentEdits{"status": ended("ExperimentMaxTrialsReached")},
			change: experimentEdits{"spec.maxTrialCount": "20", "spec.resumePolicy": "LongRunning"}},
		"controls":          {change: experimentEdits{"spec.suspend": "true", "spec.activeDeadlineSeconds": "9", "spec.warmStartFrom": "[a]"}},
		"a late warm start": {before: experimentEdits{"status.trials": "1"}, change: experimentEdits{"spec.warmStartFrom": "[a]"}, deny: "spec.warmStartFrom"},
		"goal was reached": {before: experimentEdits{"status": ended("ExperimentGoalReached"), "spec.resumePolicy": "LongRunning"},
			change: experimentEdits{"spec.maxTrialCount": "20"}, deny: "spec"},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(tc.change, tc.before)
			want := experimentCase{deny: tc.deny}
			errs, warnings := validate.Experiment(tc.change.build(t), tc.before.build(t), want.options())
			want.compare(t, errs, warnings)
		})
	}
}

func TestTrialAndSuggestion(t *testing.T) {
	exp := experimentEdits{}.build(t)
	from := exp.Spec.TrialTemplate
	trial := &katib.Trial{ObjectMeta: exp.ObjectMeta, Spec: katib.TrialSpec{
		Objective: exp.Spec.Objective, RunSpec: from.TrialSpec, MetricsCollector: *exp.Spec.MetricsCollectorSpec,
		PrimaryContainerName: from.PrimaryContainerName, SuccessCondition: from.SuccessCondition, FailureCondition: from.FailureCondition,
	}}
	checkTrial := func(trial *katib.Trial, want experimentCase) {
		t.Helper()
		errs, warnings := validate.Trial(trial, want.options())
		want.compare(t, errs, warnings)
	}
	checkTrial(trial, experimentCase{})
	trial.Spec.RunSpec.SetNamespace("other")
	trial.Spec.RunSpec.SetKind("CronJob")
	checkTrial(trial, experimentCase{deny: "spec.runSpec.kind spec.runSpec.metadata.namespace"})
	checkTrial(&katib.Trial{}, experimentCase{
		deny: "spec.objective spec.runSpec spec.primaryContainerName spec.successCondition spec.failureCondition spec.metricsCollector.collector"})

	for deny, spec := range map[string]katib.SuggestionSpec{
		"": {Algorithm: exp.Spec.Algorithm, Requests: 3},
		"spec.algorithm.algorithmName spec.requests": {Requests: -1},
	} {
		want := experimentCase{deny: deny}
		errs, warnings := validate.Suggestion(&katib.Suggestion{Spec: spec}, want.options())
		want.compare(t, errs, warnings)
	}
}

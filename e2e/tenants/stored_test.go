package tenants_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/usher/usher/internal/testing/builders"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/internal/testing/testnode"
)

// The objects are stored before Usher is installed, as they would be in audit mode.
func TestAnObjectThatCannotBeListedStallsAlone(t *testing.T) {
	t.Parallel()
	bad, good := cluster.Namespace(t), cluster.Namespace(t)
	nested := strings.Repeat(`{"a":`, 500) + "1" + strings.Repeat("}", 500)
	broken := map[string]*object{
		"spec.executor.instances": example(t, "spark-pi.yaml", bad, "many", `{"spec": {"executor": {"instances": 3000000000}}}`),
		"sizeLimit": example(t, "spark-nightly.yaml", bad, "large",
			fmt.Sprintf(`{"spec": {"template": {"volumes": [{"name": "v", "emptyDir": {"sizeLimit": %q}}]}}}`, expensive)),
		"levels deep": example(t, "experiment-tpe.yaml", bad, "deep", `{"spec": {"trialTemplate": {"trialSpec": `+nested+`}}}`),
	}
	for _, stored := range broken {
		create(t, stored)
	}
	usher := cluster.UsherIn(t, []string{bad, good}, "--spark=full", "--experiments=full")
	testnode.Start(t, cluster.Config, good, testnode.Bowl)

	for _, namespace := range []string{good, bad} {
		await(t, create(t, example(t, "spark-pi.yaml", namespace, "pi", "{}")), "status.applicationState.state", "SUBMITTED")
	}
	await(t, create(t, builders.Experiment(good, "bowl", 1, 1)), "status.trialsSucceeded", "1")
	for field, stored := range broken {
		awaitWarning(t, stored, field)
		usher.Replica().AwaitMetric(t, 1, "usher_unreadable_objects", "kind="+stored.GetKind())
	}

	fixed := broken["spec.executor.instances"]
	testenv.Must(t, cluster.Client.Patch(t.Context(), fixed, mergePatch(`{"spec": {"executor": {"instances": 3}}}`)))
	await(t, fixed, "status.applicationState.state", "SUBMITTED")
	testenv.Must(t, cluster.Client.Delete(t.Context(), broken["sizeLimit"]))
	usher.Replica().AwaitMetric(t, 1, "usher_unreadable_objects")
}

func TestAnObjectThatBreaksWhileWatchedStallsAlone(t *testing.T) {
	t.Parallel()
	usher := cluster.Usher(t, "--experiments=full")
	testnode.Start(t, cluster.Config, usher.Namespace, testnode.Bowl)
	exp := example(t, "experiment-tpe.yaml", usher.Namespace, "late", `{"spec": {"maxTrialCount": 1, "parallelTrialCount": 1, "maxFailedTrialCount": null}}`)
	await(t, create(t, exp), "status.completionTime", "T")

	// The schema takes a time in lower case, and Go's parser does not.
	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), exp, mergePatch(`{"status": {"startTime": "2026-01-01t00:00:00z"}}`)))
	await(t, create(t, builders.Experiment(usher.Namespace, "next", 1, 1)), "status.trialsSucceeded", "1")
	awaitWarning(t, exp, "status.startTime")
	await(t, exp, "status.startTime", "2026-01-01t00:00:00z")

	testenv.Must(t, cluster.Client.Status().Patch(t.Context(), exp, mergePatch(`{"status": {"startTime": null}}`)))
	usher.Replica().AwaitMetric(t, 0, "usher_unreadable_objects")
}

func TestAnObjectOlderThanARuleRunsIfItCanBeSubmitted(t *testing.T) {
	t.Parallel()
	namespace := cluster.Namespace(t)
	const deniedToday = `"sparkConf": {"spark.master": "yarn"}`
	app := create(t, example(t, "spark-pi.yaml", namespace, "old", `{"spec": {`+deniedToday+`}}`))
	schedule := create(t, example(t, "spark-nightly.yaml", namespace, "old", `{"spec": {"schedule": "@every 1s", "template": {`+deniedToday+`}}}`))
	client := create(t, example(t, "spark-pi.yaml", namespace, "client", `{"spec": {"mode": "client"}}`))
	noImage := create(t, example(t, "spark-nightly.yaml", namespace, "no-image", `{"spec": {"template": {"image": null}}}`))
	cluster.UsherIn(t, []string{namespace}, "--spark=full")

	testenv.Contains(t, cluster.Client.Create(t.Context(), example(t, "spark-pi.yaml", namespace, "new", `{"spec": {`+deniedToday+`}}`)), "spark.master")
	testenv.Contains(t, await(t, app, "status.applicationState.state", "").Get("status.applicationState"), "SUBMITTED")
	awaitWarning(t, app, "spark.master")
	run := example(t, "spark-pi.yaml", namespace, await(t, schedule, "status.lastRunName", "old-").Get("status.lastRunName").Str, "{}")
	await(t, run, "status.applicationState.state", "SUBMITTED")

	await(t, client, "status.applicationState.errorMessage", "spec.mode")
	await(t, noImage, "status.reason", "image")
}

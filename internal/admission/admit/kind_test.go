package admit_test

import (
	"encoding/json"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/testing/builders"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// kinds has a valid object of each of Usher's kinds, by resource, and merge patches that change its spec.
var kinds = map[string]struct {
	object                 any
	validEdit, invalidEdit string
	// denial is the answer to invalidEdit. aDefault is the path of a default that the object lacks.
	denial   want
	aDefault string
}{
	"sparkapplications": {
		object:    builders.SparkApplication(namespace, "pi"),
		validEdit: `{"spec": {"arguments": ["1"]}}`, invalidEdit: `{"spec": {"driver": {"memory": "lots"}}}`,
		denial: denied(field.ErrorTypeInvalid, "spec.driver.memory"), aDefault: "/spec/mode",
	},
	"scheduledsparkapplications": {
		object: &spark.ScheduledSparkApplication{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "nightly"},
			Spec:       spark.ScheduledSparkApplicationSpec{Schedule: "0 3 * * *", Template: builders.SparkApplication(namespace, "pi").Spec},
		},
		validEdit: `{"spec": {"schedule": "0 4 * * *"}}`, invalidEdit: `{"spec": {"schedule": "sometimes"}}`,
		denial: denied(field.ErrorTypeInvalid, "spec.schedule"), aDefault: "/spec/",
	},
	"sparkconnects": {
		object: json.RawMessage(asJSON(`metadata: {namespace: team, name: bi}, spec: {sparkVersion: 4.1.2, image: spark, dynamicAllocation: {enabled: true},
			server: {template: {spec: {serviceAccountName: spark}}}}`)),
		validEdit: `{"spec": {"server": {"cores": 2}}}`, invalidEdit: `{"spec": {"server": {"memory": "lots"}}}`,
		denial: denied(field.ErrorTypeInvalid, "spec.server.memory"), aDefault: "/spec/dynamicAllocation/shuffleTrackingEnabled",
	},
	"experiments": {
		object:    builders.Experiment(namespace, "tune", 4, 2),
		validEdit: `{"spec": {"maxTrialCount": 8}}`, invalidEdit: `{"spec": {"parallelTrialCount": -1}}`,
		denial: denied(field.ErrorTypeInvalid, "spec.parallelTrialCount"), aDefault: "/spec/resumePolicy",
	},
	"trials": {
		object:    builders.Trial(builders.Experiment(namespace, "tune", 4, 2), 0),
		validEdit: `{"spec": {"retainRun": true}}`, invalidEdit: `{"spec": {"runSpec": null}}`,
		denial: denied(field.ErrorTypeRequired, "spec.runSpec"),
	},
	"suggestions": {
		object:    &katib.Suggestion{Spec: katib.SuggestionSpec{Algorithm: &katib.AlgorithmSpec{AlgorithmName: "random"}}},
		validEdit: `{"spec": {"requests": 2}}`, invalidEdit: `{"spec": {"requests": -1}}`,
		denial: denied(field.ErrorTypeInvalid, "spec.requests"),
	},
}

const addLabel = `{"metadata": {"labels": {"a": "b"}}}`

func TestCreateUpdateAndAuditOfEveryKind(t *testing.T) {
	for _, route := range routes.All {
		if route.Kind.Group != spark.GroupVersion.Group && route.Kind.Group != katib.GroupVersion.Group {
			continue
		}
		kind, ok := kinds[route.Resource().Resource]
		if !ok {
			t.Fatalf("add a %s to kinds", route.Kind.Kind)
		}
		valid, invalid := edit(kind.object), edit(kind.object, kind.invalidEdit)
		ifValid, ifInvalid := want{}, kind.denial
		ifAudited := want{warning: "audit: would deny: " + kind.denial.errs[0].Field}
		if route.Mutates() {
			ifValid, ifInvalid, ifAudited = want{patch: kind.aDefault}, want{patch: kind.aDefault}, want{warning: "audit: would add " + kind.aDefault}
		}
		for name, test := range map[string]struct {
			mode        modes.Workload
			object, old any
			want        want
		}{
			"create":                          {modes.Full, valid, nil, ifValid},
			"create invalid":                  {modes.Full, invalid, nil, ifInvalid},
			"create with a wrong type":        {modes.Full, edit(valid, `{"spec": 1}`), nil, denied(field.ErrorTypeTypeInvalid, "spec")},
			"update without a spec change":    {modes.Full, edit(invalid, addLabel), invalid, want{}},
			"update to a valid spec":          {modes.Full, edit(valid, kind.validEdit), valid, ifValid},
			"update to an invalid spec":       {modes.Full, invalid, valid, ifInvalid},
			"update of an undecodable object": {modes.Full, valid, edit(valid, `{"spec": 1}`), ifValid},
			"admission mode, create":          {modes.Admission, valid, nil, ifValid},
			"admission mode, create invalid":  {modes.Admission, invalid, nil, ifInvalid},
			"audit mode, create invalid":      {modes.Audit, invalid, nil, ifAudited},
			"audit mode, no spec change":      {modes.Audit, edit(invalid, addLabel), invalid, want{}},
		} {
			t.Run(route.Path[1:]+"/"+name, func(t *testing.T) {
				r := request{path: route.Path, object: test.object, old: test.old, user: ownAccount}
				test.want.check(t, r.send(t, new(cluster).webhooks(test.mode)...))
			})
		}
	}
}

func TestEveryRouteThatTheAPIServerCallsIsServed(t *testing.T) {
	for _, mode := range []modes.Workload{modes.Full, modes.Admission, modes.Audit, modes.Off} {
		webhooks := new(cluster).webhooks(mode)
		for _, route := range routes.All {
			served := slices.ContainsFunc(webhooks, func(w review.Webhook) bool { return w.Route == route.Path && w.Decide != nil })
			if route.Component != "placement" && route.IsCalledIn(string(mode)) && !served || mode == modes.Off && served {
				t.Errorf("in mode %s, %s is served: %t", mode, route.Path, served)
			}
		}
	}
}

func TestRulesOfTheInstallation(t *testing.T) {
	const apps, schedules, exps = "/validate/sparkapplications", "/validate/scheduledsparkapplications", "/validate/experiments"
	const suspend = `{"spec": {"suspend": true}}`
	app, schedule := kinds["sparkapplications"], kinds["scheduledsparkapplications"]
	invalidApp, invalidSchedule := edit(app.object, app.invalidEdit), edit(schedule.object, schedule.invalidEdit)
	scheduledRun := edit(invalidApp, `{"metadata": {"ownerReferences": [{"kind": "ScheduledSparkApplication", "controller": true}]}}`)
	exp, trial, suggestion := kinds["experiments"].object, kinds["trials"].object, kinds["suggestions"].object
	inOwnNamespace, notUsher := denied(field.ErrorTypeInvalid, "metadata.namespace"), denied(field.ErrorTypeForbidden, "spec")

	for name, test := range map[string]struct {
		mode    modes.Workload
		request request
		want    want
	}{
		"an application in Usher's namespace":  {modes.Full, request{path: apps, object: app.object, namespace: ownNamespace}, inOwnNamespace},
		"a schedule in Usher's namespace":      {modes.Full, request{path: schedules, object: schedule.object, namespace: ownNamespace}, inOwnNamespace},
		"an experiment in Usher's namespace":   {modes.Full, request{path: exps, object: exp, namespace: ownNamespace}, inOwnNamespace},
		"an application there, admission mode": {modes.Admission, request{path: apps, object: app.object, namespace: ownNamespace}, want{}},
		"an experiment there, admission mode":  {modes.Admission, request{path: exps, object: exp, namespace: ownNamespace}, want{}},

		"suspending an invalid application": {modes.Full, request{path: apps, object: edit(invalidApp, suspend), old: invalidApp}, want{}},
		"suspending an invalid schedule":    {modes.Full, request{path: schedules, object: edit(invalidSchedule, suspend), old: invalidSchedule}, want{}},
		"suspending adds no defaults":       {modes.Full, request{path: "/mutate/sparkapplications", object: edit(app.object, suspend), old: app.object}, want{}},
		"an invalid deadline": {
			modes.Full, request{path: apps, object: edit(invalidApp, `{"spec": {"activeDeadlineSeconds": 0}}`), old: invalidApp},
			denied(field.ErrorTypeInvalid, "spec.activeDeadlineSeconds"),
		},
		"a scheduled run from Usher":  {modes.Full, request{path: apps, object: scheduledRun, user: ownAccount}, want{}},
		"a scheduled run from a user": {modes.Full, request{path: apps, object: scheduledRun}, app.denial},

		"a user creates a Trial":        {modes.Full, request{path: "/validate/trials", object: trial}, notUsher},
		"a user edits a Trial":          {modes.Full, request{path: "/validate/trials", object: edit(trial, kinds["trials"].validEdit), old: trial}, notUsher},
		"a user labels a Trial":         {modes.Full, request{path: "/validate/trials", object: edit(trial, addLabel), old: trial}, want{}},
		"a typed client re-encodes it":  {modes.Full, request{path: "/validate/trials", object: trial, old: edit(trial, `{"spec": {"retainRun": false}}`)}, want{}},
		"a user creates a Suggestion":   {modes.Full, request{path: "/validate/suggestions", object: suggestion}, notUsher},
		"the upstream operator's Trial": {modes.Admission, request{path: "/validate/trials", object: trial}, want{}},
		"an edit of the algorithm":      {modes.Full, request{path: exps, object: edit(exp, `{"spec": {"algorithm": {"algorithmName": "tpe"}}}`), old: exp}, denied(field.ErrorTypeForbidden, "spec.algorithm")},
	} {
		t.Run(name, func(t *testing.T) { test.want.check(t, test.request.send(t, new(cluster).webhooks(test.mode)...)) })
	}
}

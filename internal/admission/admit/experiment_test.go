package admit_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/testing/builders"
)

var errDown = errors.New("the API server is down")

func TestTheSubmittersRights(t *testing.T) {
	const mutate, validate = "/mutate/experiments", "/validate/experiments"
	inline := builders.Experiment(namespace, "tune", 4, 2)
	text := string(edit(inline.Spec.TrialTemplate.TrialSpec))
	templates := []client.Object{&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shared", Name: "templates", UID: "1"}, Data: map[string]string{"job": text},
	}}
	unpinned := edit(inline, `{"spec": {"trialTemplate": {"trialSpec": null,
		"successCondition": "status.conditions.#(type==\"Complete\")#", "failureCondition": "status.conditions.#(type==\"Failed\")#",
		"configMap": {"configMapNamespace": "shared", "configMapName": "templates", "templatePath": "job"}}}}`)
	pinTo := func(text string) any {
		return edit(unpinned, fmt.Sprintf(`{"spec": {"trialTemplate": {"configMap": {"digest": %q}}}}`, trialspec.Digest(text)))
	}
	pinned, moreTrials := pinTo(text), kinds["experiments"].validEdit

	createJobs := authorizationv1.ResourceAttributes{Verb: "create", Namespace: namespace, Group: "batch", Version: "v1", Resource: "jobs"}
	getTemplates := authorizationv1.ResourceAttributes{Verb: "get", Namespace: "shared", Version: "v1", Resource: "configmaps", Name: "templates"}
	type checks = []authorizationv1.ResourceAttributes
	badConfigMap := denied(field.ErrorTypeForbidden, "spec.trialTemplate.configMap")

	for name, test := range map[string]struct {
		mode    modes.Workload
		cluster cluster
		request request
		want    want
		checks  checks
	}{
		"may create jobs": {modes.Full, cluster{}, request{path: validate, object: inline}, want{}, checks{createJobs}},
		"may not create jobs": {
			modes.Full, cluster{forbidden: "jobs"}, request{path: validate, object: inline},
			denied(field.ErrorTypeForbidden, "spec.trialTemplate.trialSpec.kind"), checks{createJobs},
		},
		"may not create jobs, and raises the count": {
			modes.Full, cluster{forbidden: "jobs"}, request{path: validate, object: edit(inline, moreTrials), old: inline},
			denied(field.ErrorTypeForbidden, "spec.trialTemplate.trialSpec.kind"), checks{createJobs},
		},
		"may not create jobs, and adds a label": {
			modes.Full, cluster{forbidden: "jobs"}, request{path: validate, object: edit(inline, addLabel), old: inline}, want{}, nil,
		},
		"may not create jobs, audit mode": {
			modes.Audit, cluster{forbidden: "jobs"}, request{path: validate, object: inline}, want{warning: "denies this in full mode"}, checks{createJobs},
		},
		"the check fails": {modes.Full, cluster{err: errDown}, request{path: validate, object: inline}, want{failed: true}, checks{createJobs}},
		"the check fails, audit mode": {
			modes.Audit, cluster{err: errDown}, request{path: validate, object: inline}, want{warning: "could not decide"}, checks{createJobs},
		},

		"a template gets its digest": {
			modes.Full, cluster{objects: templates}, request{path: mutate, object: unpinned}, want{patch: "/configMap/digest"}, checks{getTemplates},
		},
		"a replaced object keeps its digest": {
			modes.Full, cluster{}, request{path: mutate, object: unpinned, old: pinTo("old")}, want{patch: trialspec.Digest("old")}, nil,
		},
		"may read the template": {modes.Full, cluster{objects: templates}, request{path: validate, object: pinned}, want{}, checks{getTemplates, createJobs}},
		"may not read the template": {
			modes.Full, cluster{objects: templates, forbidden: "configmaps"}, request{path: validate, object: pinned}, badConfigMap, checks{getTemplates},
		},
		"may read the template, but not create its jobs": {
			modes.Full, cluster{objects: templates, forbidden: "jobs"}, request{path: validate, object: pinned},
			denied(field.ErrorTypeForbidden, "spec.trialTemplate.configMap[job].kind"), checks{getTemplates, createJobs},
		},
		"the digest is of another text": {
			modes.Full, cluster{objects: templates}, request{path: validate, object: pinTo("other")}, badConfigMap, checks{getTemplates},
		},
		"the template is missing": {modes.Full, cluster{}, request{path: validate, object: pinned}, badConfigMap, checks{getTemplates}},
		"the template was deleted, and the count is raised": {
			modes.Full, cluster{}, request{path: validate, object: edit(pinned, moreTrials), old: pinned},
			want{warning: "spec.trialTemplate.configMap"}, checks{getTemplates},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.check(t, test.request.send(t, test.cluster.webhooks(test.mode)...))
			var wanted []authorizationv1.SubjectAccessReviewSpec
			for _, check := range test.checks {
				wanted = append(wanted, authorizationv1.SubjectAccessReviewSpec{
					ResourceAttributes: &check, User: "alice", UID: "7", Groups: []string{"ml"}, Extra: map[string]authorizationv1.ExtraValue{"scopes": {"a"}},
				})
			}
			if diff := cmp.Diff(wanted, test.cluster.accessReviews); diff != "" {
				t.Errorf("SubjectAccessReviews (-want +got):\n%s", diff)
			}
			if test.cluster.forbidden == "configmaps" && test.cluster.gets > 0 {
				t.Error("Usher read a ConfigMap that the submitter may not read")
			}
		})
	}
}

func TestRightsAreNotCheckedWhenThatIsTurnedOff(t *testing.T) {
	c := &cluster{forbidden: "jobs"}
	admission := experiments(modes.Full, c.client())
	admission.AuthorizeSubmitter = false
	want{}.check(t, request{path: "/validate/experiments", object: kinds["experiments"].object}.send(t, admission.Webhooks()...))
	if len(c.accessReviews) > 0 {
		t.Errorf("got the SubjectAccessReviews %v", c.accessReviews)
	}
}

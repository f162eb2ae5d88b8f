package doctor

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/modes"
)

func (e *exam) checkWebhooks(context.Context) []Finding {
	var problems []Finding
	for _, kind := range []string{mutating, validating} {
		if !slices.ContainsFunc(e.ours, func(w webhook) bool { return w.kind == kind }) {
			problems = append(problems, failed("the %s %s is missing or empty", kind, objectName).mend(reapply))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	for _, r := range routes.All {
		if r.IsCalledIn(e.Jobs[r.Component].mode.String()) {
			problems = append(problems, e.judgeRoute(r)...)
		}
	}
	return orElse(problems, passed("%d are registered, as the modes require", len(e.ours)))
}

func (e *exam) judgeRoute(r routes.Route) (problems []Finding) {
	job := e.Jobs[r.Component]
	hooks := slices.DeleteFunc(slices.Clone(e.ours), func(w webhook) bool { return w.route() != r.Path })
	if len(hooks) == 0 {
		return []Finding{failed("no webhook calls %s, which %s needs in the mode %s", r.Path, r.Component, job.mode).mend(reapply)}
	}
	// A route can have a second webhook, for pods that are seldom ours, which fails open.
	switch closed, wantOpen := slices.ContainsFunc(hooks, webhook.failsClosed), r.Component == placement || job.is(modes.Audit); {
	case closed && wantOpen:
		problems = append(problems, failed("the webhook of %s has failurePolicy Fail, so requests are refused while Usher is down", r.Path).mend(reapply))
	case !closed && !wantOpen:
		problems = append(problems, failed("the webhook of %s has failurePolicy Ignore, so objects pass unchecked while Usher is down", r.Path).mend(reapply))
	}
	covered := func(name string) bool {
		return slices.ContainsFunc(hooks, func(w webhook) bool { return w.covers(e.namespace(name)) })
	}
	if r.Component == placement {
		if vital := slices.DeleteFunc([]string{metav1.NamespaceSystem, e.Namespace}, func(name string) bool { return !covered(name) }); len(vital) > 0 {
			problems = append(problems, failed("the webhook of %s does not skip %s, whose pods must not wait for Usher", r.Path, some(vital)).mend(reapply))
		}
	} else if missed := slices.DeleteFunc(slices.Clone(job.namespaces), covered); len(missed) > 0 {
		problems = append(problems, failed("the webhook of %s skips %s, where %s is on", r.Path, some(missed), r.Component).mend(reapply))
	}
	return problems
}

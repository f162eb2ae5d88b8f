package doctor

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/modes"
)

func (c *checker) checkWebhooks(context.Context) []Finding {
	var problems []Finding
	for _, kind := range []string{mutating, validating} {
		if !slices.ContainsFunc(c.ours, func(w webhook) bool { return w.kind == kind }) {
			problems = append(problems, failed("the %s %s is missing or empty", kind, objectName).fix(reapply))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	for _, r := range routes.All {
		if r.IsCalledIn(c.Components[r.Component].mode.String()) {
			problems = append(problems, c.evaluateRoute(r)...)
		}
	}
	return orElse(problems, passed("%d are registered, as the modes require", len(c.ours)))
}

func (c *checker) evaluateRoute(r routes.Route) (problems []Finding) {
	component := c.Components[r.Component]
	// The webhook for a Connect server's executors shares its route with that for all others, and must not stand in for it.
	hooks := slices.DeleteFunc(slices.Clone(c.ours), func(w webhook) bool { return w.route() != r.Path || w.name == "spark-connect-pods.usher.dev" })
	if len(hooks) == 0 {
		return []Finding{failed("no webhook calls %s, which %s needs in the mode %s", r.Path, r.Component, component.mode).fix(reapply)}
	}
	// A route can have a second webhook, for pods that usually are not Usher's, which fails open.
	switch closed, wantOpen := slices.ContainsFunc(hooks, webhook.failsClosed), r.Component == placement || component.is(modes.Audit); {
	case closed && wantOpen:
		problems = append(problems, failed("the webhook of %s has failurePolicy Fail, so requests are rejected while Usher is down", r.Path).fix(reapply))
	case !closed && !wantOpen:
		problems = append(problems, failed("the webhook of %s has failurePolicy Ignore, so objects pass unchecked while Usher is down", r.Path).fix(reapply))
	}
	covered := func(name string) bool {
		return slices.ContainsFunc(hooks, func(w webhook) bool { return w.covers(c.namespace(name)) })
	}
	if r.Component == placement {
		if vital := slices.DeleteFunc([]string{metav1.NamespaceSystem, c.Namespace}, func(name string) bool { return !covered(name) }); len(vital) > 0 {
			problems = append(problems, failed("the webhook of %s does not skip %s, whose pods must not wait for Usher", r.Path, summarize(vital)).fix(reapply))
		}
	} else if missed := slices.DeleteFunc(slices.Clone(component.namespaces), covered); len(missed) > 0 {
		problems = append(problems, failed("the webhook of %s skips %s, where %s is on", r.Path, summarize(missed), r.Component).fix(reapply))
	}
	return problems
}

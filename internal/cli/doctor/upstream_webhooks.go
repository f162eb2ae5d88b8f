package doctor

import (
	"context"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/modes"
)

// upstreamWebhooks reports other webhooks that review what Usher handles, once for each configuration and component.
func (c *checker) upstreamWebhooks(ctx context.Context) (problems []Finding) {
	reported := map[[3]string]bool{}
	for _, w := range c.others {
		for _, p := range operators {
			key := [3]string{w.kind, w.configuration, p.component}
			if reported[key] || c.Components[p.component].is(modes.Off) || !p.owns(w) && !w.reviewsKindOf(p.component) {
				continue
			}
			if shared := c.shared(p.component, w.covers); len(shared) > 0 {
				findings := c.evaluateUpstreamWebhook(ctx, p, w, summarize(shared))
				problems, reported[key] = append(problems, findings...), len(findings) > 0
			}
		}
	}
	return problems
}

func (c *checker) evaluateUpstreamWebhook(ctx context.Context, p operator, w webhook, shared string) []Finding {
	which := fmt.Sprintf("%s in the %s %s", w.name, w.kind, w.configuration)
	remove := fmt.Sprintf("`kubectl delete %s %s`", w.kind, w.configuration)
	gone, err := c.unanswered(ctx, w.target.Service)
	switch {
	case err != nil:
		return []Finding{unknown("read the Service of "+which, err)}
	case gone != "" && w.failsClosed():
		return []Finding{failed("%s is left over and rejects requests in %s: %s", which, shared, gone).fix("start its server, or remove it: %s", remove)}
	case gone != "":
		return []Finding{warning("%s is left over and may delay requests in %s: %s", which, shared, gone).fix("start its server, or remove it: %s", remove)}
	case !c.Components[p.component].acts():
		return nil
	case p.owns(w):
		return []Finding{failed("%s (%s) and Usher would both admit the same objects in %s", p.name, which, shared).
			fix("remove it with %s, or give them different namespaces with its namespaceSelector and %s.namespaces", remove, p.component)}
	}
	// This is only a warning, because a queue or a policy engine has good reasons to review these kinds.
	return []Finding{warning("%s also reviews the kinds of %s in %s", which, p.component, shared).fix("if it belongs to %s, remove it: %s", p.name, remove)}
}

func (p operator) owns(w webhook) bool {
	if p.component == placement && (w.kind != mutating || !w.reviews("", "pods")) {
		return false
	}
	return slices.ContainsFunc([]string{w.name, w.configuration, w.url().Hostname()}, p.webhook.MatchString)
}

func (w webhook) reviewsKindOf(component string) bool {
	return slices.ContainsFunc(customKinds, func(k customKind) bool {
		return k.component == component && w.reviews(k.resource.Group, k.resource.Resource)
	})
}

// reviews reports whether a rule names the group and includes the resource. A webhook for all groups is not an operator's.
func (w webhook) reviews(group, resource string) bool {
	return slices.ContainsFunc(w.rules, func(r registration.RuleWithOperations) bool {
		return slices.Contains(r.APIGroups, group) && (slices.Contains(r.Resources, resource) || slices.Contains(r.Resources, "*"))
	})
}

// unanswered says why nothing answers behind a Service, or returns "". A webhook with a URL is assumed to answer.
func (c *checker) unanswered(ctx context.Context, ref *registration.ServiceReference) (string, error) {
	if ref == nil {
		return "", nil
	}
	var service corev1.Service
	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	if err := c.client.Get(ctx, key, &service); apierrors.IsNotFound(err) {
		return fmt.Sprintf("its Service %s does not exist", key), nil
	} else if err != nil || service.Spec.Type == corev1.ServiceTypeExternalName {
		return "", err
	}
	var list discoveryv1.EndpointSliceList
	if err := c.client.List(ctx, &list, client.InNamespace(ref.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: ref.Name}); err != nil {
		return "", err
	}
	for _, slice := range list.Items {
		if slices.ContainsFunc(slice.Endpoints, func(p discoveryv1.Endpoint) bool { return ptr.Deref(p.Conditions.Ready, true) }) {
			return "", nil
		}
	}
	return fmt.Sprintf("its Service %s has no ready endpoint", key), nil
}

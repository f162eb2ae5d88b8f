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

// peerWebhooks reports, once for each configuration and job, the webhooks of others that touch what Usher handles.
func (e *exam) peerWebhooks(ctx context.Context) (problems []Finding) {
	reported := map[[3]string]bool{}
	for _, w := range e.others {
		for _, p := range peers {
			key := [3]string{w.kind, w.configuration, p.job}
			if reported[key] || e.Jobs[p.job].is(modes.Off) || !p.owns(w) && !w.reviewsKindOf(p.job) {
				continue
			}
			if shared := e.shared(p.job, w.covers); len(shared) > 0 {
				findings := e.judgePeerWebhook(ctx, p, w, some(shared))
				problems, reported[key] = append(problems, findings...), len(findings) > 0
			}
		}
	}
	return problems
}

func (e *exam) judgePeerWebhook(ctx context.Context, p peer, w webhook, shared string) []Finding {
	which := fmt.Sprintf("%s in the %s %s", w.name, w.kind, w.configuration)
	remove := fmt.Sprintf("`kubectl delete %s %s`", w.kind, w.configuration)
	gone, err := e.unanswered(ctx, w.target.Service)
	switch {
	case err != nil:
		return []Finding{unknown("read the Service of "+which, err)}
	case gone != "" && w.failsClosed():
		return []Finding{failed("%s is left over and refuses requests in %s: %s", which, shared, gone).mend("start its server, or remove it: %s", remove)}
	case gone != "":
		return []Finding{warning("%s is left over and may delay requests in %s: %s", which, shared, gone).mend("start its server, or remove it: %s", remove)}
	case !e.Jobs[p.job].acts():
		return nil
	case p.owns(w):
		return []Finding{failed("%s (%s) and Usher would both admit the same objects in %s", p.name, which, shared).
			mend("remove it with %s, or keep the two apart with its namespaceSelector and %s.namespaces", remove, p.job)}
	}
	// A queue or a policy engine has good reason to.
	return []Finding{warning("%s also reviews the kinds of %s in %s", which, p.job, shared).mend("if it belongs to %s, remove it: %s", p.name, remove)}
}

func (p peer) owns(w webhook) bool {
	if p.job == placement && (w.kind != mutating || !w.reviews("", "pods")) {
		return false
	}
	return slices.ContainsFunc([]string{w.name, w.configuration, w.url().Hostname()}, p.webhook.MatchString)
}

func (w webhook) reviewsKindOf(job string) bool {
	return slices.ContainsFunc(customKinds, func(k customKind) bool { return k.job == job && w.reviews(k.resource.Group, k.resource.Resource) })
}

// reviews reports whether a rule names the group, and takes in the resource. A webhook for every group is no peer's.
func (w webhook) reviews(group, resource string) bool {
	return slices.ContainsFunc(w.rules, func(r registration.RuleWithOperations) bool {
		return slices.Contains(r.APIGroups, group) && (slices.Contains(r.Resources, resource) || slices.Contains(r.Resources, "*"))
	})
}

// unanswered says why nothing answers behind a Service, or returns "". A webhook with a URL is taken to be answered.
func (e *exam) unanswered(ctx context.Context, ref *registration.ServiceReference) (string, error) {
	if ref == nil {
		return "", nil
	}
	var service corev1.Service
	key := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	if err := e.client.Get(ctx, key, &service); apierrors.IsNotFound(err) {
		return fmt.Sprintf("its Service %s does not exist", key), nil
	} else if err != nil || service.Spec.Type == corev1.ServiceTypeExternalName {
		return "", err
	}
	var list discoveryv1.EndpointSliceList
	if err := e.client.List(ctx, &list, client.InNamespace(ref.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: ref.Name}); err != nil {
		return "", err
	}
	for _, slice := range list.Items {
		if slices.ContainsFunc(slice.Endpoints, func(p discoveryv1.Endpoint) bool { return ptr.Deref(p.Conditions.Ready, true) }) {
			return "", nil
		}
	}
	return fmt.Sprintf("its Service %s has no ready endpoint", key), nil
}

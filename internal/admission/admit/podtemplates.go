package admit

import (
	"context"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/admission/routes"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/placer"
)

// PodTemplates warns a workload's author of what placement will do with its pods. The warnings for the pods themselves reach only
// the controller that creates them.
type PodTemplates struct {
	Placer *placer.Placer
	// Budget is how long a review waits for lookups.
	Budget time.Duration
	// Audit warns of every decision, and not only of a conflict.
	Audit bool
	// Serves tells whether a namespace's pods are placed.
	Serves func(namespace string) bool
}

// Webhook returns the route. It never changes or denies a workload, so it is always in audit mode.
func (t PodTemplates) Webhook() review.Webhook {
	return review.Webhook{Route: routes.PodTemplates.Path, Decide: t.decide, Audit: true}
}

func (t PodTemplates) decide(ctx context.Context, request *admissionv1.AdmissionRequest) (review.Result, error) {
	kind := schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
	if _, isWorkload := manifest.PodPath(kind); !isWorkload {
		return warningResult(fmt.Sprintf("this route reviews workloads, not %.200q: fix the rules of the webhook configuration", kind)), nil
	}
	if !t.Serves(request.Namespace) {
		return review.Result{}, nil
	}
	budget := t.Budget
	if deadline, ok := ctx.Deadline(); ok {
		budget = min(budget, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	switch decision, err := t.Placer.Preview(ctx, kind, request.Namespace, request.Object.Raw); {
	case err != nil:
		return warningResult(err.Error()), nil
	case t.Audit && len(decision.Unknown) > 0:
		return warningResult(append(decision.Audited(),
			"audit: the pods may get a better result than their template, because they get more time and their ServiceAccount's pull Secrets")...), nil
	case t.Audit:
		return warningResult(decision.Audited()...), nil
	case decision.Outcome == archfilter.Conflict:
		// Looking up the other images cannot resolve a conflict.
		return warningResult("its pods will not be placed, because " + decision.Problem), nil
	}
	return review.Result{}, nil
}

func warningResult(warnings ...string) review.Result { return review.Result{Warnings: warnings} }

// Package check admits manifests without a cluster. It uses the same functions that the server calls.
package check

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/usher/usher/internal/admission/admit"
	"github.com/usher/usher/internal/admission/review"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/internal/modes"
	"github.com/usher/usher/internal/placement/placer"
)

// parallelObjects lets the registry lookups of many workloads overlap.
const parallelObjects = 16

const repeatedKey = "is given twice, so its first value is lost: keep one"

// Checker decides as a server with the same kinds and placement would.
type Checker struct {
	Kinds     []admit.Kind
	Placement modes.Placement
	Placer    *placer.Placer
}

// Result is the decision on one object.
type Result struct {
	// Object includes the changes that admission made.
	Object *manifest.Object
	review.Result
}

// Check patches the objects and returns a result for each, in order.
func (c *Checker) Check(ctx context.Context, objects []*manifest.Object) ([]Result, error) {
	results := make([]Result, len(objects))
	c.Placer.Namespaces = namespacesAmong(objects)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelObjects)
	for i, object := range objects {
		group.Go(func() error {
			result, err := c.decide(ctx, object, c.Placer.Namespaces.OptedOut(object.GetNamespace()))
			if err != nil {
				return fmt.Errorf("%s: %w", object, err)
			}
			results[i] = Result{object, result}
			return ctx.Err()
		})
	}
	err := group.Wait()
	return results, err
}

func (c *Checker) decide(ctx context.Context, object *manifest.Object, optedOut bool) (review.Result, error) {
	groupKind := object.GroupVersionKind().GroupKind()
	ours := slices.IndexFunc(c.Kinds, func(kind admit.Kind) bool { return kind.GroupKind() == groupKind })
	if ours >= 0 && c.Kinds[ours].Mode != modes.Off {
		result, err := admitOwn(ctx, c.Kinds[ours], object)
		if c.Kinds[ours].Mode == modes.Audit {
			return result.Audited(), err
		}
		return result, err
	}

	var result review.Result
	for _, path := range object.Repeated {
		result.Warnings = append(result.Warnings, path+": "+repeatedKey)
	}
	if near := c.similarKind(object); ours < 0 && near != "" {
		result.Warnings = append(result.Warnings, "kind: is not one that Usher checks: "+near)
	}
	if _, isWorkload := manifest.PodPath(groupKind); !isWorkload || optedOut || c.Placement == modes.PlacementOff {
		return result, nil
	}
	warnings, err := c.place(ctx, object)
	return review.Result{Warnings: append(result.Warnings, warnings...)}, err
}

func (c *Checker) place(ctx context.Context, object *manifest.Object) (warnings []string, err error) {
	sent, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	patch, warnings := c.Placer.Object(ctx, sent)
	if c.Placement == modes.PlacementAudit {
		return review.Result{Patch: patch, Warnings: warnings}.Audited().Warnings, nil
	}
	object.Object, err = decode.Patched(sent, patch)
	return warnings, err
}

// namespacesAmong returns the Namespaces in the input, which take the place of the cluster's.
func namespacesAmong(objects []*manifest.Object) *placer.Namespaces {
	namespaces := &placer.Namespaces{}
	for _, object := range objects {
		if object.GroupVersionKind() == corev1.SchemeGroupVersion.WithKind("Namespace") {
			namespaces.Set(object)
		}
	}
	return namespaces
}

// similarKind suggests one of our kinds if the object's kind looks like a misspelling of it.
func (c *Checker) similarKind(object *manifest.Object) string {
	var names []string
	for _, kind := range c.Kinds {
		if kind.Group == object.GroupVersionKind().Group {
			names = append(names, kind.Kind)
		}
	}
	return shape.DidYouMean(object.GetKind(), names)
}

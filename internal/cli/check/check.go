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
	"github.com/usher/usher/internal/spark/defaults"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
)

// parallelObjects lets the registry lookups of many workloads overlap.
const parallelObjects = 16

const repeatedKey = "is given twice, so its first value is lost: keep one"

// Checker decides as a server with the same kinds and placement would.
type Checker struct {
	Kinds     []admit.Kind
	Placement modes.Placement
	Placer    *placer.Placer
	// SparkDefaults are those that Kinds were given.
	SparkDefaults defaults.Provider

	configMaps manifest.ConfigMaps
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
	c.Placer.Namespaces, c.configMaps = namespacesAmong(objects), manifest.ConfigMapsAmong(objects)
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
	result, err := c.admit(ctx, object)
	for _, path := range object.Repeated {
		result.Warnings = append(result.Warnings, path+": "+repeatedKey)
	}
	if err != nil || len(result.Denial) > 0 || optedOut || c.Placement == modes.PlacementOff {
		return result, err
	}
	var warnings []string
	if path, isSpark := sparkSpecPaths[object.GroupVersionKind()]; isSpark {
		warnings, err = c.placeSpark(ctx, object, path)
	} else if object.GroupVersionKind() == v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind) {
		warnings, err = c.placeConnect(ctx, object)
	} else if _, isWorkload := manifest.PodPath(object.GroupVersionKind().GroupKind()); isWorkload {
		warnings, err = c.placeWorkload(ctx, object)
	}
	result.Warnings = append(result.Warnings, warnings...)
	return result, err
}

func (c *Checker) admit(ctx context.Context, object *manifest.Object) (review.Result, error) {
	groupKind := object.GroupVersionKind().GroupKind()
	ours := slices.IndexFunc(c.Kinds, func(kind admit.Kind) bool { return kind.GroupKind() == groupKind })
	if ours < 0 {
		if near := c.similarKind(object); near != "" {
			return review.Result{Warnings: []string{"kind: is not one that Usher checks: " + near}}, nil
		}
		return review.Result{Warnings: c.checkDefaults(ctx, object)}, nil
	}
	if c.Kinds[ours].Mode == modes.Off {
		return review.Result{}, nil
	}
	result, err := admitOwn(ctx, c.Kinds[ours], object)
	if c.Kinds[ours].Mode == modes.Audit {
		return result.Audited(), err
	}
	return result, err
}

func (c *Checker) placeWorkload(ctx context.Context, object *manifest.Object) ([]string, error) {
	sent, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	placed, warnings, err := c.place(ctx, sent)
	if placed != nil {
		object.Object = placed
	}
	return warnings, err
}

// place returns the object with its placement, or nil if that changes nothing.
func (c *Checker) place(ctx context.Context, sent []byte) (placed map[string]any, warnings []string, err error) {
	patch, warnings := c.Placer.Object(ctx, sent)
	if c.Placement == modes.PlacementAudit {
		return nil, review.Result{Patch: patch, Warnings: warnings}.Audited().Warnings, nil
	}
	if len(patch) > 0 {
		placed, err = decode.Patched(sent, patch)
	}
	return placed, warnings, err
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

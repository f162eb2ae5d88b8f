package placer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/podreview"
)

// Object places a Pod, or the pod template of a workload, given as JSON. It waits for lookups until ctx ends and never gates. The
// patch applies to the whole object. Other kinds get no patch, and neither does a DaemonSet, whose pods admission skips.
func (p *Placer) Object(ctx context.Context, object []byte) (patch []jsonpatch.Operation, warnings []string) {
	header := gjson.GetManyBytes(object, "apiVersion", "kind", "metadata.namespace")
	template, prefix, err := podOf(schema.FromAPIVersionAndKind(header[0].Str, header[1].Str).GroupKind(), header[2].Str, object)
	if err != nil {
		return nil, []string{err.Error()}
	}
	if template == nil {
		return nil, nil
	}
	images := p.Images(ctx, template.Pod)
	decision := p.Decide(template.Pod, images)
	if decision.Outcome == archfilter.Unknown && slices.ContainsFunc(images, isOffline) {
		// No registry was asked, so there is no decision to record, and an earlier one stays.
		return nil, decision.Warnings
	}
	operations := archfilter.PatchFor(template.Pod, decision.Record)
	if prefix != "" {
		operations = operations.WithoutLabels()
	}
	if !template.HasMetadata && len(operations) > 0 {
		operations = operations.WithMetadata()
	}
	for _, op := range operations {
		operation := jsonpatch.Operation{Operation: op.Op, Path: prefix + op.Path}
		if op.Value != "" {
			operation.Value = json.RawMessage(op.Value)
		}
		patch = append(patch, operation)
	}
	return patch, decision.Warnings
}

// Preview returns the decision that a workload's pods would get, based on what is known when ctx ends.
func (p *Placer) Preview(ctx context.Context, kind schema.GroupKind, namespace string, object []byte) (archfilter.Decision, error) {
	template, _, err := podOf(kind, namespace, object)
	if template == nil {
		return archfilter.Decision{Record: archfilter.Record{Outcome: archfilter.Skipped}}, err
	}
	return p.Decide(template.Pod, p.Images(ctx, template.Pod)), nil
}

// podOf returns the pod or template that is to be placed, if any, and the JSON pointer to it.
// It reads only the fields that placement needs, so it never parses a quantity.
func podOf(kind schema.GroupKind, namespace string, object []byte) (template *podreview.Request, pointer string, err error) {
	path, isWorkload := manifest.PodPath(kind)
	if !isWorkload || kind.Kind == "DaemonSet" {
		return nil, "", nil
	}
	if len(path) > 0 {
		found := gjson.GetBytes(object, strings.Join(path, "."))
		if !found.Exists() {
			return nil, "", nil
		}
		object, pointer = []byte(found.Raw), "/"+strings.Join(path, "/")
	}
	if template, err = podreview.DecodePod(object); err != nil {
		return nil, "", fmt.Errorf("the pod is not placed, because %w", err)
	}
	template.Pod.Namespace = namespace
	return template, pointer, nil
}

func isOffline(image archfilter.ImageArch) bool { return image.Unknown == string(imagearch.Offline) }

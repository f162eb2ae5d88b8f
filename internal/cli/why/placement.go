package why

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/placement/archfilter"
)

// Placement is what an answer knows of architectures.
type Placement struct {
	// Images are those that limit the pod's architectures.
	Images []Image `json:"images"`
	// Allowed are the architectures of the node affinity that Usher added, if it added one.
	Allowed []string `json:"allowed,omitempty"`
	// Nodes counts by architecture the nodes that the pod's own constraints select. It is absent if they cannot be listed.
	Nodes map[string]int `json:"nodes,omitempty"`
}

// Image is one image of a pod.
type Image struct {
	Name string `json:"name"`
	// Architectures is null if the registry did not tell.
	Architectures []string `json:"architectures"`
}

// inspectPlacement adds to the answer about a pod in trouble if architectures are the cause.
func (e *Explainer) inspectPlacement(ctx context.Context, a *Answer, pod *corev1.Pod) {
	record, said := archfilter.RecordOf(pod), a.Summary+strings.Join(a.Log, " ")
	unscheduled := a.Reason == corev1.PodReasonUnschedulable
	switch {
	case strings.Contains(said, "exec format error"), strings.Contains(said, "no match for platform"), strings.Contains(said, "no matching manifest"),
		record.Outcome == archfilter.Conflict && (unscheduled || e.lastCrash(pod) != nil):
		e.blameImages(ctx, a, pod, record)
	case unscheduled && len(record.Architectures) > 0 && strings.Contains(a.Summary, "node affinity"):
		e.blameAffinity(ctx, a, pod, record)
	}
}

// blameAffinity explains the affinity that Usher added, unless it keeps the pod from no node.
func (e *Explainer) blameAffinity(ctx context.Context, a *Answer, pod *corev1.Pod, record archfilter.Record) {
	nodes := e.nodesFor(ctx, a, pod, record)
	var allowed, excluded int
	for arch, count := range nodes {
		if slices.Contains(record.Architectures, arch) {
			allowed += count
		} else {
			excluded += count
		}
	}
	if nodes != nil && excluded == 0 {
		return
	}
	p := &Placement{Images: e.limitingImages(ctx, pod, record), Allowed: record.Architectures, Nodes: nodes}
	a.Placement = p
	a.Details = append(a.Details, fmt.Sprintf("Usher added a node affinity for %s, because %s.", strings.Join(p.Allowed, " or "), p.describeImages(record)))
	if nodes != nil {
		a.Details = append(a.Details, "The nodes that it could otherwise use: "+p.describeNodes()+".")
	}
	switch {
	case nodes != nil && allowed == 0:
		a.Reason, a.Fix = noNodeOfArch, fixes[noNodeOfArch]
	case strings.Contains(a.Summary, insufficient):
		a.Fix += " Or build the image for the other nodes' architecture too."
	default:
		a.Fix = "Check that a node of that architecture suits the pod's own selector and tolerations, or build the image for the other nodes' architecture too."
	}
}

// blameImages explains a pod that was not kept from a node which its images cannot run on.
func (e *Explainer) blameImages(ctx context.Context, a *Answer, pod *corev1.Pod, record archfilter.Record) {
	p := &Placement{Images: e.limitingImages(ctx, pod, record), Nodes: e.nodesFor(ctx, a, pod, record)}
	a.Placement, a.Reason, a.Fix, a.Command = p, wrongArchitecture, fixes[wrongArchitecture], ""
	if record.Problem != "" {
		a.Details = append(a.Details, sentence("Usher could not place it, because "+record.Problem))
	} else {
		a.Details = append(a.Details, sentence("The program is not built for its node's architecture: "+p.describeImages(record)))
	}
	for _, node := range e.nodes(ctx).objects {
		if node.GetName() == pod.Spec.NodeName {
			a.Details = append(a.Details, fmt.Sprintf("Its node %s is %s.", node.GetName(), archOf(node)))
		}
	}
	if len(p.Nodes) > 0 {
		a.Details = append(a.Details, "The nodes that it may use: "+p.describeNodes()+".")
	}
}

func (e *Explainer) nodes(ctx context.Context) *listing {
	return e.list(ctx, inventory.Query{Kind: inventory.Node, Form: inventory.Metadata})
}

func archOf(node metav1.Object) string {
	return cmp.Or(node.GetLabels()[corev1.LabelArchStable], "unlabelled")
}

// nodesFor counts the nodes that the pod would select without what Usher added. It returns nil if nodes cannot be listed.
func (e *Explainer) nodesFor(ctx context.Context, a *Answer, pod *corev1.Pod, record archfilter.Record) map[string]int {
	nodes := e.nodes(ctx)
	if a.Unchecked = append(a.Unchecked, nodes.gap...); nodes.gap != nil {
		return nil
	}
	counts, required := map[string]int{}, nodeaffinity.GetRequiredNodeAffinity(pod)
	for _, node := range nodes.objects {
		// The node passes for one of each architecture that Usher allows.
		matches := slices.ContainsFunc(append([]string{archOf(node)}, record.Architectures...), func(arch string) bool {
			disguised := labels.Merge(node.GetLabels(), labels.Set{corev1.LabelArchStable: arch})
			match, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.GetName(), Labels: disguised}})
			return match
		})
		if matches && archfilter.Filter(&pod.Spec, record, archOf(node)) {
			counts[archOf(node)]++
		}
	}
	return counts
}

// limitingImages returns the images that the record names, or else all.
func (e *Explainer) limitingImages(ctx context.Context, pod *corev1.Pod, record archfilter.Record) (images []Image) {
	named := slices.Clone(record.NarrowedBy)
	for _, unknown := range record.Unknown {
		if record.Fallback != "" {
			named = append(named, unknown.Image)
		}
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, e.LookupBudget)
	defer cancel()
	found := e.Placer.Resolver.GetPodArchitectures(ctx, pod, e.Placer.Policy.Overrides)
	e.LookupBudget -= time.Since(start)
	for _, image := range found {
		if len(named) == 0 || slices.Contains(named, image.Image) {
			images = append(images, Image{image.Image, image.Architectures})
		}
	}
	return images
}

// describeImages falls back on the record for an image that the user cannot look up.
func (p *Placement) describeImages(record archfilter.Record) string {
	var parts []string
	for _, image := range p.Images {
		switch {
		case slices.ContainsFunc(record.Unknown, func(u archfilter.UnknownImage) bool { return u.Image == image.Name }) && record.Fallback != "":
			parts = append(parts, fmt.Sprintf("it could not look up the image %s, and assumed %s", image.Name, record.Fallback))
		case len(image.Architectures) > 0:
			parts = append(parts, fmt.Sprintf("the image %s is built for %s", image.Name, strings.Join(image.Architectures, ", ")))
		case len(p.Allowed) > 0:
			parts = append(parts, fmt.Sprintf("the image %s limits it to that", image.Name))
		default:
			parts = append(parts, fmt.Sprintf("the image %s could not be looked up", image.Name))
		}
	}
	return cmp.Or(strings.Join(parts, ", and "), "its images limit it to that")
}

func (p *Placement) describeNodes() string {
	var parts []string
	for _, arch := range slices.Sorted(maps.Keys(p.Nodes)) {
		parts = append(parts, fmt.Sprint(p.Nodes[arch], " ", arch))
	}
	return strings.Join(parts, ", ")
}

package doctor

import (
	"context"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/mirroring/slicemirror"
	"github.com/usher/usher/internal/modes"
)

// operator is an upstream project that does the same work as one of Usher's components.
type operator struct {
	component, name string
	// controller matches the name, the name label or an image of its Deployment. It is nil if only its webhook matters.
	controller *regexp.Regexp
	// webhook matches the name of its webhooks, or of their configuration or Service.
	webhook *regexp.Regexp
}

var operators = []operator{
	{spark, "the Spark operator", regexp.MustCompile(`\bspark-?operator([-/]controller)?($|[:@])`), regexp.MustCompile(`\bspark-?operator\b`)},
	{experiments, "Katib", regexp.MustCompile(`\bkatib-controller($|[:@])`), regexp.MustCompile(`\bkatib\b`)},
	{placement, "another placement webhook", nil, regexp.MustCompile(`multiarch|\bnoe\b`)},
}

// scope reports whether an operator acts in a namespace.
type scope func(*corev1.Namespace) bool

func everywhere(*corev1.Namespace) bool { return true }

// shared returns the namespaces in which both a component and an operator act.
func (c *checker) shared(component string, theirs scope) []string {
	names := slices.Clone(c.Components[component].namespaces)
	if len(names) == 0 {
		for _, namespace := range c.namespaces {
			names = append(names, namespace.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !theirs(c.namespace(name)) })
}

// acts reports whether Usher does the work itself, so that it conflicts with an operator that does it too.
func (c *component) acts() bool {
	return c.is(modes.Full) || c.mode.String() == string(modes.PlacementOn)
}

func (c *checker) checkUpstream(ctx context.Context) []Finding {
	problems := slices.Concat(c.upstreamControllers(ctx), c.upstreamWebhooks(ctx), c.builtInMirroring(ctx))
	return orElse(problems, passed("no controller or webhook of an upstream operator conflicts with Usher"))
}

func (c *checker) upstreamControllers(ctx context.Context) (problems []Finding) {
	running := map[string]bool{}
	err := kube.Each(ctx, c.clientset.AppsV1().Deployments("").List, metav1.ListOptions{}, func(d *appsv1.Deployment) {
		for _, p := range operators {
			theirs, runs := p.controllerIn(d)
			if !runs {
				continue
			}
			shared := c.shared(p.component, theirs)
			running[p.component] = running[p.component] || len(shared) > 0
			if len(shared) > 0 && c.Components[p.component].acts() {
				problems = append(problems, failed("%s (Deployment %s/%s) and Usher would both run the same objects in %s", p.name, d.Namespace, d.Name, summarize(shared)).
					fix("stop it with `kubectl -n %s scale deployment/%s --replicas=0`, or set %s.mode=admission, or give them different namespaces with %[3]s.namespaces",
						d.Namespace, d.Name, p.component))
			}
		}
	})
	if err != nil {
		return append(problems, unknown("list the Deployments", err))
	}
	for _, p := range operators {
		if c.Components[p.component].is(modes.Admission) && !running[p.component] {
			problems = append(problems, warning("%s.mode is admission, but %s was not found, so the admitted objects may never run", p.component, p.name).
				fix("start it, or set %s.mode=full", p.component))
		}
	}
	return problems
}

// controllerIn reports whether a Deployment runs the operator's controller, and in which namespaces that acts.
func (p operator) controllerIn(d *appsv1.Deployment) (scope, bool) {
	if p.controller == nil || ptr.Deref(d.Spec.Replicas, 1) == 0 {
		return nil, false
	}
	containers := d.Spec.Template.Spec.Containers
	i := slices.IndexFunc(containers, func(c corev1.Container) bool {
		return p.controller.MatchString(c.Image) || p.controller.MatchString(c.Name)
	})
	if i < 0 && !p.controller.MatchString(d.Name) && !p.controller.MatchString(d.Labels["app.kubernetes.io/name"]) {
		return nil, false
	}
	container := containers[max(i, 0)]
	args := slices.Concat(container.Command, container.Args)
	switch {
	case p.component != spark: // Katib cannot be limited to some namespaces
		return everywhere, true
	case slices.Contains(args, "webhook"): // the same image, as the operator's webhook server
		return nil, false
	}
	return sparkOperatorScope(args), true
}

// sparkOperatorScope reads the operator's arguments. If it cannot understand them, it assumes all namespaces.
func sparkOperatorScope(args []string) scope {
	flags := lenientFlags()
	names := flags.StringSlice("namespaces", nil, "")
	only := flags.String("namespace", "", "") // version 1, which takes one dash
	expression := flags.String("namespace-selector", "", "")
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") {
			args[i] = "--" + strings.TrimLeft(arg, "-")
		}
	}
	if flags.Parse(args) != nil {
		return everywhere
	}
	if *only != "" {
		*names = append(*names, *only)
	}
	selector, err := labels.Parse(*expression)
	if err != nil || len(*names) == 0 && selector.Empty() || slices.ContainsFunc(*names, func(n string) bool { return n == "" || strings.Contains(n, "$(") }) {
		return everywhere
	}
	return func(n *corev1.Namespace) bool {
		return slices.Contains(*names, n.Name) || !selector.Empty() && selector.Matches(labels.Set(n.Labels))
	}
}

// builtInMirroring looks for the built-in controller's slices, because a managed cluster does not show that controller's flags.
func (c *checker) builtInMirroring(ctx context.Context) []Finding {
	component := c.Components[mirroring]
	if component.mode.String() != string(modes.MirroringAll) {
		return nil
	}
	var found []string
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelManagedBy + "=" + slicemirror.BuiltInManagedBy}
	err := kube.Each(ctx, c.clientset.DiscoveryV1().EndpointSlices("").List, options, func(slice *discoveryv1.EndpointSlice) {
		if len(component.namespaces) == 0 || slices.Contains(component.namespaces, slice.Namespace) {
			found = append(found, slice.Namespace+"/"+slice.Name)
		}
	})
	switch {
	case err != nil:
		return []Finding{unknown("list the EndpointSlices", err)}
	case len(found) > 0:
		return []Finding{warning("mirroring.mode is all, but the built-in mirroring controller has EndpointSlices too: %s", summarize(found)).
			fix("run kube-controller-manager with --controllers='*,-endpointslice-mirroring-controller' and delete them, or set mirroring.mode=opt-in")}
	}
	return nil
}

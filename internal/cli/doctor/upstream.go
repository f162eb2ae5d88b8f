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

	"github.com/usher/usher/internal/modes"
)

// peer is another project that does one of Usher's jobs.
type peer struct {
	job, name string
	// controller matches the name, the name label or an image of its Deployment. It is nil if only its webhook matters.
	controller *regexp.Regexp
	// webhook matches the name of its webhooks, or of their configuration or Service.
	webhook *regexp.Regexp
}

var peers = []peer{
	{spark, "the Spark operator", regexp.MustCompile(`\bspark-?operator([-/]controller)?($|[:@])`), regexp.MustCompile(`\bspark-?operator\b`)},
	{experiments, "Katib", regexp.MustCompile(`\bkatib-controller($|[:@])`), regexp.MustCompile(`\bkatib\b`)},
	{placement, "another placement webhook", nil, regexp.MustCompile(`multiarch|\bnoe\b`)},
}

// scope tells whether a peer acts in a namespace.
type scope func(*corev1.Namespace) bool

func everywhere(*corev1.Namespace) bool { return true }

// shared returns the namespaces in which both a job and a peer act.
func (e *exam) shared(job string, theirs scope) []string {
	names := slices.Clone(e.Jobs[job].namespaces)
	if len(names) == 0 {
		for _, namespace := range e.namespaces {
			names = append(names, namespace.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !theirs(e.namespace(name)) })
}

// acts reports whether Usher does the job itself, so that a peer doing it too is a conflict.
func (j *job) acts() bool { return j.is(modes.Full) || j.mode.String() == string(modes.PlacementOn) }

func (e *exam) checkPeers(ctx context.Context) []Finding {
	problems := slices.Concat(e.peerControllers(ctx), e.peerWebhooks(ctx), e.builtInMirroring(ctx))
	return orElse(problems, passed("no peer's controller or webhook is in the way"))
}

func (e *exam) peerControllers(ctx context.Context) (problems []Finding) {
	beside := map[string]bool{}
	err := each(ctx, e.clientset.AppsV1().Deployments("").List, metav1.ListOptions{}, func(d *appsv1.Deployment) {
		for _, p := range peers {
			theirs, runs := p.controllerIn(d)
			if !runs {
				continue
			}
			shared := e.shared(p.job, theirs)
			beside[p.job] = beside[p.job] || len(shared) > 0
			if len(shared) > 0 && e.Jobs[p.job].acts() {
				problems = append(problems, failed("%s (Deployment %s/%s) and Usher would both run the same objects in %s", p.name, d.Namespace, d.Name, some(shared)).
					mend("stop it with `kubectl -n %s scale deployment/%s --replicas=0`, or set %s.mode=admission, or keep the two apart with %[3]s.namespaces",
						d.Namespace, d.Name, p.job))
			}
		}
	})
	if err != nil {
		return append(problems, unknown("list the Deployments", err))
	}
	for _, p := range peers {
		if e.Jobs[p.job].is(modes.Admission) && !beside[p.job] {
			problems = append(problems, warning("%s.mode is admission, but %s was not found, so nothing may run what is admitted", p.job, p.name).
				mend("start it, or set %s.mode=full", p.job))
		}
	}
	return problems
}

// controllerIn reports whether a Deployment runs the peer's controller, and where that acts.
func (p peer) controllerIn(d *appsv1.Deployment) (scope, bool) {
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
	case p.job != spark: // Katib cannot be confined
		return everywhere, true
	case slices.Contains(args, "webhook"): // the same image, as the operator's webhook server
		return nil, false
	}
	return sparkOperatorScope(args), true
}

// sparkOperatorScope reads the operator's arguments. What it cannot read may mean any namespace.
func sparkOperatorScope(args []string) scope {
	flags := someFlags()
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

// builtInMirroring looks for the slices of Kubernetes' own controller, whose flags a managed cluster hides.
func (e *exam) builtInMirroring(ctx context.Context) []Finding {
	job := e.Jobs[mirroring]
	if job.mode.String() != string(modes.MirroringAll) {
		return nil
	}
	var found []string
	options := metav1.ListOptions{LabelSelector: discoveryv1.LabelManagedBy + "=endpointslicemirroring-controller.k8s.io"}
	err := each(ctx, e.clientset.DiscoveryV1().EndpointSlices("").List, options, func(slice *discoveryv1.EndpointSlice) {
		if len(job.namespaces) == 0 || slices.Contains(job.namespaces, slice.Namespace) {
			found = append(found, slice.Namespace+"/"+slice.Name)
		}
	})
	switch {
	case err != nil:
		return []Finding{unknown("list the EndpointSlices", err)}
	case len(found) > 0:
		return []Finding{warning("mirroring.mode is all, but Kubernetes' own mirroring controller has EndpointSlices too: %s", some(found)).
			mend("run kube-controller-manager with --controllers='*,-endpointslice-mirroring-controller' and delete them, or set mirroring.mode=opt-in")}
	}
	return nil
}

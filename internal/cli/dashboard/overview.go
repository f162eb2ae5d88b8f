package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/why"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// maxAttention bounds the answers on the overview, and the failures of each kind that are followed to their cause.
const maxAttention = 100

var ownKinds = []string{inventory.Experiment.Kind, inventory.Trial.Kind, inventory.Application.Kind, inventory.Schedule.Kind, inventory.Connect.Kind}

type overviewPage struct {
	Tallies   []tally `json:"tallies"`
	Attention []item  `json:"attention"`
	// More counts what needs attention and is not listed.
	More   int    `json:"more"`
	Active []item `json:"active"`
}

type tally struct {
	Kind    string              `json:"kind"`
	Counts  map[why.Verdict]int `json:"counts"`
	Problem *problem            `json:"problem,omitempty"`
}

type item struct {
	*why.Answer
	Created metav1.Time `json:"created"`
	// Owner is the workload of a pod, and Alike counts its other pods that have the same cause.
	Owner *why.Ref `json:"owner,omitempty"`
	Alike int      `json:"alike,omitempty"`
}

func overviewQueries(scope string) []inventory.Query {
	return []inventory.Query{
		{Kind: inventory.Experiment, Namespace: scope}, {Kind: inventory.Application, Namespace: scope},
		{Kind: inventory.Schedule, Namespace: scope}, {Kind: inventory.Connect, Namespace: scope}, why.Pods(scope),
	}
}

// Preload starts to read what the first page shows, while the browser opens.
func (s *Server) Preload() { s.objects.Start(overviewQueries(s.options.Namespace)...) }

func (s *Server) overview(ctx context.Context, r *http.Request) (*overviewPage, error) {
	scope := scopeOf(r)
	queries := overviewQueries(scope)
	lists, refusals, err := s.listEach(ctx, queries...)
	if err != nil {
		return nil, err
	}
	p, e := &overviewPage{Attention: []item{}, Active: []item{}}, s.explainer(scope)
	for i, objects := range lists {
		t := tally{Kind: queries[i].Kind.Kind, Counts: map[why.Verdict]int{}}
		if refusals[i] != nil {
			t.Problem = problemOf(refusals[i])
		}
		groups := map[podGroup]int{}
		for _, object := range objects {
			answer := e.Summarize(object)
			if answer.Verdict != why.Failed || t.Counts[why.Failed] < maxAttention {
				answer = e.Explain(ctx, object)
			}
			t.Counts[answer.Verdict]++
			switch found := (item{Answer: answer, Created: object.GetCreationTimestamp()}); {
			case queries[i].Kind == inventory.Pod:
				p.addPod(ctx, e, object, found, groups)
			case answer.Verdict.NeedsAttention():
				p.Attention = append(p.Attention, found)
			case answer.Verdict != why.Completed:
				p.Active = append(p.Active, found)
			}
		}
		p.Tallies = append(p.Tallies, t)
	}
	p.arrange()
	return p, context.Cause(ctx)
}

type podGroup struct {
	owner             why.Owner
	namespace, reason string
}

// addPod lists one pod of a workload for each cause. A pod of Usher's own kinds is left to its owner's answer.
func (p *overviewPage) addPod(ctx context.Context, e *why.Explainer, pod client.Object, found item, groups map[podGroup]int) {
	// An executor's owners end at a driver that has completed.
	if !found.Verdict.NeedsAttention() || pod.GetLabels()[spark.LabelLaunchedByOperator] == "true" {
		return
	}
	owners := e.Owners(ctx, pod)
	if slices.ContainsFunc(owners, func(owner why.Owner) bool { return slices.Contains(ownKinds, owner.Kind) }) {
		return
	}
	if len(owners) > 0 {
		group := podGroup{owners[len(owners)-1], found.Namespace, found.Reason}
		if first, seen := groups[group]; seen {
			p.Attention[first].Alike++
			return
		}
		groups[group], found.Owner = len(p.Attention), &group.owner.Ref
	}
	p.Attention = append(p.Attention, found)
}

// arrange puts first what someone can still rescue, and drops what another answer has blamed, as a schedule does its run.
func (p *overviewPage) arrange() {
	blamed := sets.New[string]()
	for _, found := range p.Attention {
		for _, ref := range found.Path {
			blamed.Insert(found.Namespace + " " + ref.String())
		}
	}
	p.Attention = slices.DeleteFunc(p.Attention, func(found item) bool { return blamed.Has(found.Namespace + " " + found.String()) })
	urgency := []why.Verdict{why.Stuck, why.Degraded, why.Failed}
	slices.SortStableFunc(p.Attention, func(a, b item) int {
		return cmp.Or(slices.Index(urgency, a.Verdict)-slices.Index(urgency, b.Verdict), b.Created.Compare(a.Created.Time))
	})
	p.More = max(0, len(p.Attention)-maxAttention)
	p.Attention = p.Attention[:len(p.Attention)-p.More]
}

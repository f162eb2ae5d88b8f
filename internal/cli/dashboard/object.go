package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/leaderboard"
	"github.com/usher/usher/internal/cli/why"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const maxEvents = 100

// paged are the kinds whose objects have a page.
var paged = []schema.GroupVersionKind{inventory.Experiment, inventory.Trial, inventory.Application, inventory.Schedule, inventory.Connect, inventory.Pod}

// objectPage is the page of one object. Its kind decides which of the optional parts it has.
type objectPage struct {
	Answer   *why.Answer `json:"answer"`
	Parent   *why.Ref    `json:"parent,omitempty"`
	Events   []event     `json:"events"`
	Manifest string      `json:"manifest"`
	Commands []command   `json:"commands"`
	// EventsGap says why there are no Events.
	EventsGap string `json:"eventsGap,omitempty"`

	Sheet *leaderboard.Sheet `json:"sheet,omitempty"`
	Spark *sparkDetails      `json:"spark,omitempty"`
	Log   *logSource         `json:"log,omitempty"`
}

type event struct {
	Time    metav1.Time `json:"time"`
	Object  why.Ref     `json:"object"`
	Type    string      `json:"type"`
	Reason  string      `json:"reason"`
	Message string      `json:"message"`
}

type command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
}

func (s *Server) object(ctx context.Context, r *http.Request) (*objectPage, error) {
	at := slices.IndexFunc(paged, func(kind schema.GroupVersionKind) bool { return strings.ToLower(kind.Kind) == r.PathValue("kind") })
	if at < 0 {
		return nil, errMissing
	}
	query := inventory.Named(paged[at], r.PathValue("namespace"), r.PathValue("name"))
	// The manifest has the fields that our types do not know, too.
	whole := query
	whole.Form = inventory.Unstructured
	if s.objects.Start(query, whole); query.Kind == inventory.Experiment {
		s.objects.Start(trialsOf(query.Namespace, r.PathValue("name")))
	}
	object, err := s.one(ctx, query)
	if err != nil {
		return nil, err
	}
	e := s.explainer(query.Namespace)
	p := &objectPage{Answer: e.Explain(ctx, object), Events: []event{}}
	switch object := object.(type) {
	case *katib.Experiment:
		err = s.addExperiment(ctx, p, object)
	case *katib.Trial:
		s.addTrial(ctx, p, object)
	case *spark.SparkApplication:
		s.addApplication(ctx, p, e, object)
	case *spark.ScheduledSparkApplication:
		s.addSchedule(ctx, p, e, object)
	case *v1alpha1.SparkConnect:
		s.addServer(ctx, p, e, object)
	case *corev1.Pod:
		p.Log = &logSource{}
		s.findLog(ctx, p, query, func(pod *corev1.Pod) (string, bool) { return containerAtFault(pod), true })
		s.offer(p, "Describe it", "kubectl", "describe", "pod/"+object.Name)
	}
	if err != nil {
		return nil, err
	}
	if s.addEvents(ctx, p, object.GetUID()); p.Log != nil && p.Log.UID != "" && p.Log.UID != object.GetUID() {
		s.addEvents(ctx, p, p.Log.UID)
	}
	if object, err = s.one(ctx, whole); err != nil {
		return nil, err
	}
	manifest, err := yaml.Marshal(object)
	p.Manifest = string(manifest)
	return p, cmp.Or(err, context.Cause(ctx))
}

func (s *Server) addEvents(ctx context.Context, p *objectPage, about types.UID) {
	query := inventory.Query{Kind: inventory.Event, Namespace: p.Answer.Namespace, Fields: "involvedObject.uid=" + string(about)}
	events, err := inventory.All[*corev1.Event](ctx, s.objects, query)
	if err != nil {
		p.EventsGap = query.Gap(err)
	}
	slices.SortFunc(events, why.NewestFirst)
	for _, e := range events[:min(len(events), maxEvents)] {
		p.Events = append(p.Events, event{why.LastSeen(e), why.Ref{Kind: e.InvolvedObject.Kind, Name: e.InvolvedObject.Name}, e.Type, e.Reason, e.Message})
	}
	slices.SortStableFunc(p.Events, func(a, b event) int { return b.Time.Compare(a.Time.Time) })
}

func (s *Server) offer(p *objectPage, purpose string, words ...string) {
	p.Commands = append(p.Commands, command{purpose, s.options.Commands.In(p.Answer.Namespace, words...)})
}

func (s *Server) offerSuspension(p *objectPage, suspended bool) {
	purpose := "Suspend"
	if suspended {
		purpose = "Resume"
	}
	p.Commands = append(p.Commands, command{purpose, s.options.Commands.Suspend(p.Answer.Namespace, p.Answer.Ref, !suspended)})
}

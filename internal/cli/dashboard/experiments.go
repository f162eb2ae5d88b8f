package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/cli/inventory"
	"github.com/usher/usher/internal/cli/leaderboard"
	"github.com/usher/usher/internal/cli/why"
	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

type experimentRow struct {
	Namespace string              `json:"namespace"`
	Name      string              `json:"name"`
	State     katib.ConditionType `json:"state"`
	Summary   string              `json:"summary"`
	Algorithm string              `json:"algorithm"`
	Metric    string              `json:"metric"`
	Best      *float64            `json:"best"`
	Ended     int32               `json:"ended"`
	Budget    int                 `json:"budget"`
	Created   metav1.Time         `json:"created"`
}

func (s *Server) experiments(ctx context.Context, r *http.Request) (*[]experimentRow, error) {
	lists, _, err := s.listEach(ctx, inventory.Query{Kind: inventory.Experiment, Namespace: scopeOf(r)})
	if err != nil {
		return nil, err
	}
	rows, e := []experimentRow{}, s.explainer(scopeOf(r))
	for _, object := range lists[0] {
		exp := object.(*katib.Experiment)
		board, status := leaderboard.New(exp, nil, e.Now), &exp.Status
		row := experimentRow{
			Namespace: exp.Namespace, Name: exp.Name, State: board.State, Summary: e.Summarize(exp).Summary, Algorithm: board.Algorithm,
			Metric: board.Objective.ObjectiveMetricName, Ended: status.Trials - status.TrialsRunning - status.TrialsPending,
			Budget: board.Budget, Created: exp.CreationTimestamp,
		}
		if best, known := trialmetrics.Value(&board.Objective, &status.CurrentOptimalTrial.Observation); known {
			row.Best = &best
		}
		rows = append(rows, row)
	}
	return &rows, nil
}

func trialsOf(namespace, experiment string) inventory.Query {
	return inventory.Query{Kind: inventory.Trial, Namespace: namespace, Labels: labels.Set{katib.LabelExperimentName: experiment}.String()}
}

func (s *Server) board(ctx context.Context, exp *katib.Experiment) (*leaderboard.Board, error) {
	trials, err := inventory.All[*katib.Trial](ctx, s.objects, trialsOf(exp.Namespace, exp.Name))
	return leaderboard.New(exp, trials, time.Now()), err
}

// importance has a route of its own, because it fits a model, for which the rest of the page does not wait.
func (s *Server) importance(ctx context.Context, r *http.Request) (*search.Importance, error) {
	exp, err := s.one(ctx, inventory.Named(inventory.Experiment, r.PathValue("namespace"), r.PathValue("name")))
	if err != nil {
		return nil, err
	}
	board, err := s.board(ctx, exp.(*katib.Experiment))
	if err == nil {
		err = board.Analyse(r.Context())
	}
	return board.Importance, err
}

func (s *Server) addExperiment(ctx context.Context, p *objectPage, exp *katib.Experiment) error {
	board, err := s.board(ctx, exp)
	p.Sheet = board.Sheet()
	name := "experiment/" + exp.Name
	switch {
	case exp.IsResumable():
		s.offer(p, "Run more trials", "kubectl", "patch", name, "--type=merge", "-p", fmt.Sprintf(`{"spec":{"maxTrialCount":%d}}`, 2*board.Budget))
	case !exp.IsCompleted():
		s.offerSuspension(p, exp.Spec.Suspend)
		s.offer(p, "Stop, and keep the results", "kubectl", "annotate", name, katib.AnnotationStop+"=true")
	}
	s.offer(p, "Save the curves", "usher", "trials", exp.Name, "--history", "-o", "csv")
	s.offer(p, "Delete, with its trials", "kubectl", "delete", name)
	return err
}

func (s *Server) addTrial(ctx context.Context, p *objectPage, trial *katib.Trial) {
	// A trial that has lost its experiment still has its own objective and parameters.
	exp := &katib.Experiment{Spec: katib.ExperimentSpec{Objective: trial.Spec.Objective}}
	exp.Namespace, exp.Name = trial.Namespace, trial.Labels[katib.LabelExperimentName]
	exp.UID = ptr.Deref(metav1.GetControllerOf(trial), metav1.OwnerReference{}).UID
	if p.Sheet = leaderboard.New(exp, []*katib.Trial{trial}, time.Now()).Sheet(); exp.Name != "" {
		p.Parent = &why.Ref{Kind: inventory.Experiment.Kind, Name: exp.Name}
	}
	p.Log = &logSource{Kept: trial.Status.LastLines, Absent: "The trial has no pod. trialTemplate.retain keeps the pods of trials that have ended."}
	query := inventory.Query{Kind: inventory.Pod, Namespace: trial.Namespace, Labels: labels.Set{katib.LabelTrialName: trial.Name}.String()}
	s.findLog(ctx, p, query, func(pod *corev1.Pod) (string, bool) {
		return trial.Spec.PrimaryContainerName, trialspec.IsPrimaryPod(trial, pod.Labels)
	})
	if !trial.IsCompleted() {
		s.offer(p, "Stop, and keep its result", "kubectl", "annotate", "trial/"+trial.Name, katib.AnnotationStop+"=true")
	}
	s.offer(p, "Print it", "usher", "trials", trial.Name)
}

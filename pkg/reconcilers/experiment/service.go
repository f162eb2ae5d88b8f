package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/katib/search"
	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/internal/katib/stall"
	"github.com/usher/usher/internal/katib/suggestion"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/expectations"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// errStarting is errSearching for a service whose pod is on its way. No event tells when it is ready.
var errStarting = fmt.Errorf("%w, as its service is starting", errSearching)

// askService returns points from the experiment's suggestion service. A service remembers what it has said and will not
// say it again, so its reply is stored in the Suggestion, and Trials are made only from what is there.
func (r *Reconciler) askService(ctx context.Context, in input, key searchKey, within space.Space, count int) (search.Result, error) {
	exp := in.exp
	stored, err := r.suggestionOf(ctx, exp, len(in.trials))
	if err != nil {
		return search.Result{}, err
	}
	if !metav1.IsControlledBy(stored, exp) {
		return search.Result{}, stall.New(stall.NameTaken, "Suggestion %s exists and is not this experiment's: delete it", stored.Name)
	}
	if len(unused(stored, key.next)) == 0 {
		pod, err := r.servicePod(ctx, exp)
		if err != nil {
			return search.Result{}, err
		}
		state := stored.Status.AlgorithmSettings
		reply, err := r.searches.result(ctx, client.ObjectKeyFromObject(exp), key, func() job {
			request, address := suggestion.Request(exp, state, in.trials, count), net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(suggestion.Port))
			return func(ctx context.Context) (suggestion.Reply, error) {
				reply, err := suggestion.Ask(ctx, address, request, state, within)
				if err == nil && len(reply.Points) == 0 && key.running == 0 {
					err = errors.New("gave no point, and has no trial to wait for")
				}
				if err != nil {
					err = stall.New(stall.SearchFailed, "The suggestion service in pod %s %v", pod.Name, err)
				}
				return reply, err
			}
		})
		if err != nil {
			return search.Result{}, err
		}
		stored.Status.AlgorithmSettings = slices.Clone(reply.State)
		stored.Status.Suggestions = append(stored.Status.Suggestions, in.assign(reply.Result)...)
		if err := r.clients.Client.Status().Update(ctx, stored); err != nil {
			return search.Result{}, expectations.StaleIfChanged(fmt.Errorf("store the service's reply in the Suggestion: %w", err))
		}
		if len(reply.Points) > 0 {
			r.searches.forget(client.ObjectKeyFromObject(exp))
		}
	}
	var result search.Result
	for _, assignment := range unused(stored, key.next) {
		result.Points, result.Labels = append(result.Points, assignment.ParameterAssignments), append(result.Labels, assignment.Labels)
	}
	return result, nil
}

// unused returns the stored points that have no Trial yet, given the next trial's index.
func unused(stored *v1beta1.Suggestion, next int) []v1beta1.TrialAssignment {
	return slices.DeleteFunc(slices.Clone(stored.Status.Suggestions), func(assignment v1beta1.TrialAssignment) bool {
		index, err := strconv.Atoi(assignment.Labels[v1beta1.LabelTrialIndex])
		return err != nil || index < next
	})
}

// serviceKey names the pod of an experiment's service.
func serviceKey(exp *v1beta1.Experiment) client.ObjectKey {
	return client.ObjectKey{Namespace: exp.Namespace, Name: trialspec.ClaimName(exp.Name, exp.Spec.Algorithm.AlgorithmName)}
}

// servicePod returns the service's pod once it is ready, and creates it if there is none.
func (r *Reconciler) servicePod(ctx context.Context, exp *v1beta1.Experiment) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	switch err := r.clients.Live.Get(ctx, serviceKey(exp), pod); {
	case apierrors.IsNotFound(err):
		return nil, r.startService(ctx, exp)
	case err != nil:
		return nil, fmt.Errorf("read the pod of the suggestion service: %w", err)
	case !metav1.IsControlledBy(pod, exp):
		return nil, stall.New(stall.NameTaken, "Pod %s exists and is not this experiment's: delete it", pod.Name)
	case kube.Ended(pod.Status.Phase):
		// It was evicted.
		return nil, cmp.Or(r.clients.DeleteUnchanged(ctx, pod), errStarting)
	}
	return pod, whyNotReady(pod, r.clients.Clock.Now())
}

func (r *Reconciler) startService(ctx context.Context, exp *v1beta1.Experiment) error {
	name, claim := serviceKey(exp).Name, ""
	if exp.Spec.ResumePolicy == v1beta1.FromVolume {
		if err := r.ensureClaim(ctx, exp, corev1.ReadWriteOnce, "1Gi"); err != nil {
			return err
		}
		claim = name
	}
	pod := &corev1.Pod{ObjectMeta: ownedBy(exp, name), Spec: suggestion.PodSpec(r.options.Algorithms.For(&exp.Spec), r.options.AlgorithmMemory, claim)}
	// The experiment's own labels may put a pod in a queue, where it would keep a place from the trials.
	pod.Labels = map[string]string{v1beta1.LabelExperimentName: exp.Name, v1beta1.LabelSuggestionName: exp.Name, "sidecar.istio.io/inject": "false"}
	err := r.clients.Client.Create(ctx, pod.DeepCopy())
	if apierrors.IsForbidden(err) {
		pod.Spec.SecurityContext = suggestion.NonRoot()
		err = r.clients.Client.Create(ctx, pod)
	}
	if client.IgnoreAlreadyExists(err) != nil {
		return stall.New(stall.ServiceNotReady, "The pod of the suggestion service cannot be created: %v", err)
	}
	return errStarting
}

// whyNotReady returns nil for a pod that can be called.
func whyNotReady(pod *corev1.Pod, now time.Time) error {
	problem := ""
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue && pod.DeletionTimestamp == nil {
			return nil
		}
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			problem = "is not scheduled: " + c.Message
		}
	}
	if _, waiting := kube.StuckContainer(pod); waiting != nil {
		problem = fmt.Sprintf("cannot start: %s: %s", waiting.Reason, waiting.Message)
	}
	for _, status := range pod.Status.ContainerStatuses {
		if exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); exit != nil {
			// The message is the end of its log.
			problem = fmt.Sprintf("exited with code %d (%s): %s", exit.ExitCode, exit.Reason, strings.ToValidUTF8(exit.Message[max(0, len(exit.Message)-300):], ""))
		}
	}
	if pod.DeletionTimestamp != nil || (problem == "" && now.Sub(pod.CreationTimestamp.Time) < slowSearch) {
		return errStarting
	}
	return stall.New(stall.ServiceNotReady, "The suggestion service in pod %s %s", pod.Name,
		cmp.Or(problem, fmt.Sprintf("does not listen on port %d yet. It may be pulling its image: see its events", suggestion.Port)))
}

// stopService deletes the pod of an experiment that needs no more points.
func (r *Reconciler) stopService(ctx context.Context, exp *v1beta1.Experiment) error {
	pod := &corev1.Pod{}
	err := r.clients.Live.Get(ctx, serviceKey(exp), pod)
	if err == nil && metav1.IsControlledBy(pod, exp) {
		err = r.clients.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete the pod of the suggestion service: %w", err)
	}
	return nil
}

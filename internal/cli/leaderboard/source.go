package leaderboard

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/katib/triallogs"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// refresh is the minimum time between two boards of a watch.
const refresh = 200 * time.Millisecond

// Source reads one Experiment and its trials from a cluster.
type Source struct {
	client          rest.Interface
	pods            corev1client.PodsGetter
	namespace, name string
}

// NewSource makes no request yet.
func NewSource(config *rest.Config, namespace, name string) (*Source, error) {
	pods, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion = "/apis", &v1beta1.GroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(kube.Scheme()).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Source{client: client, pods: pods, namespace: namespace, name: name}, nil
}

func (s *Source) trials() *cache.ListWatch {
	return cache.NewFilteredListWatchFromClient(s.client, "trials", s.namespace, func(options *metav1.ListOptions) {
		options.LabelSelector = labels.Set{v1beta1.LabelExperimentName: s.name}.String()
	})
}

func (s *Source) get(ctx context.Context, resource string, into runtime.Object) error {
	return s.client.Get().Namespace(s.namespace).Resource(resource).Name(s.name).Do(ctx).Into(into)
}

// Resolve turns to a Trial's Experiment if the name is that of a Trial and of no Experiment. It then returns the name.
func (s *Source) Resolve(ctx context.Context) (trialName string) {
	trial := &v1beta1.Trial{}
	// Read reports any error.
	if apierrors.IsNotFound(s.get(ctx, "experiments", &v1beta1.Experiment{})) && s.get(ctx, "trials", trial) == nil {
		s.name = cmp.Or(trial.Labels[v1beta1.LabelExperimentName], s.name)
	}
	return trial.Name
}

// ReadLastLines gives a trial that has stored no lines those of its pod, if that is still there.
func (s *Source) ReadLastLines(ctx context.Context, t *Trial) (err error) {
	collection := t.object.Status.Collection
	if t.LastLines != "" || collection == nil || len(collection.Logs) == 0 {
		return nil
	}
	run := triallogs.Run{Pod: collection.Logs[len(collection.Logs)-1].Pod, Container: t.object.Spec.PrimaryContainerName}
	if t.LastLines, err = triallogs.LastLines(ctx, triallogs.OpenWith(s.pods), s.namespace, run); apierrors.IsNotFound(err) {
		return fmt.Errorf("pod %s is gone: trialTemplate.retain keeps the pods of trials that have ended", run.Pod)
	}
	return err
}

// Read returns the current board.
func (s *Source) Read(ctx context.Context) (*Board, error) {
	exp := &v1beta1.Experiment{}
	switch err := s.get(ctx, "experiments", exp); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("namespace %s has no Experiment %s: `kubectl get experiments -A` lists them, and -n chooses the namespace", s.namespace, s.name)
	case err != nil:
		return nil, fmt.Errorf("reading the Experiment: %w", err)
	case stored.Problem(exp) != "":
		return nil, fmt.Errorf("the Experiment cannot be read: %s", stored.Problem(exp))
	}
	return s.boardOf(ctx, exp)
}

func (s *Source) boardOf(ctx context.Context, exp *v1beta1.Experiment) (*Board, error) {
	var trials []*v1beta1.Trial
	err := kube.Each(ctx, s.trials().ListWithContext, metav1.ListOptions{}, func(trial *v1beta1.Trial) { trials = append(trials, trial) })
	if err != nil {
		return nil, fmt.Errorf("listing the trials: %w", err)
	}
	return New(exp, trials, time.Now()), nil
}

// Watch shows a board at each change until the Experiment ends, is deleted, or ctx ends.
// It returns the last board that it showed, even with an error.
func (s *Source) Watch(ctx context.Context, show func(*Board)) (*Board, error) {
	// Read first, because an informer would retry forever after a wrong name or a missing permission.
	board, err := s.Read(ctx)
	if err != nil {
		return nil, err
	}
	if show(board); board.Ended() {
		return board, nil
	}
	var informers sync.WaitGroup
	defer informers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := make(chan struct{}, 1)
	watch := func(source *cache.ListWatch, object runtime.Object) (cache.Store, cache.InformerSynced) {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: source, ObjectType: object, Handler: kube.Signal(changed)})
		informers.Go(func() { informer.RunWithContext(ctx) })
		return store, informer.HasSynced
	}
	experiments, experimentsSynced := watch(cache.NewListWatchFromClient(s.client, "experiments", s.namespace, fields.OneTermEqualSelector("metadata.name", s.name)), &v1beta1.Experiment{})
	trials, trialsSynced := watch(s.trials(), &v1beta1.Trial{})

	for cache.WaitForCacheSync(ctx.Done(), experimentsSynced, trialsSynced) {
		current := items[*v1beta1.Experiment](experiments)
		if len(current) == 0 || current[0].UID != board.uid {
			return board, fmt.Errorf("the Experiment %s was deleted", s.name)
		}
		if board = New(current[0], items[*v1beta1.Trial](trials), time.Now()); board.Ended() {
			// The trials' watch may be behind the Experiment's.
			final, err := s.boardOf(ctx, current[0])
			if err != nil {
				return board, err
			}
			show(final)
			return final, nil
		}
		show(board)
		if !await(ctx, time.After(refresh)) || !await(ctx, changed) {
			break
		}
	}
	return board, fmt.Errorf("stopped watching before the Experiment ended: %w", context.Cause(ctx))
}

// await reports whether the channel delivered before ctx ended.
func await[T any](ctx context.Context, c <-chan T) bool {
	select {
	case <-c:
		return true
	case <-ctx.Done():
		return false
	}
}

func items[T runtime.Object](store cache.Store) (all []T) {
	for _, item := range store.List() {
		all = append(all, item.(T))
	}
	return all
}

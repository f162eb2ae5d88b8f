package leaderboard

import (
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
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// refresh is the minimum time between two boards of a watch.
const refresh = 200 * time.Millisecond

// Source reads one Experiment and its trials from a cluster.
type Source struct {
	client              rest.Interface
	namespace, name     string
	experiments, trials *cache.ListWatch
}

// NewSource makes no request yet.
func NewSource(config *rest.Config, namespace, name string) (*Source, error) {
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion = "/apis", &v1beta1.GroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(kube.Scheme()).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Source{
		client: client, namespace: namespace, name: name,
		experiments: cache.NewListWatchFromClient(client, "experiments", namespace, fields.OneTermEqualSelector("metadata.name", name)),
		trials: cache.NewFilteredListWatchFromClient(client, "trials", namespace, func(options *metav1.ListOptions) {
			options.LabelSelector = labels.Set{v1beta1.LabelExperimentName: name}.String()
		}),
	}, nil
}

// Read returns the current board.
func (s *Source) Read(ctx context.Context) (*Board, error) {
	exp := &v1beta1.Experiment{}
	switch err := s.client.Get().Namespace(s.namespace).Resource("experiments").Name(s.name).Do(ctx).Into(exp); {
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
	err := kube.Each(ctx, s.trials.ListWithContext, metav1.ListOptions{}, func(trial *v1beta1.Trial) { trials = append(trials, trial) })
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
	experiments, experimentsSynced := watch(s.experiments, &v1beta1.Experiment{})
	trials, trialsSynced := watch(s.trials, &v1beta1.Trial{})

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

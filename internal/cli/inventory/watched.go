package inventory

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// idleLimit is how long a watch outlives the last use of its query.
	idleLimit = 2 * time.Minute
	// retryInterval is short and fixed, unlike an informer's, because a person is waiting for the cluster to come back.
	retryInterval = 2 * time.Second
)

// Watched is a Lister that starts a watch at the first use of a query, and answers from memory after that.
type Watched struct {
	cluster *Cluster
	pulse   pulse
	// life ends all watches.
	life  context.Context
	mu    sync.Mutex
	feeds map[Query]*feed
}

// Watch returns a Lister whose watches end with ctx.
func (c *Cluster) Watch(ctx context.Context) *Watched {
	return &Watched{cluster: c, pulse: pulse{client: c.root}, life: logr.NewContext(ctx, logr.Discard()), feeds: map[Query]*feed{}}
}

// Start begins to read the queries side by side, for later calls of List.
func (w *Watched) Start(queries ...Query) {
	for _, query := range queries {
		w.feed(query)
	}
}

// List waits for the first answer to the query. It fails for as long as the cluster refuses the query or cannot be reached.
func (w *Watched) List(ctx context.Context, query Query) ([]client.Object, error) {
	f := w.feed(query)
	if err := w.pulse.check(w.life); err != nil {
		return nil, err
	}
	select {
	case <-f.answered:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err != nil {
		return nil, f.err
	}
	items := f.List()
	objects := make([]client.Object, len(items))
	for i, item := range items {
		objects[i] = item.(client.Object)
	}
	return objects, nil
}

func (w *Watched) feed(query Query) *feed {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f := w.feeds[query]; f != nil && f.idle.Stop() {
		f.idle.Reset(idleLimit)
		return f
	}
	ctx, stop := context.WithCancel(w.life)
	f := &feed{answered: make(chan struct{}), transform: func(object any) (any, error) { return trim(object.(client.Object), query.Kind), nil }}
	f.Store = cache.NewStore(cache.MetaNamespaceKeyFunc, cache.WithTransformer(f.transform))
	f.idle = time.AfterFunc(idleLimit, func() {
		stop()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.feeds[query] == f {
			delete(w.feeds, query)
		}
	})
	w.feeds[query] = f
	go f.run(ctx, w.cluster, query)
	return f
}

// feed is the objects of one query, as a reflector's store.
type feed struct {
	cache.Store
	transform cache.TransformFunc
	idle      *time.Timer
	// answered is closed at the first list or error.
	answered chan struct{}
	once     sync.Once
	// listed is set once the current reflector has filled the store.
	listed bool

	mu  sync.Mutex
	err error
}

// Transformer lets the reflector trim the objects of its first list as they arrive.
func (f *feed) Transformer() cache.TransformFunc { return f.transform }

func (f *feed) Replace(items []any, version string) error {
	err := f.Store.Replace(items, version)
	f.listed = true
	f.answer(err)
	return err
}

func (f *feed) answer(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = err
	f.once.Do(func() { close(f.answered) })
}

func (f *feed) run(ctx context.Context, cluster *Cluster, query Query) {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return cluster.page(ctx, query, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := cluster.watch(ctx, query, options)
			if err != nil {
				// A reflector would retry a refused connection by itself, ever more slowly, if it knew it for one.
				return nil, errors.New(err.Error())
			}
			return events, nil
		},
	}
	for {
		f.listed = false
		// Only a list that fails is an error. So a user who may list but not watch still gets each change, a little later.
		if err := cache.NewReflector(source, nil, f, 0).ListAndWatchWithContext(ctx); err != nil && !f.listed {
			// The reflector's own words name a Go type.
			f.answer(cmp.Or(errors.Unwrap(err), err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryInterval):
		}
	}
}

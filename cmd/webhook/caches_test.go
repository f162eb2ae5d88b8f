package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/controllers"
	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/stored"
	"github.com/usher/usher/internal/testing/testenv"
)

var (
	goTypes = kube.Scheme()
	podKind = corev1.SchemeGroupVersion.WithKind("Pod")
	// otherCached are the kinds that each component caches besides the custom ones that it needs.
	otherCached = map[string][]schema.GroupVersionKind{
		"placement":   {podKind},
		"spark":       {podKind},
		"experiments": {podKind, {Group: "kubeflow.org", Version: "v1", Kind: "PyTorchJob"}},
		"mirroring":   {corev1.SchemeGroupVersion.WithKind("Endpoints"), discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")},
	}
)

// FuzzStoredObjects has every cache watch and list an object, with another tenant's behind it.
// The second must arrive, at no more cost than the first one's size warrants.
func FuzzStoredObjects(f *testing.F) {
	var caches []*fedCache
	for _, component := range newComponents(f, nil) {
		for _, kind := range append(otherCached[component.Name], component.Leader.Needs...) {
			caches = append(caches, newFedCache(f, component.Leader.Cache, kind))
		}
	}
	for _, object := range append(seedObjects(f),
		manifestJSON(f, examples+"spark-pi.yaml", `{"spec": {"executor": {"instances": 3000000000}}}`),
		manifestJSON(f, examples+"spark-pi.yaml", `{"spec": {"volumes": [{"emptyDir": {"sizeLimit": "1e-99999999"}}]}}`),
		[]byte(`{"status": {"startTime": "2026-01-01t00:00:00z"}}`),
	) {
		f.Add(object, uint16(0), uint16(0))
	}
	f.Fuzz(func(t *testing.T, object []byte, pick, times uint16) {
		object, _ = widen(object, pick, times)
		for _, c := range caches {
			if asStored, ok := c.store(object); ok {
				checkCost(t, len(asStored), func() { c.deliver(t, asStored) })
			}
		}
	})
}

// fedCache is a component's real cache of one kind, behind an API server that sends what it is fed.
type fedCache struct {
	kind    schema.GroupVersionKind
	live    client.Client
	events  chan string
	arrived chan string

	mu      sync.Mutex
	items   string
	version int
}

func newFedCache(f *testing.F, options cache.Options, kind schema.GroupVersionKind) *fedCache {
	c := &fedCache{kind: kind, events: make(chan string), arrived: make(chan string, 1)}
	api := httptest.NewServer(c)
	f.Cleanup(api.Close)
	own := meta.NewDefaultRESTMapper(nil)
	own.Add(kind, meta.RESTScopeNamespace)
	config, mapper := stored.Guard(&rest.Config{Host: api.URL, QPS: -1}), meta.RESTMapper(own)
	if goTypes.Recognizes(kind) {
		mapper = testrestmapper.TestOnlyStaticRESTMapper(goTypes)
	} else {
		options.ByObject = nil
	}
	options.Scheme, options.Mapper, options.ByObject = goTypes, mapper, maps.Clone(options.ByObject)
	options.NewInformer = controllers.NewInformer
	objects, err := cache.New(config, options)
	testenv.Must(f, err)
	c.live, err = client.New(config, client.Options{Scheme: goTypes, Mapper: mapper})
	testenv.Must(f, err)
	informer, err := objects.GetInformer(f.Context(), c.empty("").(client.Object))
	testenv.Must(f, err)
	notify := func(object any) {
		if object := object.(client.Object); object.GetName() == "behind" {
			c.arrived <- object.GetResourceVersion()
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: notify, UpdateFunc: func(_, object any) { notify(object) }})
	testenv.Must(f, err)
	// It ends only with its context.
	ctx := f.Context()
	go func() { _ = objects.Start(ctx) }()
	return c
}

func (c *fedCache) empty(suffix string) any {
	kind := c.kind.GroupVersion().WithKind(c.kind.Kind + suffix)
	if typed, err := goTypes.New(kind); err == nil {
		return typed
	}
	content := map[string]any{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind}
	if suffix != "" {
		return &unstructured.UnstructuredList{Object: content}
	}
	return &unstructured.Unstructured{Object: content}
}

func (c *fedCache) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch query := r.URL.Query(); {
	case query.Has("sendInitialEvents"):
		http.Error(w, "list first", http.StatusBadRequest)
	case query.Has("watch"):
		for http.NewResponseController(w).Flush() == nil {
			select {
			case object := <-c.events:
				fmt.Fprintf(w, `{"type":"MODIFIED","object":%s}`+"\n", object)
			case <-r.Context().Done():
				return
			}
		}
	default:
		c.mu.Lock()
		defer c.mu.Unlock()
		fmt.Fprintf(w, `{"apiVersion":%q,"items":[%s],"kind":"%sList","metadata":{"resourceVersion":"1"}}`, c.kind.GroupVersion(), c.items, c.kind.Kind)
	}
}

// store returns the fields of an object that an API server would have stored, if it would. It takes any
// JSON for a custom resource, and for one of its own kinds only what the type holds. Metadata is its own.
func (c *fedCache) store(object []byte) (fields string, ok bool) {
	var tree map[string]any
	if json.Unmarshal(object, &tree) != nil || tree == nil {
		return "", false
	}
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		delete(tree, key)
	}
	tree["padding"] = true
	text, err := json.Marshal(tree)
	isBuiltIn := goTypes.Recognizes(c.kind) && !kube.CustomScheme().Recognizes(c.kind)
	if err != nil || isBuiltIn && len(decode.JSON(text, c.empty(""), nil)) > 0 {
		return "", false
	}
	return string(text[1 : len(text)-1]), true
}

func (c *fedCache) deliver(t *testing.T, fields string) {
	object := func(name, fields string) string {
		c.version++
		return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,"metadata":{"namespace":"team","name":%[3]q,"uid":%[3]q,"resourceVersion":"%d"},%s}`,
			c.kind.GroupVersion(), c.kind.Kind, name, c.version+1, fields)
	}
	fuzzed, behind := object("fuzzed", fields), object("behind", `"padding":true`)
	timeout := time.After(testenv.Timeout)
	for _, sent := range []string{fuzzed, behind} {
		select {
		case c.events <- sent:
		case <-timeout:
			t.Fatalf("the cache of %s no longer watches", c.kind.Kind)
		}
	}
	for want, got := gjson.Get(behind, "metadata.resourceVersion").Str, ""; got != want; {
		select {
		case got = <-c.arrived:
		case <-timeout:
			t.Fatalf("the cache of %s did not get past the object", c.kind.Kind)
		}
	}

	c.mu.Lock()
	c.items = fuzzed + "," + behind
	c.mu.Unlock()
	list := c.empty("List").(client.ObjectList)
	if err := c.live.List(t.Context(), list); err != nil || meta.LenList(list) != 2 {
		t.Fatalf("a list of %s has %d of 2 objects: %v", c.kind.Kind, meta.LenList(list), err)
	}
}

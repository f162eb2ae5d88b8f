// Package inventory reads a cluster's objects for commands that look at many kinds: once, or by watches that keep them current.
package inventory

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/stored"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// The kinds that the commands know by name.
var (
	Pod         = corev1.SchemeGroupVersion.WithKind("Pod")
	Event       = corev1.SchemeGroupVersion.WithKind("Event")
	Node        = corev1.SchemeGroupVersion.WithKind("Node")
	Namespace   = corev1.SchemeGroupVersion.WithKind("Namespace")
	Application = spark.GroupVersion.WithKind(spark.SparkApplicationKind)
	Schedule    = spark.GroupVersion.WithKind(spark.ScheduledSparkApplicationKind)
	Connect     = v1alpha1.GroupVersion.WithKind(v1alpha1.SparkConnectKind)
	Experiment  = katib.GroupVersion.WithKind("Experiment")
	Trial       = katib.GroupVersion.WithKind("Trial")
)

var ownKinds = kube.CustomScheme()

// Form is the Go type in which objects are read.
type Form int

// The forms.
const (
	// Typed is the kind's own type, or Unstructured if it has none here.
	Typed Form = iota
	Metadata
	Unstructured
)

// Query selects objects of one kind.
type Query struct {
	Kind schema.GroupVersionKind
	Form Form
	// Namespace is empty for all. Labels and Fields are selectors.
	Namespace, Labels, Fields string
}

// Named selects one object.
func Named(kind schema.GroupVersionKind, namespace, name string) Query {
	return Query{Kind: kind, Namespace: namespace, Fields: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// Lister answers queries, in no order. The objects are shared, so do not change them.
type Lister interface {
	List(context.Context, Query) ([]client.Object, error)
}

// All returns the objects of a query as their type.
func All[T client.Object](ctx context.Context, lister Lister, query Query) ([]T, error) {
	objects, err := lister.List(ctx, query)
	typed := make([]T, len(objects))
	for i, object := range objects {
		typed[i] = object.(T)
	}
	return typed, err
}

// NotInstalled reports whether a list failed because the cluster does not serve the kind.
func NotInstalled(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }

// Cluster is a Lister that makes a request for each query.
type Cluster struct {
	client client.WithWatch
	// root has no guard against objects that cannot be decoded.
	root rest.Interface
}

// New makes no request yet.
func New(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	c, err := client.NewWithWatch(stored.Guard(config), client.Options{Scheme: kube.Scheme()})
	return &Cluster{c, core.RESTClient()}, err
}

// Get reads one object, which takes no right to list.
func (c *Cluster) Get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (client.Object, error) {
	object := empty[client.Object](c, kind, Typed, &unstructured.Unstructured{}, nil)
	err := c.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object, err
}

// List implements Lister.
func (c *Cluster) List(ctx context.Context, query Query) (objects []client.Object, err error) {
	page := func(ctx context.Context, options metav1.ListOptions) (client.ObjectList, error) {
		return c.page(ctx, query, options)
	}
	if err := kube.Each(ctx, page, metav1.ListOptions{}, func(object client.Object) { objects = append(objects, trim(object, query.Kind)) }); err != nil {
		return nil, err
	}
	return objects, nil
}

func (c *Cluster) page(ctx context.Context, query Query, options metav1.ListOptions) (client.ObjectList, error) {
	list := c.emptyList(query)
	return list, c.client.List(ctx, list, query.options(options))
}

func (c *Cluster) watch(ctx context.Context, query Query, options metav1.ListOptions) (watch.Interface, error) {
	object, err := ownKinds.New(query.Kind)
	if err != nil || query.Form != Typed {
		return c.client.Watch(ctx, c.emptyList(query), query.options(options))
	}
	resource, _ := meta.UnsafeGuessKindToResource(query.Kind)
	options.Watch = true
	body, err := c.root.Get().AbsPath("/apis", resource.Group, resource.Version).Namespace(query.Namespace).Resource(resource.Resource).
		VersionedParams(query.options(options).Raw, clientscheme.ParameterCodec).SetHeader("Accept", "application/json").Stream(ctx)
	if err != nil {
		return nil, err
	}
	return watch.NewStreamWatcherWithLogger(logr.Discard(), stored.Events(body, ownKinds, object), apierrors.NewClientErrorReporter(http.StatusInternalServerError, "GET", "")), nil
}

func (q Query) options(raw metav1.ListOptions) *client.ListOptions {
	raw.LabelSelector, raw.FieldSelector = q.Labels, q.Fields
	return &client.ListOptions{Namespace: q.Namespace, Limit: raw.Limit, Continue: raw.Continue, Raw: &raw}
}

func (c *Cluster) emptyList(query Query) client.ObjectList {
	kind := query.Kind.GroupVersion().WithKind(query.Kind.Kind + "List")
	return empty[client.ObjectList](c, kind, query.Form, &unstructured.UnstructuredList{}, &metav1.PartialObjectMetadataList{})
}

func empty[T interface{ GetObjectKind() schema.ObjectKind }](c *Cluster, kind schema.GroupVersionKind, form Form, untyped, metadata T) T {
	object := untyped
	if typed, err := c.client.Scheme().New(kind); form == Typed && err == nil {
		object = typed.(T)
	} else if form == Metadata {
		object = metadata
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	return object
}

// trim drops the bulky parts that no command reads, and sets the kind, which a typed client leaves out.
func trim(object client.Object, kind schema.GroupVersionKind) client.Object {
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetManagedFields(nil)
	if annotations := object.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		object.SetAnnotations(annotations)
	}
	if pod, ok := object.(*corev1.Pod); ok {
		pod.Spec.Volumes = nil
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i, c := range containers {
				containers[i] = corev1.Container{Name: c.Name, Image: c.Image, RestartPolicy: c.RestartPolicy}
			}
		}
	}
	return object
}

// Gap says why the objects of a query are missing from an answer.
func (q Query) Gap(err error) string {
	if apierrors.IsForbidden(err) {
		return fmt.Sprintf("%ss were not checked, because you may not list them.", q.Kind.Kind)
	}
	return fmt.Sprintf("%ss were not checked: %v.", q.Kind.Kind, err)
}

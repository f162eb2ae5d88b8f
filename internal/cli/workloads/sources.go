package workloads

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/internal/kube"
	"github.com/usher/usher/internal/kube/manifest"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

var (
	configMaps = corev1.SchemeGroupVersion.WithResource("configmaps")

	listed = []schema.GroupVersionResource{
		corev1.SchemeGroupVersion.WithResource("pods"),
		corev1.SchemeGroupVersion.WithResource("replicationcontrollers"),
		corev1.SchemeGroupVersion.WithResource("serviceaccounts"),
		appsv1.SchemeGroupVersion.WithResource("daemonsets"),
		appsv1.SchemeGroupVersion.WithResource("deployments"),
		appsv1.SchemeGroupVersion.WithResource("replicasets"),
		appsv1.SchemeGroupVersion.WithResource("statefulsets"),
		batchv1.SchemeGroupVersion.WithResource("cronjobs"),
		batchv1.SchemeGroupVersion.WithResource("jobs"),
		spark.GroupVersion.WithResource("scheduledsparkapplications"),
		spark.GroupVersion.WithResource("sparkapplications"),
		v1alpha1.GroupVersion.WithResource("sparkconnects"),
		katib.GroupVersion.WithResource("experiments"),
		katib.GroupVersion.WithResource("trials"),
	}
)

// InCluster finds the workloads of a namespace, or of all if it is empty. It lists in pages. A kind that the user may
// not list is a warning, and it is an error only if the user may list no kind.
// If sparkDefaults is nil, those of the installed Usher apply.
func InCluster(ctx context.Context, client dynamic.Interface, namespace string, sparkDefaults *spark.SparkApplicationSpec) (Found, error) {
	c := clusterCollector(ctx, client, sparkDefaults)
	var forbidden error
	listedAny := false
	for _, resource := range listed {
		err := kube.Each(ctx, client.Resource(resource).Namespace(namespace).List, metav1.ListOptions{}, func(item *unstructured.Unstructured) {
			c.add(ctx, item, "")
		})
		switch {
		case err == nil:
			listedAny = true
		case apierrors.IsForbidden(err):
			forbidden = cmp.Or(forbidden, err)
			c.warn("%s are left out: you may not list them", resource.GroupResource())
		case apierrors.IsNotFound(err) && resource.Group != corev1.GroupName:
			// Its CRD is not installed.
		default:
			return Found{}, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
		}
	}
	if !listedAny {
		return Found{}, forbidden
	}
	return c.finish(), nil
}

func clusterCollector(ctx context.Context, client dynamic.Interface, sparkDefaults *spark.SparkApplicationSpec) *collector {
	c := newCollector(configMapsOf(client), sparkDefaults)
	if sparkDefaults == nil {
		c.clusterDefaults = sync.OnceValues(func() (*spark.SparkApplicationSpec, error) { return installedDefaults(ctx, client) })
	}
	return c
}

// configMapsOf reads each ConfigMap once, when a workload names it.
func configMapsOf(client dynamic.Interface) trialspec.ConfigMapGetter {
	type answer struct {
		object *unstructured.Unstructured
		err    error
	}
	answers := map[types.NamespacedName]answer{}
	return func(ctx context.Context, namespace, name string) (*corev1.ConfigMap, error) {
		key := types.NamespacedName{Namespace: namespace, Name: name}
		a, asked := answers[key]
		if !asked {
			a.object, a.err = client.Resource(configMaps).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
			answers[key] = a
		}
		if a.err != nil {
			return nil, a.err
		}
		return asConfigMap(a.object)
	}
}

// InManifests finds the workloads among objects. If namespace is not empty, it leaves out the objects that name another.
func InManifests(ctx context.Context, objects []*manifest.Object, namespace string, sparkDefaults *spark.SparkApplicationSpec) Found {
	c := newCollector(manifest.ConfigMapsAmong(objects).Get, sparkDefaults)
	for _, object := range objects {
		if own := object.GetNamespace(); namespace == "" || own == "" || own == namespace {
			c.add(ctx, &object.Unstructured, object.Source)
		}
	}
	return c.finish()
}

func asConfigMap(object *unstructured.Unstructured) (*corev1.ConfigMap, error) {
	var configMap corev1.ConfigMap
	if err := convert(object.Object, &configMap); err != nil {
		return nil, err
	}
	return &configMap, nil
}

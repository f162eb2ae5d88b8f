package doctor

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/internal/modes"
	katibv1beta1 "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	sparkv1beta2 "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// customKind is one of our kinds.
type customKind struct {
	component string
	resource  schema.GroupVersionResource
	goType    reflect.Type
}

func (k customKind) crdName() string { return k.resource.GroupResource().String() }

// connects are the one kind that Usher runs without, and runs with the Spark operator's CRD.
var connects = v1alpha1.GroupVersion.WithResource("sparkconnects")

var customKinds = []customKind{
	{spark, sparkv1beta2.GroupVersion.WithResource("sparkapplications"), reflect.TypeFor[sparkv1beta2.SparkApplication]()},
	{spark, sparkv1beta2.GroupVersion.WithResource("scheduledsparkapplications"), reflect.TypeFor[sparkv1beta2.ScheduledSparkApplication]()},
	{spark, connects, reflect.TypeFor[v1alpha1.SparkConnect]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("experiments"), reflect.TypeFor[katibv1beta1.Experiment]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("trials"), reflect.TypeFor[katibv1beta1.Trial]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("suggestions"), reflect.TypeFor[katibv1beta1.Suggestion]()},
}

// evaluateCRDs calls evaluate for the CRD of each kind whose component is on, and collects the findings.
// The CRD is nil if it is missing.
func (c *checker) evaluateCRDs(ctx context.Context, evaluate func(customKind, *apiextensionsv1.CustomResourceDefinition) []Finding) (problems []Finding) {
	for _, kind := range customKinds {
		if c.Components[kind.component].is(modes.Off) {
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := c.client.Get(ctx, client.ObjectKey{Name: kind.crdName()}, crd); apierrors.IsNotFound(err) {
			crd = nil
		} else if err != nil {
			return append(problems, unknown("read the CRDs", err))
		}
		problems = append(problems, evaluate(kind, crd)...)
	}
	return problems
}

func (c *checker) checkCRDs(ctx context.Context) []Finding {
	return orElse(c.evaluateCRDs(ctx, c.evaluateCRD), passed("the kinds of each component are served"))
}

func (c *checker) evaluateCRD(kind customKind, crd *apiextensionsv1.CustomResourceDefinition) []Finding {
	const install = "apply the chart with crds.install=true, or its files/crds with `kubectl apply --server-side`"
	name, version := kind.crdName(), kind.resource.Version
	full, fix := c.Components[kind.component].is(modes.Full), install
	if !full {
		fix = "install or upgrade the upstream operator, which owns the CRD in this mode, or set " + kind.component + ".mode to full or off"
	}
	switch {
	case crd == nil && kind.resource == connects && !full:
		return nil
	case crd == nil && kind.resource == connects:
		return []Finding{warning("the CRD %s is missing, so no Spark Connect server can be created", name).fix(install)}
	case crd == nil:
		return []Finding{failed("the CRD %s is missing", name).fix("%s", fix)}
	case crd.DeletionTimestamp != nil:
		return []Finding{failed("the CRD %s is being deleted, so no object of it can be created", name).
			fix("remove the finalizers of the objects that `kubectl get %s -A` still lists, then %s", name, fix)}
	case !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established):
		return []Finding{failed("the CRD %s is not established", name).fix("resolve the conflict that `kubectl describe crd %s` names", name)}
	case !apihelpers.HasServedCRDVersion(crd, version):
		return []Finding{failed("the CRD %s does not serve %s", name, version).fix("%s", fix)}
	case !full:
		return nil
	}
	served := crd.Spec.Versions[slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version })]
	if served.Subresources == nil || served.Subresources.Status == nil {
		return []Finding{failed("the CRD %s has no status subresource", name).fix(install)}
	}
	if served.Schema == nil || served.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	// A warning, since this program may be newer than the installation.
	if lost := pruned(kind.goType, served.Schema.OpenAPIV3Schema, ""); len(lost) > 0 {
		return []Finding{warning("the CRD %s is an upstream or older version, and drops the fields %s", name, summarize(lost)).fix(install)}
	}
	return nil
}

// pruned returns the paths of the fields of one of our structs that the API server would drop under a schema.
// It does not look inside Kubernetes' own types.
func pruned(t reflect.Type, s *apiextensionsv1.JSONSchemaProps, path string) (lost []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := shape.Of(field.Type).Go
		isOurs := inner.Kind() == reflect.Struct && inner.PkgPath() == t.PkgPath()
		switch property, known := s.Properties[name]; {
		case name == "" && isOurs:
			lost = append(lost, pruned(inner, s, path)...)
		case known && isOurs:
			lost = append(lost, pruned(inner, &property, path+name+".")...)
		case !known && !ptr.Deref(s.XPreserveUnknownFields, false) && !slices.Contains([]string{"", "-", "metadata"}, name):
			lost = append(lost, path+name)
		}
	}
	slices.Sort(lost)
	return lost
}

// checkCRDOwners looks for CRDs that would stop `helm install`, and for those that it would leave missing.
func (c *checker) checkCRDOwners(ctx context.Context) []Finding {
	return orElse(c.evaluateCRDs(ctx, func(kind customKind, crd *apiextensionsv1.CustomResourceDefinition) []Finding {
		switch {
		case !c.Components[kind.component].is(modes.Full):
			return c.evaluateCRD(kind, crd)
		case crd != nil && kind.resource != connects && crd.Labels["app.kubernetes.io/name"] != objectName:
			return []Finding{warning("the CRD %s exists and is not the chart's, so Helm will refuse to install it", kind.crdName()).
				fix("take it over with `helm install --take-ownership`, or set crds.install=false")}
		}
		return nil
	}), passed("no CRD conflicts with the chart"))
}

package doctor

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/modes"
	katibv1beta1 "github.com/usher/usher/pkg/apis/katib/v1beta1"
	sparkv1beta2 "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// customKind is one of our kinds.
type customKind struct {
	job      string
	resource schema.GroupVersionResource
	goType   reflect.Type
}

func (k customKind) crdName() string { return k.resource.GroupResource().String() }

var customKinds = []customKind{
	{spark, sparkv1beta2.GroupVersion.WithResource("sparkapplications"), reflect.TypeFor[sparkv1beta2.SparkApplication]()},
	{spark, sparkv1beta2.GroupVersion.WithResource("scheduledsparkapplications"), reflect.TypeFor[sparkv1beta2.ScheduledSparkApplication]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("experiments"), reflect.TypeFor[katibv1beta1.Experiment]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("trials"), reflect.TypeFor[katibv1beta1.Trial]()},
	{experiments, katibv1beta1.GroupVersion.WithResource("suggestions"), reflect.TypeFor[katibv1beta1.Suggestion]()},
}

// judgeCRDs collects what judge says of the CRD of each kind whose job is on. The CRD is nil if it is missing.
func (e *exam) judgeCRDs(ctx context.Context, judge func(customKind, *apiextensionsv1.CustomResourceDefinition) []Finding) (problems []Finding) {
	for _, kind := range customKinds {
		if e.Jobs[kind.job].is(modes.Off) {
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := e.client.Get(ctx, client.ObjectKey{Name: kind.crdName()}, crd); apierrors.IsNotFound(err) {
			crd = nil
		} else if err != nil {
			return append(problems, unknown("read the CRDs", err))
		}
		problems = append(problems, judge(kind, crd)...)
	}
	return problems
}

func (e *exam) checkCRDs(ctx context.Context) []Finding {
	return orElse(e.judgeCRDs(ctx, e.judgeCRD), passed("each job's kinds are served"))
}

func (e *exam) judgeCRD(kind customKind, crd *apiextensionsv1.CustomResourceDefinition) []Finding {
	const install = "apply the chart with crds.install=true, or its files/crds with `kubectl apply --server-side`"
	name, version := kind.crdName(), kind.resource.Version
	full, mend := e.Jobs[kind.job].is(modes.Full), install
	if !full {
		mend = "install or upgrade the peer, whose CRD it is in this mode, or set " + kind.job + ".mode to full or off"
	}
	switch {
	case crd == nil:
		return []Finding{failed("the CRD %s is missing", name).mend("%s", mend)}
	case crd.DeletionTimestamp != nil:
		return []Finding{failed("the CRD %s is being deleted, so no object of it can be created", name).
			mend("remove the finalizers of the objects that `kubectl get %s -A` still lists, then %s", name, mend)}
	case !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established):
		return []Finding{failed("the CRD %s is not established", name).mend("resolve the conflict that `kubectl describe crd %s` names", name)}
	case !apihelpers.HasServedCRDVersion(crd, version):
		return []Finding{failed("the CRD %s does not serve %s", name, version).mend("%s", mend)}
	case !full:
		return nil
	}
	served := crd.Spec.Versions[slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version })]
	if served.Subresources == nil || served.Subresources.Status == nil {
		return []Finding{failed("the CRD %s has no status subresource", name).mend(install)}
	}
	if served.Schema == nil || served.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	// A warning, since this program may be newer than the installation.
	if lost := pruned(kind.goType, served.Schema.OpenAPIV3Schema, ""); len(lost) > 0 {
		return []Finding{warning("the CRD %s is a peer's or an older one, and drops the fields %s", name, some(lost)).mend(install)}
	}
	return nil
}

// pruned returns the paths of the fields of one of our structs that the API server would drop under a schema.
func pruned(t reflect.Type, s *apiextensionsv1.JSONSchemaProps, path string) (lost []string) {
	fields := jsonFields(t)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		inner := fields[name]
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch property, known := s.Properties[name]; {
		case !known && !ptr.Deref(s.XPreserveUnknownFields, false) && name != "metadata":
			lost = append(lost, path+name)
		case known && inner.Kind() == reflect.Struct && inner.PkgPath() == t.PkgPath():
			lost = append(lost, pruned(inner, &property, path+name+".")...)
		}
	}
	return lost
}

func jsonFields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous && field.Type.PkgPath() == t.PkgPath():
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}

// checkCRDOwners looks for CRDs that would stop `helm install`, and for those that it would leave missing.
func (e *exam) checkCRDOwners(ctx context.Context) []Finding {
	return orElse(e.judgeCRDs(ctx, func(kind customKind, crd *apiextensionsv1.CustomResourceDefinition) []Finding {
		switch {
		case !e.Jobs[kind.job].is(modes.Full):
			return e.judgeCRD(kind, crd)
		case crd != nil && crd.Labels["app.kubernetes.io/name"] != objectName:
			return []Finding{warning("the CRD %s exists and is not the chart's, so Helm will refuse to install it", kind.crdName()).
				mend("take it over with `helm install --take-ownership`, or set crds.install=false")}
		}
		return nil
	}), passed("no CRD is in the way"))
}

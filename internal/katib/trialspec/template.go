package trialspec

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

var (
	placeholder = regexp.MustCompile(`\$\{trialParameters\.([^{}\n]*)\}`)

	templatePath = field.NewPath("spec", "trialTemplate")
)

// Template is a parsed trial template. It is safe for concurrent use.
type Template struct {
	// Path is where messages place the manifest's fields.
	Path *field.Path
	// Size is about how many bytes the manifest has in JSON, before it is filled.
	Size int
	// Lookalikes are the paths of the strings that contain what was probably meant to be a placeholder.
	Lookalikes []*field.Path
	// ShellCommand is the path of the container for which Usher adds a shell, or nil.
	ShellCommand *field.Path

	spec      *v1beta1.TrialTemplate
	namespace string
	kind      schema.GroupVersionKind
	// root is the manifest, with a *slot in place of each string that holds placeholders.
	root  map[string]any
	slots []*slot
	// references holds what each declared placeholder stands for.
	references map[string]reference
	keepWhole  bool
	// searchesArchitecture is set if the values are an algorithm's own, which writes JSON with single quotes.
	searchesArchitecture bool
}

// Parse parses exp's template: its trialSpec if it has one, and otherwise text, which is that of its ConfigMap.
// Along with errors it returns a Template if the manifest's kind could be read, to be examined but not rendered.
// What the errors quote of the manifest is in their BadValue, for Redact to take out.
func Parse(exp *v1beta1.Experiment, text string) (*Template, field.ErrorList) {
	t := &Template{spec: exp.Spec.TrialTemplate, namespace: exp.Namespace, searchesArchitecture: exp.Spec.NasConfig != nil}
	var manifest map[string]any
	var err error
	if t.spec.TrialSpec != nil {
		t.Path, manifest = templatePath.Child("trialSpec"), t.spec.TrialSpec.Object
	} else {
		t.Path = templatePath.Child("configMap").Key(t.spec.ConfigMap.TemplatePath)
		manifest, err = parseYAML(text)
	}
	if err != nil {
		return nil, field.ErrorList{field.Invalid(t.Path, field.OmitValueType{}, err.Error())}
	}
	var limitErr *field.Error
	if t.Size, limitErr = checkLimits(manifest, t.Path, MaxTemplateBytes); limitErr != nil {
		return nil, field.ErrorList{limitErr}
	}

	kindErrs := t.readKind(manifest)
	errs := slices.Concat(kindErrs, t.checkMetadata(manifest), checkLabels(exp.Labels, maxLabels))
	c := compiler{}
	t.root = c.object(manifest, typeOfKind(t.kind.GroupKind()), t.Path)
	t.slots, t.Lookalikes = c.slots, c.lookalikes
	errs = fielderrors.First(slices.Concat(errs, c.errs, t.bindReferences(), t.applyShellRule(c.containers, collector.IsPushed(exp.Spec.MetricsCollectorSpec))))
	if len(kindErrs) > 0 {
		return nil, errs
	}
	return t, errs
}

// GroupVersionKind returns the kind of the template's jobs.
func (t *Template) GroupVersionKind() schema.GroupVersionKind { return t.kind }

// Redact takes the quoted values out of errors about a template that is kept in a ConfigMap,
// because the user who sees the errors may have no right to read that ConfigMap.
func Redact(spec *v1beta1.TrialTemplate, errs field.ErrorList) field.ErrorList {
	if spec.TrialSpec != nil {
		return errs
	}
	inside := templatePath.Child("configMap").String() + "["
	for _, err := range errs {
		if strings.HasPrefix(err.Field, inside) {
			err.BadValue = field.OmitValueType{}
		}
	}
	return errs
}

func (t *Template) readKind(manifest map[string]any) (errs field.ErrorList) {
	read := func(key, example string) string {
		value, _ := literal(manifest[key])
		if manifest[key] == nil || manifest[key] == "" {
			errs = append(errs, field.Required(t.Path.Child(key), "say what a trial runs, such as "+example))
		} else if value == "" || placeholder.MatchString(value) {
			errs = append(errs, field.Invalid(t.Path.Child(key), manifest[key],
				"must be a string with no placeholder, as the right to create the kind is checked once, at admission"))
		}
		return value
	}
	apiVersion, kind := read("apiVersion", "batch/v1"), read("kind", "Job")
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil || (apiVersion != "" && version.Version == "") {
		errs = append(errs, field.Invalid(t.Path.Child("apiVersion"), apiVersion, "must be a group and a version, such as batch/v1"))
	}
	t.kind = version.WithKind(kind)
	return errs
}

func (t *Template) checkMetadata(manifest map[string]any) (errs field.ErrorList) {
	path := t.Path.Child("metadata")
	metadata, ok := manifest["metadata"].(map[string]any)
	if !ok && manifest["metadata"] != nil {
		return field.ErrorList{field.TypeInvalid(path, field.OmitValueType{}, "must be an object")}
	}
	for _, key := range []string{"name", "namespace"} {
		if value := metadata[key]; value != nil && value != "" {
			errs = append(errs, field.Invalid(path.Child(key), value, "remove it: each job takes the "+key+" of its Trial"))
		}
	}
	return errs
}

// metadataValue returns a label or an annotation of the manifest.
func (t *Template) metadataValue(group, key string) (any, bool) {
	value, found, _ := unstructured.NestedFieldNoCopy(t.root, "metadata", group, key)
	return value, found
}

// literal returns the text of a string that is not yet compiled.
func literal(node any) (string, bool) {
	if text, ok := node.(bare); ok {
		return string(text), true
	}
	text, ok := node.(string)
	return text, ok
}

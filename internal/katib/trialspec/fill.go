package trialspec

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/decode"
	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/shape"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// A slot is a string that holds placeholders. texts has what comes before, between and after its uses.
type slot struct {
	path  *field.Path
	shape shape.Type
	bare  bool
	texts []string
	uses  []use
	// env is set in a container's command, arguments and variables, where the kubelet expands $(NAME).
	env *environment
	// splits is set for a word of the primary container that Katib's shell would split at a value's blanks.
	splits bool
}

// A use is one occurrence of a placeholder.
type use struct {
	name    string
	quoting quoting
}

// Render returns the job of one trial, for the Trial's runSpec. An error means that this point cannot run.
func (t *Template) Render(trialName string, assignments []v1beta1.ParameterAssignment) (*v1beta1.Manifest, error) {
	job, errs := t.Fill(trialName, assignments)
	if len(errs) > 0 {
		return nil, Redact(t.spec, errs).ToAggregate()
	}
	return &v1beta1.Manifest{Unstructured: *job}, nil
}

// Fill is Render for validation. Along with errors about single values it returns the job, without those values.
func (t *Template) Fill(trialName string, assignments []v1beta1.ParameterAssignment) (*unstructured.Unstructured, field.ErrorList) {
	assigned := make(map[string]string, len(assignments))
	for _, assignment := range assignments {
		assigned[assignment.Name] = assignment.Value
	}
	f := filler{Template: t, values: make(map[string]string, len(t.references))}
	for name, ref := range t.references {
		switch value, ok := assigned[ref.parameter]; {
		case ref.trialName:
			f.values[name] = trialName
		case ref.parameter == "":
			f.values[name] = ref.constant
		case ok:
			f.values[name] = value
		}
	}
	job := &unstructured.Unstructured{Object: mapTree(t.root, func(key string) string { return key }, f.leaf).(map[string]any)}
	if _, err := measure(job.Object, MaxTemplateBytes); err != nil || f.size > MaxTemplateBytes {
		return nil, field.ErrorList{field.Invalid(t.Path, field.OmitValueType{}, "once filled, "+errTooLarge.Error())}
	}
	metadata := child(job.Object, "metadata")
	metadata["name"], metadata["namespace"] = trialName, t.namespace
	if t.ShellCommand != nil {
		child(metadata, "annotations")[AnnotationShell] = "true"
	}
	return job, fielderrors.First(f.errs)
}

// child returns the object under key, and creates it if there is none.
func child(parent map[string]any, key string) map[string]any {
	object, ok := parent[key].(map[string]any)
	if !ok {
		object = map[string]any{}
		parent[key] = object
	}
	return object
}

type filler struct {
	*Template
	values map[string]string
	// size counts the bytes of the values, so that filling stops before a long value is repeated too often.
	size int
	errs field.ErrorList
}

func (f *filler) leaf(node any) any {
	s, isSlot := node.(*slot)
	if !isSlot {
		return node
	}
	value, err := f.slot(s)
	if err != nil {
		f.errs = append(f.errs, err)
	}
	return value
}

// mapTree returns a copy of a manifest, or a part of one, with each key and each scalar replaced.
// It visits keys in order, so that errors have a stable order.
func mapTree(node any, key func(string) string, leaf func(any) any) any {
	switch node := node.(type) {
	case map[string]any:
		object := make(map[string]any, len(node))
		for _, name := range slices.Sorted(maps.Keys(node)) {
			object[key(name)] = mapTree(node[name], key, leaf)
		}
		return object
	case []any:
		list := make([]any, 0, len(node))
		for _, element := range node {
			element = mapTree(element, key, leaf)
			if split, ok := element.(splitWords); ok {
				list = append(list, split...)
			} else {
				list = append(list, element)
			}
		}
		return list
	}
	return leaf(node)
}

func (f *filler) slot(s *slot) (any, *field.Error) {
	var text strings.Builder
	split := s.splits && !f.keepWhole && !slices.ContainsFunc(s.uses, func(u use) bool { return !isPlainWords(f.values[u.name]) })
	for i, use := range s.uses {
		value, ok := f.values[use.name]
		if !ok {
			return nil, field.Invalid(s.path, "${trialParameters."+use.name+"}", "has no value in this trial")
		}
		if f.size += len(value); f.size > MaxTemplateBytes {
			return nil, nil
		}
		checked := value
		if f.searchesArchitecture && use.quoting == doubleQuoted {
			checked = strings.ReplaceAll(value, "'", "")
		}
		if err := use.quoting.check(checked); err != nil && !split {
			return nil, field.Invalid(s.path, value, err.Error())
		}
		text.WriteString(s.texts[i])
		text.WriteString(s.env.escape(value))
	}
	text.WriteString(s.texts[len(s.uses)])
	if split {
		return splitAtBlanks(text.String()), nil
	}
	value, ok := s.convert(text.String())
	if !ok {
		return nil, field.TypeInvalid(s.path, text.String(), s.shape.Rule(text.String()))
	}
	return value, nil
}

// convert gives the filled text the type of the slot's field.
func (s *slot) convert(text string) (any, bool) {
	switch {
	case s.shape.IsInteger():
		number, ok := parseInteger(text)
		return number, ok && !s.shape.Go.OverflowInt(number)
	case s.shape.Is(reflect.Float64):
		return decode.Float(text)
	case s.shape.Is(reflect.Bool):
		return parseBool(text)
	case s.shape == shape.For[intstr.IntOrString]():
		if number, ok := parseInteger(text); ok {
			return number, s.shape.Accepts(number)
		}
	case s.shape.Go != nil:
		return text, s.shape.Is(reflect.String) || s.shape.Accepts(text)
	case s.bare:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number, true
		}
		if number, ok := decode.Float(text); ok {
			return number, true
		}
		if truth, ok := parseBool(text); ok {
			return truth, true
		}
	}
	return text, true
}

// parseInteger also accepts 4.0, because a discrete or stepped parameter may write 4 that way.
func parseInteger(text string) (int64, bool) {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number, true
	}
	number, ok := decode.Float(text)
	return int64(number), ok && number == math.Trunc(number) && math.Abs(number) <= 1<<53
}

func parseBool(text string) (value, ok bool) {
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

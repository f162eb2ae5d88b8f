package trialspec

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// A reference is what a placeholder stands for: a parameter, the trial's name, or else a constant.
type reference struct {
	parameter string
	trialName bool
	constant  string
}

var metadataReference = regexp.MustCompile(`^\$\{trialSpec\.(Labels|Annotations)\[(.+)\]\}$`)

// CheckDeclarations checks trialParameters against the search space, which needs no manifest.
func CheckDeclarations(exp *v1beta1.Experiment) (errs field.ErrorList) {
	path, declared := templatePath.Child("trialParameters"), exp.Spec.TrialTemplate.TrialParameters
	if len(declared) == 0 {
		return field.ErrorList{field.Required(path, "declare a placeholder for each parameter, with a name and a reference")}
	}
	parameters, names, references := sets.New[string](), sets.New[string](), sets.New[string]()
	for _, parameter := range exp.Spec.Parameters {
		parameters.Insert(parameter.Name)
	}
	for i, d := range declared {
		name, reference := path.Index(i).Child("name"), path.Index(i).Child("reference")
		switch {
		case d.Name == "":
			errs = append(errs, field.Required(name, "give the NAME of ${trialParameters.NAME}"))
		case !isPlaceholderName(d.Name):
			errs = append(errs, field.Invalid(name, d.Name, "must contain no brace or line break: give just the NAME of ${trialParameters.NAME}"))
		case names.Has(d.Name):
			errs = append(errs, field.Invalid(name, d.Name, "is declared twice: rename or remove one"))
		}
		switch {
		case d.Reference == "":
			errs = append(errs, field.Required(reference, "name an entry of spec.parameters"))
		case references.Has(d.Reference):
			errs = append(errs, field.Invalid(reference, d.Reference, "is referenced twice: declare one placeholder, and use it in both places"))
		// With no parameters, as in an architecture search, it is the algorithm that names what it assigns.
		case len(parameters) > 0 && !parameters.Has(d.Reference) && !IsJobReference(d.Reference):
			errs = append(errs, field.Invalid(reference, d.Reference, "must be the name of an entry of spec.parameters, or ${trialSpec.X} "+
				"where X is Name, Namespace, Kind, APIVersion, Labels[key] or Annotations[key]"))
		}
		names.Insert(d.Name)
		references.Insert(d.Reference)
	}
	for i, parameter := range exp.Spec.Parameters {
		if parameter.Name != "" && !references.Has(parameter.Name) {
			errs = append(errs, field.Invalid(field.NewPath("spec", "parameters").Index(i).Child("name"), parameter.Name,
				"no trial would receive it: reference it from spec.trialTemplate.trialParameters, or remove it"))
		}
	}
	return errs
}

func isPlaceholderName(name string) bool { return name != "" && !strings.ContainsAny(name, "{}\n") }

// IsJobReference reports whether a reference is to a property of the job, such as its name, and not to a parameter.
func IsJobReference(text string) bool {
	_, ok := (&Template{}).jobReferences()[text]
	return ok || metadataReference.MatchString(text)
}

func (t *Template) jobReferences() map[string]reference {
	return map[string]reference{
		"${trialSpec.Name}":       {trialName: true},
		"${trialSpec.Namespace}":  {constant: t.namespace},
		"${trialSpec.Kind}":       {constant: t.kind.Kind},
		"${trialSpec.APIVersion}": {constant: t.kind.GroupVersion().String()},
	}
}

// bindReferences matches the manifest's placeholders with their declarations.
func (t *Template) bindReferences() (errs field.ErrorList) {
	used := sets.New[string]()
	for _, slot := range t.slots {
		for _, use := range slot.uses {
			used.Insert(use.name)
		}
	}
	t.references = map[string]reference{}
	jobReferences := t.jobReferences()
	for i, d := range t.spec.TrialParameters {
		path := templatePath.Child("trialParameters").Index(i)
		if isPlaceholderName(d.Name) && !used.Has(d.Name) {
			errs = append(errs, field.Invalid(path.Child("name"), d.Name,
				fmt.Sprintf("the template never uses it: write ${trialParameters.%s} where the value belongs", d.Name)))
		}
		ref, ok := jobReferences[d.Reference]
		if match := metadataReference.FindStringSubmatch(d.Reference); match != nil {
			group := strings.ToLower(match[1])
			value, _ := t.metadataValue(group, match[2])
			if ref.constant, ok = value.(string); !ok {
				errs = append(errs, field.Invalid(path.Child("reference"), d.Reference,
					fmt.Sprintf("the template's metadata.%s must have that key, and a value with no placeholder", group)))
			}
		} else if !ok {
			ref.parameter = d.Reference
		}
		t.references[d.Name] = ref
	}
	for _, slot := range t.slots {
		for _, use := range slot.uses {
			if _, ok := t.references[use.name]; !ok {
				errs = append(errs, field.Invalid(slot.path, "${trialParameters."+use.name+"}",
					"is not declared: add it to spec.trialTemplate.trialParameters, or correct its name"))
				break
			}
		}
	}
	return errs
}

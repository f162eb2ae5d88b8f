package trialspec

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/shape"
)

// ValueChecks returns, for each parameter, a function that says why the template cannot take one of its values.
// A call's cost does not grow with the template, so every value of a long list can be tried.
func (t *Template) ValueChecks() map[string]func(value string) error {
	type requirement struct {
		parameter string
		quoting   quoting
		shape     shape.Type
		splits    bool
	}
	seen, checks := map[requirement]bool{}, map[string]func(string) error{}
	for _, s := range t.slots {
		for _, use := range s.uses {
			d := requirement{parameter: t.references[use.name].parameter, quoting: use.quoting, splits: s.splits}
			if len(s.uses) == 1 && s.texts[0] == "" && s.texts[1] == "" && !s.shape.Is(reflect.String) {
				d.shape = s.shape
			}
			if d.parameter == "" || seen[d] {
				continue
			}
			seen[d] = true
			earlier := checks[d.parameter]
			checks[d.parameter] = func(value string) error {
				if err := d.quoting.check(value); err != nil && (!d.splits || !isPlainWords(value)) {
					return fmt.Errorf("in %s, %w", s.path, err)
				}
				if _, ok := (&slot{shape: d.shape}).convert(value); !ok {
					return fmt.Errorf("it fills %s, which %s", s.path, d.shape.Rule(value))
				}
				if earlier == nil {
					return nil
				}
				return earlier(value)
			}
		}
	}
	return checks
}

// FilledFields returns the paths of the fields that hold placeholders.
func (t *Template) FilledFields() sets.Set[string] {
	paths := sets.New[string]()
	for _, s := range t.slots {
		paths.Insert(s.path.String())
	}
	return paths
}

// TypedField returns the path of a number or boolean that a placeholder fills, or nil if all are strings.
func (t *Template) TypedField() *field.Path {
	for _, s := range t.slots {
		if s.shape.IsInteger() || s.shape.Is(reflect.Float64, reflect.Bool) {
			return s.path
		}
	}
	return nil
}

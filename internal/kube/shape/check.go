package shape

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
)

// Check returns the first fields of tree that t does not have, and the first values that t could not decode.
func Check(tree any, t reflect.Type, path *field.Path) (unknown, mistyped field.ErrorList) {
	c := checker{member: func(parent Type, key string, _ any) (Type, bool) { return parent.Member(key) }}
	c.check(tree, Of(t), path)
	return c.unknown, c.mistyped
}

// A MemberFunc takes the place of Type.Member, for a caller that can tell more about a member's type from its value.
type MemberFunc func(parent Type, key string, value any) (Type, bool)

// Prune is like Check, but also sets each value of the wrong type to null, so that the rest of the object decodes.
func Prune(object map[string]any, t Type, path *field.Path, member MemberFunc) (unknown, mistyped field.ErrorList) {
	c := checker{member: member, prune: true}
	c.check(object, t, path)
	return c.unknown, c.mistyped
}

type checker struct {
	member            MemberFunc
	prune             bool
	unknown, mistyped field.ErrorList
}

// check reports whether value itself has the right type, whatever the values inside it have.
func (c *checker) check(value any, t Type, path *field.Path) bool {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case value == nil || len(c.mistyped) == fielderrors.Max && !c.prune:
	case isObject && (t.Go == nil || t.Is(reflect.Struct, reflect.Map)):
		c.checkObject(object, t, path)
	case isList && (t.Go == nil || t.Is(reflect.Slice)):
		for i, item := range list {
			if !c.check(item, t.Element(), path.Index(i)) && c.prune {
				list[i] = nil
			}
		}
	case !t.Accepts(value):
		rule := t.Rule(value)
		if _, isText := value.(string); isText && (t.IsInteger() || t.Is(reflect.Bool, reflect.Float64)) {
			rule += ", without quotes"
		} else if isObject || isList {
			value = field.OmitValueType{}
		}
		c.mistyped = fielderrors.First(append(c.mistyped, field.TypeInvalid(path, value, rule)))
		return false
	}
	return true
}

func (c *checker) checkObject(object map[string]any, t Type, path *field.Path) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch member, known := c.member(t, key, object[key]); {
		case known:
			if !c.check(object[key], member, t.MemberPath(path, key)) && c.prune {
				object[key] = nil
			}
		// Finding a similar name for every key of a large object would take seconds.
		case len(c.unknown) < fielderrors.Max:
			fix := cmp.Or(DidYouMean(key, slices.Sorted(maps.Keys(Fields(t.Go)))), "remove it, or check its indentation")
			c.unknown = append(c.unknown, field.Forbidden(path.Child(key), "unknown field: "+fix))
		}
	}
}

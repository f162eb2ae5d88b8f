package shape

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/go-faster/jx"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/quantity"
)

// CheckQuantitiesIn returns an error for each quantity over the limit in a decoded JSON value of type t, which is at path.
func CheckQuantitiesIn(tree any, t reflect.Type, path *field.Path) field.ErrorList {
	data, err := json.Marshal(tree)
	if err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	return CheckQuantities(data, t, path)
}

// CheckQuantities is CheckQuantitiesIn for encoded JSON. It reads the text as a decoder will, so it also sees
// a key that is given twice and a number that no float can hold.
func CheckQuantities(data []byte, t reflect.Type, path *field.Path) field.ErrorList {
	cached, found := places.Load(t)
	if !found {
		cached, _ = places.LoadOrStore(t, locator{}.locate(t))
	}
	start := cached.(*place)
	if start == nil {
		return nil
	}
	var c quantityChecker
	if err := c.walk(jx.DecodeBytes(data), start, path); err != nil {
		return append(c.errs, field.TypeInvalid(path, field.OmitValueType{}, "is not valid JSON"))
	}
	return c.errs
}

type quantityChecker struct{ errs field.ErrorList }

func (c *quantityChecker) walk(d *jx.Decoder, at *place, path *field.Path) error {
	switch next := d.Next(); {
	case at.isQuantity && next == jx.String:
		text, err := d.Str()
		c.inspect(text, path)
		return err
	case at.isQuantity && next == jx.Number:
		text, err := d.Raw()
		c.inspect(string(text), path)
		return err
	case next == jx.Object:
		return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			if member := at.fields[string(key)]; member != nil {
				return c.walk(d, member, path.Child(string(key)))
			}
			if at.element != nil {
				return c.walk(d, at.element, path.Key(string(key)))
			}
			return d.Skip()
		})
	case next == jx.Array && at.element != nil:
		i := -1
		return d.Arr(func(d *jx.Decoder) error {
			i++
			return c.walk(d, at.element, path.Index(i))
		})
	}
	return d.Skip()
}

func (c *quantityChecker) inspect(text string, path *field.Path) {
	if quantity.IsTooLarge(text) && len(c.errs) < fielderrors.Max {
		c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, quantity.ErrTooLarge.Error()))
	}
}

// A place is a type that is a quantity or holds one.
type place struct {
	isQuantity bool
	// fields are a struct's, by JSON name.
	fields map[string]*place
	// element is that of a list or a map.
	element *place
}

var places sync.Map

// A locator remembers the structs that it has seen, since a type may contain itself.
type locator map[reflect.Type]*place

// locate returns nil for a type that holds no quantity.
func (l locator) locate(t reflect.Type) *place {
	if seen, found := l[t]; found {
		return seen
	}
	var at *place
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[resource.Quantity]():
		at = &place{isQuantity: true}
	case kind == reflect.Pointer:
		at = l.locate(t.Elem())
	case kind == reflect.Slice || kind == reflect.Map:
		if element := l.locate(t.Elem()); element != nil {
			at = &place{element: element}
		}
	case kind == reflect.Struct:
		at = &place{fields: map[string]*place{}}
		l[t] = at
		for name, fieldType := range Fields(t) {
			if member := l.locate(fieldType); member != nil {
				at.fields[name] = member
			}
		}
		if len(at.fields) == 0 {
			at, l[t] = nil, nil
		}
	}
	return at
}

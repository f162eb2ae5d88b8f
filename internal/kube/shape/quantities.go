package quantity

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/go-faster/jx"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
)

// Check returns an error for each quantity past the limit in a decoded JSON value of type t, which is at path.
func Check(tree any, t reflect.Type, path *field.Path) field.ErrorList {
	data, err := json.Marshal(tree)
	if err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	return CheckJSON(data, t, path)
}

// CheckJSON is Check for encoded JSON. It reads the text as a decoder will, so it also sees
// a key that is given twice and a number that no float can hold.
func CheckJSON(data []byte, t reflect.Type, path *field.Path) field.ErrorList {
	cached, found := places.Load(t)
	if !found {
		cached, _ = places.LoadOrStore(t, locator{}.locate(t))
	}
	start := cached.(*place)
	if start == nil {
		return nil
	}
	var c checker
	if err := c.walk(jx.DecodeBytes(data), start, path); err != nil {
		return append(c.errs, field.TypeInvalid(path, field.OmitValueType{}, "is not valid JSON"))
	}
	return c.errs
}

type checker struct{ errs field.ErrorList }

func (c *checker) walk(d *jx.Decoder, at *place, path *field.Path) error {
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

func (c *checker) inspect(text string, path *field.Path) {
	if IsTooLarge(text) && len(c.errs) < fielderrors.Max {
		c.errs = append(c.errs, field.Invalid(path, field.OmitValueType{}, ErrTooLarge.Error()))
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

// A locator remembers the structs that it has met, since a type may hold itself.
type locator map[reflect.Type]*place

// locate returns nil for a type that holds no quantity.
func (l locator) locate(t reflect.Type) *place {
	if met, found := l[t]; found {
		return met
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
		at = &place{}
		l[t] = at
		if at.fields = l.locateFields(t); len(at.fields) == 0 {
			at, l[t] = nil, nil
		}
	}
	return at
}

func (l locator) locateFields(t reflect.Type) map[string]*place {
	fields := map[string]*place{}
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "-" || !f.IsExported() && !f.Anonymous {
			continue
		}
		switch member := l.locate(f.Type); {
		case member == nil:
		case name != "":
			fields[name] = member
		case f.Anonymous:
			maps.Copy(fields, member.fields)
		default:
			fields[f.Name] = member
		}
	}
	return fields
}

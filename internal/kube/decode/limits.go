package decode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-faster/jx"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// The limits on one object. An item of three bytes, "{},", can decode to a struct of hundreds,
// and every message about a value repeats the keys above it.
const (
	maxDepth    = 200
	maxItems    = 30_000
	maxValues   = 300_000
	maxKeyBytes = 2048

	// shownDepth is how much of a path an error gives.
	shownDepth = 8
)

// CheckLimits returns an error if data, which is at path, is over a limit or is not JSON.
func CheckLimits(data []byte, path *field.Path) field.ErrorList {
	var c counter
	err := c.walk(jx.DecodeBytes(data), 0)
	if err == nil {
		return nil
	}
	if c.problem == "" {
		return field.ErrorList{field.TypeInvalid(orObject(path), field.OmitValueType{}, "is not valid JSON")}
	}
	for _, step := range slices.Backward(c.steps) {
		path = step(path)
	}
	return field.ErrorList{field.Forbidden(orObject(path), c.problem)}
}

var errOverLimit = errors.New("over a limit")

type counter struct {
	items, values int
	problem       string
	// steps lead to the problem, innermost first. They are added only after an error, so a valid object does not pay for them.
	steps []func(*field.Path) *field.Path
}

func (c *counter) refuse(format string, limit int) error {
	c.problem = fmt.Sprintf(format, limit)
	return errOverLimit
}

func (c *counter) walk(d *jx.Decoder, depth int) error {
	switch c.values++; {
	case depth > maxDepth:
		return c.refuse("is nested more than %d levels deep: flatten it", maxDepth)
	case c.values > maxValues:
		return c.refuse("takes the object past %d values: move data into a volume", maxValues)
	case c.items > maxItems:
		return c.refuse("takes the object past %d list items in all: move data into a volume", maxItems)
	}
	switch d.Next() {
	case jx.Object:
		return d.ObjBytes(func(d *jx.Decoder, key []byte) error {
			if len(key) > maxKeyBytes {
				return c.refuse("has a key of more than %d bytes: shorten it", maxKeyBytes)
			}
			err := c.walk(d, depth+1)
			if err != nil && depth < shownDepth {
				c.steps = append(c.steps, func(path *field.Path) *field.Path { return path.Child(string(key)) })
			}
			return err
		})
	case jx.Array:
		next := 0
		return d.Arr(func(d *jx.Decoder) error {
			index := next
			next, c.items = next+1, c.items+1
			err := c.walk(d, depth+1)
			if err != nil && depth < shownDepth {
				c.steps = append(c.steps, func(path *field.Path) *field.Path { return path.Index(index) })
			}
			return err
		})
	default:
		return d.Skip()
	}
}

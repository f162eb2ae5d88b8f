package podreview

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxItems bounds the items of all the lists that are kept. Decoded, an item is far larger than its JSON.
const maxItems = 4096

// A LimitError tells why a pod is too large to be placed.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// A shapeError holds the path of a value that is not JSON of the right type.
type shapeError string

func (e shapeError) Error() string {
	return cmp.Or(strings.TrimPrefix(string(e), "."), "it") + " is not JSON of the expected type"
}

// errUnexpected gets its path as it is returned through each enclosing object.
var errUnexpected error = shapeError("")

// A decoder reads JSON values as encoding/json would, for which null is the same as absent.
type decoder struct {
	data []byte
	// at is the offset of what is still to be read.
	at            int
	depth         int
	items         int
	affinityBytes int
	storage       *Storage
}

// take reads a byte of punctuation, if it is next.
func (d *decoder) take(want byte) bool {
	c, at := peek(d.data, d.at)
	if c == want {
		d.at = at + 1
	}
	return c == want
}

// isNull reports whether the next value starts like null.
func (d *decoder) isNull() bool {
	c, _ := peek(d.data, d.at)
	return c == 'n'
}

// raw reads any value, and returns it still encoded.
func (d *decoder) raw() ([]byte, error) {
	start, end := d.at, skipValue(d.data, d.at, d.depth)
	if end == invalid {
		return nil, errUnexpected
	}
	d.at = end
	return d.data[start:end], nil
}

func (d *decoder) skip() error {
	_, err := d.raw()
	return err
}

// unquote reads a string. The result may be part of the body.
func (d *decoder) unquote() ([]byte, error) {
	if !d.take('"') {
		return nil, errUnexpected
	}
	start, end := d.at, skipPlain(d.data, d.at)
	if end < len(d.data) && d.data[end] == '"' {
		d.at = end + 1
		return d.data[start:end], nil
	}
	d.at--
	var unescaped string
	quoted, err := d.raw()
	if err == nil {
		err = json.Unmarshal(quoted, &unescaped)
	}
	return []byte(unescaped), err
}

// each calls read at each member of an object or item of an array.
func (d *decoder) each(opener, closer byte, read func() error) error {
	if d.isNull() {
		return d.skip()
	}
	if !d.take(opener) {
		return errUnexpected
	}
	d.depth++
	for first := true; !d.take(closer); first = false {
		if !first && !d.take(',') {
			return errUnexpected
		}
		if err := read(); err != nil {
			return err
		}
	}
	d.depth--
	return nil
}

func (d *decoder) object(field func(key []byte) error) error {
	return d.each('{', '}', func() error {
		key, err := d.unquote()
		if err != nil || !d.take(':') {
			return errUnexpected
		}
		if err = field(key); err == nil {
			return nil
		}
		if path, ok := errors.AsType[shapeError](err); ok {
			return shapeError(fmt.Sprintf(".%.64s%s", key, string(path)))
		}
		return err
	})
}

// pick reads the given keys of a map of strings, and returns the encoded size of all its members.
func (d *decoder) pick(into *map[string]string, keys ...string) (size int, err error) {
	if !d.isNull() {
		*into = map[string]string{}
	}
	start := d.at
	err = d.object(func(key []byte) error {
		for _, wanted := range keys {
			if string(key) == wanted {
				var value string
				err := text(d, &value)
				(*into)[wanted] = value
				return err
			}
		}
		return d.skip()
	})
	return d.at - start, err
}

func text[S ~string](d *decoder, into *S) error {
	if d.isNull() {
		return d.skip()
	}
	value, err := d.unquote()
	*into = S(value)
	return err
}

func (d *decoder) boolean(into *bool) error {
	switch first, _ := peek(d.data, d.at); first {
	case 't', 'f':
		*into = first == 't'
	case 'n':
	default:
		return errUnexpected
	}
	return d.skip()
}

// member reads one string of an object.
func member[S ~string](d *decoder, name string, into *S) error {
	return d.object(func(key []byte) error {
		if string(key) == name {
			return text(d, into)
		}
		return d.skip()
	})
}

func optional[T any](d *decoder, into **T, read func(*T) error) error {
	if d.isNull() {
		return d.skip()
	}
	*into = new(T)
	return read(*into)
}

func list[T any](d *decoder, into *[]T, read func(*T) error) error {
	return d.each('[', ']', func() error {
		if d.items++; d.items > maxItems {
			return LimitError(fmt.Sprintf("it has over %d containers, tolerations, affinity terms and other items", maxItems))
		}
		var item T
		*into = append(*into, item)
		return read(&(*into)[len(*into)-1])
	})
}

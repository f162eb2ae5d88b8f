// Package quantity keeps expensive resource quantities away from the Kubernetes parser. That parser works
// with numbers of any size, so a short text such as 1e-999999999 costs it minutes and gigabytes.
package quantity

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	maxLength         = 63
	maxExponentDigits = 3
)

// ErrTooLarge is the error of a quantity that is over the limit.
var ErrTooLarge = errors.New("must have at most 63 characters and an exponent of at most 3 digits: write one such as 500m or 2Gi")

// Parse is resource.ParseQuantity within the limit. It ignores space around the text, as a JSON decoder does.
func Parse(text string) (resource.Quantity, error) {
	if IsTooLarge(text) {
		return resource.Quantity{}, ErrTooLarge
	}
	return resource.ParseQuantity(strings.TrimSpace(text))
}

// IsTooLarge reports whether text is over the limit. It need not be a valid quantity.
func IsTooLarge(text string) bool {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return true
	}
	at := strings.IndexAny(text, "eE")
	return at >= 0 && len(strings.TrimLeft(text[at+1:], "+-")) > maxExponentDigits
}

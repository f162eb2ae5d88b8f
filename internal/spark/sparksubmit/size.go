package sparksubmit

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/usher/usher/internal/kube/quantity"
)

const (
	mebibyte = 1 << 20
	// maxSize keeps a sum of sizes far from overflow.
	maxSize = 1 << 50
)

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]*)$`)

	sizeUnits = map[string]int64{
		"b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20,
		"g": 1 << 30, "gb": 1 << 30, "t": 1 << 40, "tb": 1 << 40, "p": 1 << 50, "pb": 1 << 50,
	}
)

// parseSize reads a size in Spark's notation, and returns bytes. A number with no unit is multiplied by defaultUnit.
func parseSize(text string, defaultUnit int64) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRight(text, "bkmgtp")
	unit, known := sizeUnits[text[len(number):]]
	if number == text {
		unit, known = defaultUnit, true
	}
	count, err := strconv.ParseUint(number, 10, 64)
	switch {
	case !known || errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("is not a size that Spark reads: write a whole number and k, m, g or t, such as %s", suggestSize(text))
	case err != nil || count > uint64(maxSize/unit):
		return 0, errors.New("must be at most 1p")
	}
	return int64(count) * unit, nil
}

// suggestSize rewrites what was probably meant, as in 2Gi or 1.5g, in Spark's notation.
func suggestSize(text string) string {
	if parts := sizePattern.FindStringSubmatch(text); parts != nil {
		count, _ := strconv.ParseFloat(parts[1], 64)
		size := count * float64(sizeUnits[strings.Replace(parts[2], "i", "", 1)])
		switch mebibytes := int64(math.Ceil(min(size, maxSize) / mebibyte)); {
		case mebibytes > 0 && mebibytes%1024 == 0:
			return fmt.Sprintf("%dg", mebibytes/1024)
		case mebibytes > 0:
			return fmt.Sprintf("%dm", mebibytes)
		}
	}
	return "512m or 2g"
}

// parseMemoryLimit reads Spark's units and Kubernetes' own. Spark's come first, so 512m means mebibytes and not a fraction of a byte.
func parseMemoryLimit(text string) (resource.Quantity, error) {
	if parts := sizePattern.FindStringSubmatch(strings.ToLower(text)); parts != nil && sizeUnits[parts[2]] > 1 {
		text = parts[1] + strings.ToUpper(parts[2][:1]) + "i"
	}
	limit, err := parseQuantity(text)
	if err != nil {
		return limit, errors.New("is not a size: write one such as 4g or 4Gi")
	}
	return limit, nil
}

func parseQuantity(text string) (resource.Quantity, error) {
	switch parsed, err := quantity.Parse(text); {
	case errors.Is(err, quantity.ErrTooLarge):
		return resource.Quantity{}, err
	case err == nil && parsed.Sign() >= 0:
		return parsed, nil
	}
	return resource.Quantity{}, errors.New("is not a Kubernetes quantity of 0 or more: write one such as 2, 0.5 or 500m")
}

// Package trialmetrics finds metrics in the lines that a trial prints, and sums them up in a form that is small
// enough to keep in the Trial's status and resume from.
package trialmetrics

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// MaxLineBytes is how much of a line is searched.
const MaxLineBytes = 64 << 10

// A lineFormat calls found with a line's names and values, and returns the time that it claims for itself, or the zero time.
type lineFormat func(ctx context.Context, line []byte, found func(name, value string)) (time.Time, error)

// UsesDefaultFilter reports whether a collector looks for name=value.
func UsesDefaultFilter(spec *v1beta1.MetricsCollectorSpec) bool {
	isJSON, filters, err := readCollector(spec)
	return err == nil && !isJSON && len(filters) == 0
}

func readCollector(spec *v1beta1.MetricsCollectorSpec) (isJSON bool, filters []string, err error) {
	kind, source := v1beta1.StdOutCollector, &v1beta1.SourceSpec{}
	if spec != nil && spec.Collector != nil {
		kind = spec.Collector.Kind
	}
	if spec != nil && spec.Source != nil {
		source = spec.Source
	}
	if kind != v1beta1.StdOutCollector && kind != v1beta1.FileCollector {
		return false, nil, fmt.Errorf("the %s metrics collector needs Katib's controller: use StdOut or File", kind)
	}
	if source.Filter != nil {
		filters = source.Filter.MetricsFormat
	}
	return kind == v1beta1.FileCollector && source.FileSystemPath != nil && source.FileSystemPath.Format == v1beta1.JSONFormat, filters, nil
}

func formatOf(spec *v1beta1.MetricsCollectorSpec) (lineFormat, error) {
	isJSON, expressions, err := readCollector(spec)
	switch {
	case err != nil:
		return nil, err
	case isJSON:
		return jsonFormat, nil
	case len(expressions) == 0:
		return textFormat([]filter{defaultFilter}), nil
	}
	filters, errs := compileFilters(expressions, field.NewPath("filter", "metricsFormat"))
	if len(errs) > 0 {
		return nil, errs[0]
	}
	return textFormat(filters), nil
}

func textFormat(filters []filter) lineFormat {
	return func(ctx context.Context, line []byte, found func(name, value string)) (time.Time, error) {
		for _, filter := range filters {
			if err := filter.search(ctx, line, func(at []int) {
				// A value that reaches the limit may have lost its last digits.
				if at[2] >= 0 && at[4] >= 0 && at[5] != MaxLineBytes {
					found(strings.TrimSpace(string(line[at[2]:at[3]])), string(line[at[4]:at[5]]))
				}
			}); err != nil {
				return time.Time{}, err
			}
		}
		first, _, _ := bytes.Cut(line, []byte(" "))
		return parseTime(string(first)), nil
	}
}

// notFinite matches what Python writes for such a number. It is not JSON, yet the line's other metrics are still good.
var notFinite = regexp.MustCompile(`:\s*-?(NaN|Infinity)`)

func jsonFormat(_ context.Context, line []byte, found func(name, value string)) (time.Time, error) {
	var object gjson.Result
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) {
		object = gjson.ParseBytes(notFinite.ReplaceAll(line, []byte(":null")))
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if value.Type == gjson.Number {
			found(key.Str, value.Raw)
		} else {
			found(key.Str, value.Str)
		}
		return true
	})
	return jsonTime(object.Get("timestamp")), nil
}

func jsonTime(value gjson.Result) time.Time {
	const year10000 = 253402300800 // RFC 3339, in which the time is stored, ends here.
	if value.Type == gjson.Number && value.Num > 0 && value.Num < year10000 {
		seconds, fraction := math.Modf(value.Num)
		return time.Unix(int64(seconds), int64(fraction*1e9)).UTC()
	}
	return parseTime(value.Str)
}

func parseTime(text string) time.Time {
	var t time.Time
	if err := t.UnmarshalText([]byte(text)); err != nil {
		return time.Time{}
	}
	return t
}

func parseFinite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return 0, false
	}
	return value, true
}

// formatNumber writes the shortest text that reads back exactly, with no exponent at everyday sizes.
func formatNumber(value float64) string {
	if size := math.Abs(value); size >= 1e-6 && size < 1e21 {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

package collector

import (
	"bytes"
	"context"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// MaxLineBytes is how much of a line is searched.
const MaxLineBytes = 64 << 10

// Format says how metrics are written in the lines of a log.
type Format struct {
	// JSON is set if each line is an object whose keys are the names of metrics. Filters are then not used.
	JSON bool
	// Filters are the regular expressions that find metrics in text. If there are none, name=value is looked for.
	Filters []string
	// Events is set if each line is an EventLine, and Pushed if there is no log to read. Neither has a Parser.
	Events, Pushed bool
}

// A Parser calls found with each name and value in a line. It returns the line's own timestamp, or the zero time.
type Parser func(ctx context.Context, line []byte, found func(name, value string)) (time.Time, error)

// Parser returns the parser for the format, if it has one. It fails if a filter is invalid.
func (f Format) Parser() (Parser, error) {
	switch {
	case f.Events, f.Pushed:
		return nil, nil
	case f.JSON:
		return parseJSON, nil
	case len(f.Filters) == 0:
		return textParser([]filter{defaultFilter}), nil
	}
	filters, errs := compileFilters(f.Filters, field.NewPath("filter", "metricsFormat"))
	if len(errs) > 0 {
		return nil, errs[0]
	}
	return textParser(filters), nil
}

// IsDefault reports whether metrics are found by the default filter.
func (f Format) IsDefault() bool { return !f.JSON && !f.Events && !f.Pushed && len(f.Filters) == 0 }

// CannotFind reports whether the format uses the default filter, and that filter never matches a metric of this name.
func (f Format) CannotFind(name string) bool {
	if !f.IsDefault() {
		return false
	}
	match := defaultFilter.first.FindStringSubmatch(name + "=1")
	return match == nil || match[1] != name
}

func textParser(filters []filter) Parser {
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

// notFinite matches what Python writes for such a number. It is not JSON until it is put in quotes.
var notFinite = regexp.MustCompile(`":\s*(-?(?:NaN|Infinity))`)

func parseJSON(_ context.Context, line []byte, found func(name, value string)) (time.Time, error) {
	var object gjson.Result
	if line = bytes.TrimSpace(line); bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) {
		object = gjson.ParseBytes(notFinite.ReplaceAll(line, []byte(`":"$1"`)))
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

// parseTime returns the zero time for a text that is not a time.
func parseTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339, text)
	return t
}

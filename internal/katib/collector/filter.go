package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"strconv"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Limits on a collector's filters.
const (
	maxFilters      = 32
	maxFilterBytes  = 1024
	maxFilterGroups = 32
	// These three are for all the filters together.
	maxInstructions     = 4000
	maxUnicodeClasses   = 64
	maxFoldedCharacters = 1 << 19

	// maxSearchedBytes bounds what one filter reads of one line. After each match it starts again, and a filter
	// such as (a)(.*z)? looks at the whole rest of the line every time.
	maxSearchedBytes = 8 * MaxLineBytes
	// quickSteps is the work, some milliseconds, that a search may do without checking its context.
	quickSteps = 1 << 20
)

// ErrExpensiveLine is returned for a line whose search was stopped because it took too much work.
var ErrExpensiveLine = errors.New("the filters read it or match it too many times: print shorter lines, or narrow a .* in filter.metricsFormat")

// A filter is a regular expression whose first two groups are a metric's name and value.
type filter struct {
	first *regexp.Regexp
	// later takes one more character in front, so that ^ and \b keep their meaning in the middle of a line.
	later *regexp.Regexp
	// instructions is about the most steps that a search takes for one character.
	instructions int
}

// defaultFilter never looks far past a match, so it needs no bound.
var defaultFilter = filter{first: regexp.MustCompile(`([\w|./-]+)\s*=\s*([+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[Ee][+-]?\d+)?|(?i:nan|inf|infinity)\b))`)}

func filtersOf(source *v1beta1.SourceSpec) []string {
	return cmp.Or(source.Filter, &v1beta1.FilterSpec{}).MetricsFormat
}

func compileFilters(expressions []string, path *field.Path) (filters []filter, errs field.ErrorList) {
	if len(expressions) > maxFilters {
		return nil, field.ErrorList{field.TooMany(path, len(expressions), maxFilters)}
	}
	var total filterCost
	for i, expr := range expressions {
		if len(expr) > maxFilterBytes {
			errs = append(errs, field.TooLong(path.Index(i), expr, maxFilterBytes))
		} else if compiled, err := total.compile(expr); err != nil {
			errs = append(errs, field.Invalid(path.Index(i), expr, err.Error()))
		} else {
			filters = append(filters, compiled)
		}
	}
	return filters, errs
}

// filterCost adds up what a collector's filters cost, and checks each limit before the step that would do the work.
type filterCost struct{ unicodeClasses, foldedCharacters, instructions int }

var (
	// The parser copies and sorts a Unicode class for each use.
	unicodeClass = regexp.MustCompile(`\\[pP]`)
	// Where case is ignored, it looks at every character of a range.
	ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z]*i`)
	rangeEnd    = regexp.MustCompile(`-(?:\\x\{([[:xdigit:]]+)|([^\x00-\x7f]))`)
)

// foldedCharacters returns how many characters, at most, the ranges of an expression that end past ASCII make the parser look at.
func foldedCharacters(expr string) (count int) {
	if !ignoresCase.MatchString(expr) {
		return 0
	}
	for _, match := range rangeEnd.FindAllStringSubmatch(expr, -1) {
		last, _ := utf8.DecodeRuneInString(match[2])
		if code, err := strconv.ParseInt(match[1], 16, 32); err == nil {
			last = rune(code)
		}
		// No character past the second plane has a case.
		count += int(min(last, 0x1ffff))
	}
	return count
}

func (c *filterCost) compile(expr string) (filter, error) {
	classes, folded := c.unicodeClasses+len(unicodeClass.FindAllStringIndex(expr, -1)), c.foldedCharacters+foldedCharacters(expr)
	switch {
	case classes > maxUnicodeClasses:
		return filter{}, fmt.Errorf(`the filters must together contain at most %d Unicode classes, such as \pL: use \S or [^=] in their place`, maxUnicodeClasses)
	case folded > maxFoldedCharacters:
		return filter{}, errors.New(`the filters ignore case in too many wide ranges of characters: remove (?i), or use \S or [^=] in their place`)
	}
	c.unicodeClasses, c.foldedCharacters = classes, folded
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return filter{}, fmt.Errorf("must be a regular expression in Go's syntax: %w", err)
	}
	f := filter{instructions: instructions(tree)}
	switch {
	case tree.MaxCap() < 2:
		return filter{}, errors.New(`needs two groups, the metric's name and then its value, as in (\w+): ([\d.]+)`)
	case tree.MaxCap() > maxFilterGroups:
		return filter{}, fmt.Errorf("must have at most %d groups: only the first two are read, so write the others as (?:...)", maxFilterGroups)
	case c.instructions+f.instructions > maxInstructions:
		return filter{}, errors.New("makes the filters too expensive to run on every line: use * or + in place of large counted repeats, or use fewer filters")
	}
	c.instructions += f.instructions
	// For an expression that starts with ^, the compiler would make a copy of a class for each repeat of it.
	if f.first, err = regexp.Compile(`(?:)` + expr); err != nil {
		return filter{}, err
	}
	if f.later, err = regexp.Compile(`(?s:.)(?:` + expr + `)`); err != nil {
		// A \Q with no \E has quoted the last parenthesis.
		f.later, err = regexp.Compile(`(?s:.)(?:` + expr + `\E)`)
	}
	return f, err
}

// instructions estimates the size of an expression's program, in which each counted repeat is written out.
func instructions(tree *syntax.Regexp) int {
	size := 1
	for _, sub := range tree.Sub {
		size += instructions(sub)
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return len(tree.Rune)
	case syntax.OpRepeat:
		return size * max(tree.Min, tree.Max, 1)
	}
	return size
}

// search calls found with the offsets of each match's groups, as FindAllSubmatchIndex gives them.
// Empty matches, which hold no metric, may differ.
func (f *filter) search(ctx context.Context, line []byte, found func(at []int)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if int64(len(line))*int64(len(line))*int64(f.instructions) <= quickSteps {
		for _, at := range f.first.FindAllSubmatchIndex(line, -1) {
			found(at)
		}
		return nil
	}
	reader := &meteredReader{ctx: ctx}
	for next := 0; next < len(line); {
		expr, from := f.first, 0
		if next > 0 {
			expr, from = f.later, next-1
		}
		reader.rest = line[from:]
		at := expr.FindReaderSubmatchIndex(reader)
		if at == nil || reader.err != nil {
			break
		}
		for i := range at {
			if at[i] >= 0 {
				at[i] += from
			}
		}
		found(at)
		_, width := utf8.DecodeRune(line[next:])
		next = max(at[1], next+width)
	}
	return reader.err
}

// meteredReader is the only way to stop a regular expression in the middle of a search.
type meteredReader struct {
	ctx   context.Context
	rest  []byte
	reads int
	err   error
}

func (r *meteredReader) ReadRune() (char rune, size int, err error) {
	const readsPerCheck = 32
	switch r.reads++; {
	case r.err != nil:
	case r.reads > maxSearchedBytes:
		r.err = ErrExpensiveLine
	case r.reads%readsPerCheck == 0:
		r.err = r.ctx.Err()
	}
	if r.err != nil || len(r.rest) == 0 {
		return 0, 0, io.EOF
	}
	char, size = utf8.DecodeRune(r.rest)
	r.rest = r.rest[size:]
	return char, size, nil
}

package trialspec

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxConditionBytes = 1024
	// A pattern with more stars tries every way to split a string.
	maxPatternStars = 2
)

// conditionLimits bound the characters with which a GJSON path multiplies its work.
var conditionLimits = []struct {
	characters string
	most       int
}{
	{",", 4},   // Each can double the result.
	{"[{", 5},  // A list or an object of paths is parsed again for each element that it is applied to.
	{"#@", 24}, // Each goes over the whole result.
}

var (
	safeModifiers = []string{"@this", "@keys", "@values", "@flatten", "@reverse"}

	modifier = regexp.MustCompile(`@\w+`)
	// newElements matches a literal or an object of paths after a #, where it can be applied to each element and multiply the list.
	newElements = regexp.MustCompile(`(?s)#.*[.|,:(\[][\x00- ]*(![^=%]|\{)`)
	// plainQuery matches a query whose pattern, however GJSON comes to read it, ends with the query.
	plainQuery   = regexp.MustCompile(`\([^()\[\]"\\*]*"[^()\[\]"\\]*"\)#?([.|]|$)`)
	quotedString = regexp.MustCompile(`"([^"\\]|\\.)*"`)
	escaped      = regexp.MustCompile(`\\.`)
	jsonPath     = regexp.MustCompile(`^\{?\$?\.\w|\[\?\(`)
)

// ConditionHolds evaluates a success or failure condition on a job in JSON, and returns the object that it found.
func ConditionHolds(job []byte, condition string) (gjson.Result, bool) {
	found := gjson.GetBytes(job, condition)
	if found.IsArray() {
		found = found.Get("0")
		return found, found.Exists()
	}
	return found, found.IsObject()
}

// CheckConditionSyntax finds the mistakes that GJSON does not report: it just never matches.
func CheckConditionSyntax(condition string) error {
	outline := escaped.ReplaceAllString(quotedString.ReplaceAllString(condition, ""), "")
	if jsonPath.MatchString(outline) {
		return errors.New("is JSONPath, and must be GJSON")
	}
	if strings.Contains(outline, `"`) {
		return errors.New("has a quote that is not closed")
	}
	for _, pair := range []string{"()", "[]", "{}"} {
		if strings.Count(outline, pair[:1]) != strings.Count(outline, pair[1:]) {
			return fmt.Errorf("has a %s that does not pair up", pair)
		}
	}
	return nil
}

// CheckConditionCost refuses a condition that could take many times the work of reading the job.
// It counts inside quotes too, so that it need not agree with GJSON on where they end.
func CheckConditionCost(condition string) error {
	if len(condition) > maxConditionBytes {
		return fmt.Errorf("must be at most %d bytes long", maxConditionBytes)
	}
	for _, limit := range conditionLimits {
		characters, count := strings.Split(limit.characters, ""), 0
		for _, character := range characters {
			count += strings.Count(condition, character)
		}
		if count > limit.most {
			return fmt.Errorf(`must contain at most %d of "%s", quoted text included: test fewer things`, limit.most, strings.Join(characters, `" and "`))
		}
	}
	if patternStars(condition) > maxPatternStars {
		return fmt.Errorf(`must contain at most %d of "*" in a pattern: give each part a query of its own, as in #(message%%"*a*")#|#(message%%"*b*")#`, maxPatternStars)
	}
	if newElements.MatchString(strings.ReplaceAll(condition, `@flatten:{"deep":true}`, "@flatten")) {
		return errors.New(`must build no object and no literal, such as {a} or !true, after a "#": only select, with a query such as #(type=="Complete")`)
	}
	for _, name := range modifier.FindAllString(condition, -1) {
		if gjson.ModifierExists(name[1:], nil) && !slices.Contains(safeModifiers, name) {
			return fmt.Errorf("must use no modifier but %s", strings.Join(safeModifiers, ", "))
		}
	}
	return nil
}

// patternStars returns the most stars that one pattern of a condition can have.
func patternStars(condition string) (most int) {
	rest := plainQuery.ReplaceAllStringFunc(condition, func(query string) string {
		most = max(most, strings.Count(query, "*"))
		return ""
	})
	if strings.ContainsAny(rest, "(*") || strings.Contains(rest, "#[") {
		return strings.Count(condition, "*")
	}
	return most
}

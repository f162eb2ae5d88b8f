package trialspec

import (
	"slices"
	"strings"
)

// Katib's shell makes several arguments of a value such as "--opt adam", and none of an empty one. This file does so without a shell.

const blanks = " \t"

// splitWords takes the place of one word in a container's command or arguments.
type splitWords []any

func splitAtBlanks(text string) (words splitWords) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(blanks, r) }) {
		words = append(words, word)
	}
	return words
}

// isPlainWords reports whether a shell would do nothing to a text but split it. Any other value, such as JSON, was meant to stay whole.
func isPlainWords(text string) bool {
	return !slices.ContainsFunc(splitAtBlanks(text), func(word any) bool { return unquoted.check(word.(string)) != nil })
}

// markSplitting marks the words that Katib's shell would split. words are the container's masked words.
func (c container) markSplitting(words []string, inShell bool) {
	// A script has its own rules, and words that Katib's shell would have broken were written to run without one.
	if scriptIndex(words) >= 0 || (!inShell && slices.ContainsFunc(words, shellSyntax.MatchString)) {
		return
	}
	for i, word := range c.words {
		if s, ok := word.(*slot); ok && !shellSyntax.MatchString(words[i]) && !slices.ContainsFunc(s.uses, func(u use) bool { return u.quoting == quoted || u.quoting == doubleQuoted }) {
			// After a leading NAME=, a shell would take a value's second word for the program.
			s.splits = !inShell || !shellOnly.MatchString(words[i])
		}
	}
}

// KeepingValuesWhole returns a copy of the template that splits no value.
func (t *Template) KeepingValuesWhole() *Template {
	whole := *t
	whole.keepWhole = true
	return &whole
}

// SplitsValue returns a function that reports whether a parameter's value becomes several arguments, or none.
func (t *Template) SplitsValue() func(parameter, value string) bool {
	split := map[string]bool{}
	for _, s := range t.slots {
		for _, use := range s.uses {
			if s.splits {
				split[t.references[use.name].parameter] = true
			}
		}
	}
	return func(parameter, value string) bool {
		return split[parameter] && (value == "" || strings.ContainsAny(value, blanks)) && isPlainWords(value)
	}
}

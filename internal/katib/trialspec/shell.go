package trialspec

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// AnnotationShell says whether a job's primary container's words are joined and run by a shell, as Katib
// runs them all. A template may set it to "true" or "false". If it does not, its own words decide.
const AnnotationShell = "usher.dev/shell"

// ErrShellValue marks a value that cannot pass through a shell unchanged.
var ErrShellValue = errors.New("a shell would interpret")

// quoting says whether a shell reads a placeholder's value, and if so whether it is between quotes.
type quoting int

const (
	noShell quoting = iota
	doubleQuoted
	quoted
	unquoted
)

// check says why a value would not reach the program unchanged.
func (q quoting) check(value string) error {
	// These are refused even between quotes, so that safety does not depend on how we parse a script.
	const active = "$`\\\"';&|<>\n\r"
	const activeUnquoted = " \t()*?[]{}~#"
	if i := strings.IndexAny(value, active); i >= 0 && q != noShell {
		return fmt.Errorf("%w the value's %q: pass the value in an environment variable", ErrShellValue, value[i])
	}
	if i := strings.IndexAny(value, activeUnquoted); i >= 0 && q == unquoted {
		return fmt.Errorf("%w the value's %q: put the placeholder between quotes", ErrShellValue, value[i])
	}
	return nil
}

// applyShellRule decides whether the primary container needs a shell, and marks the values that any shell will read.
func (t *Template) applyShellRule(containers []container, pushed bool) field.ErrorList {
	setting, isSet := t.metadataValue("annotations", AnnotationShell)
	if isSet && setting != "true" && setting != "false" {
		return field.ErrorList{field.Invalid(t.Path.Child("metadata", "annotations").Key(AnnotationShell),
			field.OmitValueType{}, `must be "true" or "false", in quotes`)}
	}
	if pushed && !isSet {
		// Katib's shell serves its own sidecars, and it adds none for these collectors.
		setting, isSet = "false", true
	}
	isPrimary := func(c container) bool {
		if t.kind.GroupKind() == TrainJobKind {
			return c.path.String() == t.Path.Child("spec", "trainer").String()
		}
		return c.name != "" && c.name == t.spec.PrimaryContainerName
	}
	if i := slices.IndexFunc(containers, func(c container) bool { return isPrimary(c) && needsShell(c.maskedWords(), c.joined) }); i >= 0 && !isSet {
		t.ShellCommand = containers[i].path
	}
	if setting == "true" {
		t.ShellCommand = t.Path
		if !slices.ContainsFunc(containers, isPrimary) {
			// Another controller builds the command, and we do not know from which fields.
			for _, s := range t.slots {
				for i := range s.uses {
					s.uses[i].quoting = unquoted
				}
			}
			return nil
		}
	}
	for _, c := range containers {
		words := c.maskedWords()
		if t.ShellCommand != nil && isPrimary(c) {
			markScript(c.words, c.joined().quotings)
		}
		if i := scriptIndex(words); i >= 0 && strings.Contains(words[i], valueMark) {
			markScript(c.words[i:i+1], lex(words[i]).quotings)
		}
		if isPrimary(c) && setting != "false" {
			c.markSplitting(words, t.ShellCommand != nil)
		}
	}
	return nil
}

// markScript records how the placeholders of words are quoted, given the quotings of the script that the words make up.
func markScript(words []any, quotings []quoting) {
	for _, word := range words {
		if s, ok := word.(*slot); ok {
			for i := range s.uses {
				s.uses[i].quoting = max(s.uses[i].quoting, quotings[0])
				quotings = quotings[1:]
			}
		}
	}
}

var (
	shellName       = regexp.MustCompile(`^(ba|da|a|z|k)?sh$`)
	interpreterName = regexp.MustCompile(`^((ba|da|a|z|k)?sh|python[\d.]*|perl|ruby|node|Rscript|julia)$`)
	codeFlag        = regexp.MustCompile(`^-[a-zA-Z]*[ce]$`)
	scriptFlag      = regexp.MustCompile(`^-[a-zA-Z]*c[a-zA-Z]*$`)
	positional      = regexp.MustCompile(`\$\{?[0-9@*]`)
	whollyQuoted    = regexp.MustCompile(`(?s)^\s*('[^']*'|"([^"\\]|\\.)*")\s*$`)
	unquotedJSON    = regexp.MustCompile(`^([\w.-]+=)?[\[{]+\s*"`)
	// shellSyntax matches a word with a space, quote, expansion, glob or operator. A URL's ? and & are not enough.
	shellSyntax = regexp.MustCompile("[\\s'\"`*]|\\$[\\w{(]|&&|^(\\d?[<>]|[|&]|~/)|;$")
	// shellOnly matches a first word that is not a program.
	shellOnly = regexp.MustCompile(`^(\w+=|(cd|exec|export|source|\.|time)$)`)
)

// needsShell reports whether a container's own words only make sense as Katib runs them: joined, under a shell.
func needsShell(words []string, joined func() lexed) bool {
	if len(words) == 0 {
		return false
	}
	if namesShell(words) {
		// Any further words are the script's parameters if it reads them, and otherwise more of the script.
		return len(words) > 3 && !positional.MatchString(words[2])
	}
	if !shellOnly.MatchString(words[0]) && !slices.ContainsFunc(words, shellSyntax.MatchString) {
		return false
	}
	// Words that Katib's shell would have broken were written to run without one.
	return !containsCode(words) && !slices.ContainsFunc(words, unquotedJSON.MatchString) && !joined().malformed
}

// namesShell reports whether words begin with the one form of shell that Katib keeps in place of its own.
func namesShell(words []string) bool {
	return len(words) >= 2 && (words[0] == "sh" || words[0] == "bash") && words[1] == "-c"
}

// containsCode reports whether one word is a program for an interpreter, without the quotes that would protect it from a shell.
func containsCode(words []string) bool {
	if i := scriptIndex(words); i >= 0 {
		return !whollyQuoted.MatchString(words[i])
	}
	program := ""
	for i, word := range words[:len(words)-1] {
		if codeFlag.MatchString(word) && interpreterName.MatchString(program) {
			return !whollyQuoted.MatchString(words[i+1])
		}
		if !strings.HasPrefix(word, "-") {
			program = path.Base(word)
		}
	}
	return false
}

// scriptIndex returns the index of the script that words give to a shell's -c, or -1.
func scriptIndex(words []string) int {
	inShell, hasScript := false, false
	for i, word := range words {
		switch {
		case inShell && (strings.HasPrefix(word, "-") || word == "pipefail"):
			hasScript = hasScript || scriptFlag.MatchString(word)
		case hasScript:
			return i
		default:
			inShell = shellName.MatchString(path.Base(word))
		}
	}
	return -1
}

// underShell returns the command and arguments with which Katib runs words.
func underShell(words []string) (command, args []string) {
	if namesShell(words) {
		return words[:2], []string{strings.Join(words[2:], " ")}
	}
	return []string{"sh", "-c"}, []string{strings.Join(words, " ")}
}

package trialspec

import (
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lexed is what the shell rule needs to know about a script.
type lexed struct {
	// quotings has the quoting of each placeholder, in order. A placeholder is unquoted unless the syntax tree shows that it is quoted.
	quotings []quoting
	// malformed is set if the text was not written for sh: it does not parse, or it has parentheses as in shape=(1,2).
	malformed bool
}

// The parser drops NUL and takes a carriage return for a space, which shells do not. Both are replaced before parsing.
const (
	markerPrefix   = "VALUE_"
	carriageReturn = "\ue00d"
)

var (
	numberedMarker = regexp.MustCompile(markerPrefix + `(\d+)_`)
	// dottedVariable is a syntax error to the parser, but a shell rejects it only when it runs that command.
	dottedVariable = regexp.MustCompile(`\$\{\w+\.[\w.]*\}`)
)

// lex reads a script as Bash, or else in another dialect that accepts it, since we do not know which shell an image has.
func lex(script string) lexed {
	script = dottedVariable.ReplaceAllLiteralString(script, "${a}")
	parts := strings.Split(strings.NewReplacer(markerPrefix, "value_", "\r", carriageReturn).Replace(script), valueMark)
	count := len(parts) - 1
	for i := range count {
		parts[i] += markerPrefix + strconv.Itoa(i) + "_"
	}
	script = strings.Join(parts, "")

	file, err := parseScript(script, syntax.LangBash)
	if repaired, ok := repair(script, err); ok {
		if repairedFile, stillErr := parseScript(repaired, syntax.LangBash); stillErr == nil {
			script, file, err = repaired, repairedFile, nil
		}
	}
	result := inspect(file, count)
	switch {
	case err != nil:
		// A shell may take (( for two opening parentheses, but the parser always expects arithmetic.
		if file, err := parseScript(strings.ReplaceAll(script, "((", "( ("), syntax.LangPOSIX); err == nil {
			return inspect(file, count)
		}
		if file, err := parseScript(script, syntax.LangZsh); err == nil {
			result = inspect(file, count)
		}
		result.malformed = true
	case count > 0 && strings.Contains(script, "$'"):
		// Bash lets a backslash escape the end of this kind of quote, and dash does not.
		if file, err := parseScript(script, syntax.LangPOSIX); err == nil {
			for i, q := range inspect(file, count).quotings {
				result.quotings[i] = max(result.quotings[i], q)
			}
		}
	}
	return result
}

// inspect finds the placeholders in a syntax tree. It does not recurse, because each && or | adds a level to the tree.
func inspect(file *syntax.File, count int) lexed {
	type item struct {
		node    syntax.Node
		quoting quoting
		// inSubshell is set between the parentheses of a subshell or a command substitution.
		inSubshell bool
	}
	result := lexed{quotings: slices.Repeat([]quoting{unquoted}, count)}
	mark := func(text string, q quoting) {
		for _, match := range numberedMarker.FindAllStringSubmatch(text, -1) {
			if i, err := strconv.Atoi(match[1]); err == nil && i < count {
				result.quotings[i] = q
			}
		}
	}
	for stack := []item{{node: file, quoting: unquoted}}; len(stack) > 0; {
		parent := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch node := parent.node.(type) {
		case *syntax.Lit:
			if parent.quoting != unquoted {
				mark(node.Value, parent.quoting)
			}
		case *syntax.SglQuoted:
			mark(node.Value, quoted)
		case *syntax.Comment:
			mark(node.Text, quoted)
		case *syntax.DblQuoted:
			parent.quoting = doubleQuoted
		case *syntax.CmdSubst, *syntax.ArithmExp, *syntax.Subshell:
			parent.quoting, parent.inSubshell = unquoted, true
		case *syntax.ArrayExpr, *syntax.ExtGlob, *syntax.ProcSubst, *syntax.FuncDecl, *syntax.CaseClause:
			result.malformed = result.malformed || !parent.inSubshell
		}
		syntax.Walk(parent.node, func(node syntax.Node) bool {
			if child := (item{node, parent.quoting, parent.inSubshell}); node != nil && node != parent.node {
				if redirect, ok := parent.node.(*syntax.Redirect); ok && node == redirect.Hdoc {
					child.quoting = quoted
				}
				stack = append(stack, child)
			}
			return node == parent.node
		})
	}
	return result
}

var (
	expansionChars  = regexp.MustCompile(`^(?s:[^\\$*?[~]|\\.)*[$*?[~]`)
	unquotedEscape  = regexp.MustCompile(`(?s)\\(.?)`)
	escapeInDoubles = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// literalWords splits a script into words and removes their quotes. It returns nil if a shell would do more than that.
func literalWords(script string) (words []string) {
	// The added command keeps the first word from being read as a keyword or an assignment.
	script = ": " + strings.ReplaceAll(script, "\r", carriageReturn)
	file, err := parseScript(script, syntax.LangPOSIX)
	if err != nil || len(file.Stmts) != 1 || len(file.Last) > 0 {
		return nil
	}
	statement := file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || statement.Background || len(statement.Redirs) > 0 || len(statement.Comments) > 0 {
		return nil
	}
	for _, word := range call.Args[1:] {
		text, ok := literalText(word.Parts, unquoted)
		if !ok {
			return nil
		}
		words = append(words, strings.ReplaceAll(text, carriageReturn, "\r"))
	}
	return words
}

func literalText(parts []syntax.WordPart, q quoting) (string, bool) {
	var all strings.Builder
	for _, part := range parts {
		text, ok := "", false
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text, ok = part.Value, true
		case *syntax.DblQuoted:
			text, ok = literalText(part.Parts, quoted)
		case *syntax.Lit:
			if q == quoted {
				text, ok = escapeInDoubles.ReplaceAllString(part.Value, "$1"), true
			} else {
				text, ok = unquotedEscape.ReplaceAllString(part.Value, "$1"), !expansionChars.MatchString(part.Value)
			}
		}
		if !ok {
			return "", false
		}
		all.WriteString(text)
	}
	return all.String(), true
}

// repair corrects two kinds of script that run although the parser rejects them.
func repair(script string, err error) (string, bool) {
	failure, ok := errors.AsType[syntax.ParseError](err)
	// A shell ends a here-document at the end of the script.
	if delimiter, err := strconv.Unquote(strings.TrimPrefix(failure.Text, "unclosed here-document ")); err == nil {
		return script + "\n\n" + delimiter, true
	}
	// A container's arguments follow the image's entrypoint, so they may start with a keyword or an operator.
	return ": " + script, ok && failure.Pos.Offset() == 0
}

// parseScript returns, along with an error, the statements before it, which a shell may still run.
func parseScript(script string, dialect syntax.LangVariant) (*syntax.File, error) {
	file, err := syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true)).Parse(depthLimiter{strings.NewReader(script)}, "")
	if err != nil {
		// The last statement may be incomplete.
		file = &syntax.File{Stmts: file.Stmts[:max(0, len(file.Stmts)-1)]}
	}
	return file, err
}

// maxStackFrames allows about 100 levels of nesting in a script.
const maxStackFrames = 2000

// depthLimiter stops the parser, which recurses with no limit of its own and reads its input 1 KiB at a time.
type depthLimiter struct{ script *strings.Reader }

func (d depthLimiter) Read(buffer []byte) (int, error) {
	if runtime.Callers(maxStackFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return d.script.Read(buffer)
}

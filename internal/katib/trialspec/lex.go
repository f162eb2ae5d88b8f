package trialspec

import (
	"regexp"
	"strings"
)

// lexed is what a POSIX shell would make of a script, as far as the shell rule needs to know.
type lexed struct {
	// holes has the quoting of each hole, in order.
	holes []quoting
	// malformed is set by an open quote or a stray parenthesis.
	malformed bool
	// dynamic is set if the shell would do more than split the script into words and remove their quotes.
	dynamic bool
	// words are the result of that, if neither flag is set.
	words []string
}

type lexer struct {
	lexed
	rest string
	// word is the word being read, or nil between words.
	word *strings.Builder
	// hereDocument is the delimiter of the document that starts on the next line, if one does.
	hereDocument  string
	substitutions int
}

var hereDocumentStart = regexp.MustCompile(`^<-?[ \t]*['"\\]?(\w+)`)

func lex(script string) lexed {
	l := lexer{rest: script}
	for l.rest != "" {
		l.step()
	}
	l.endWord()
	l.malformed = l.malformed || l.substitutions > 0
	return l.lexed
}

func (l *lexer) step() {
	switch c := l.take(1); {
	case c == " " || c == "\t":
		l.endWord()
	case c == "\n":
		l.endWord()
		l.dynamic = true
		l.skipHereDocument()
	case c == "#" && l.word == nil:
		l.dynamic = true
		l.note(l.takeUntil("\n"), quoted)
	case c == `\`:
		l.write(strings.TrimPrefix(l.take(1), "\n"), unquoted)
	case c == "'":
		l.write(l.takeUntil("'"), quoted)
		l.malformed = l.take(1) == "" || l.malformed
	case c == `"`:
		l.doubleQuoted()
	default:
		l.plain(c)
	}
}

func (l *lexer) plain(c string) {
	switch {
	case c == "$" && strings.HasPrefix(l.rest, "("), c == "(" && l.word == nil:
		if c == "$" {
			l.take(1)
		}
		l.substitutions++
	case c == "(" && l.substitutions > 0:
		l.substitutions++
	case c == ")" && l.substitutions > 0:
		l.substitutions--
	case c == "(" || c == ")":
		l.malformed = true
	case c == "<":
		if match := hereDocumentStart.FindStringSubmatch(l.rest); match != nil {
			l.hereDocument = match[1]
		}
	}
	l.dynamic = l.dynamic || strings.ContainsAny(c, "$`;&|<>()*?[~")
	l.write(c, unquoted)
}

func (l *lexer) doubleQuoted() {
	l.write("", quoted)
	for {
		switch c := l.take(1); {
		case c == "":
			l.malformed = true
			return
		case c == `"`:
			return
		case c == `\` && l.rest != "" && strings.ContainsAny(l.rest[:1], "$`\"\\\n"):
			l.write(strings.TrimPrefix(l.take(1), "\n"), quoted)
		default:
			l.dynamic = l.dynamic || c == "$" || c == "`"
			l.write(c, quoted)
		}
	}
}

func (l *lexer) skipHereDocument() {
	for l.hereDocument != "" && l.rest != "" {
		line := l.takeUntil("\n")
		l.take(1)
		l.note(line, quoted)
		if strings.TrimLeft(line, "\t") == l.hereDocument {
			l.hereDocument = ""
		}
	}
}

func (l *lexer) take(n int) string {
	n = min(n, len(l.rest))
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) takeUntil(end string) string {
	before, _, _ := strings.Cut(l.rest, end)
	return l.take(len(before))
}

func (l *lexer) note(text string, q quoting) {
	for range strings.Count(text, hole) {
		l.holes = append(l.holes, q)
	}
}

func (l *lexer) write(text string, q quoting) {
	l.note(text, q)
	if l.word == nil {
		l.word = &strings.Builder{}
	}
	l.word.WriteString(text)
}

func (l *lexer) endWord() {
	if l.word != nil {
		l.words = append(l.words, l.word.String())
		l.word = nil
	}
}

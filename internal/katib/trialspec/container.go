package trialspec

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// A container is any object of a manifest that has a command, arguments or variables.
type container struct {
	name string
	path *field.Path
	// words are the command and then the arguments, each a string or a *slot.
	words []any
	env   *environment
	// joined parses the words as one script, on first use.
	joined func() lexed
}

func newContainer(object map[string]any, path *field.Path) container {
	name, _ := object["name"].(string)
	command, _ := object["command"].([]any)
	args, _ := object["args"].([]any)
	variables, _ := object["env"].([]any)
	c := container{
		name: name, path: path, words: slices.Concat(command, args),
		env: &environment{names: map[string]bool{v1beta1.EnvTrialName: true}, open: object["envFrom"] != nil},
	}
	expanded := slices.Clone(c.words)
	for _, variable := range variables {
		variable, _ := variable.(map[string]any)
		name, _ := variable["name"].(string)
		c.env.names[name] = true
		expanded = append(expanded, variable["value"])
	}
	for _, node := range expanded {
		if s, ok := node.(*slot); ok {
			s.env = c.env
		}
	}
	c.joined = sync.OnceValue(func() lexed { return lex(strings.Join(c.maskedWords(), " ")) })
	return c
}

// An environment is what the manifest says about a container's variables.
type environment struct {
	names map[string]bool
	// open is set if envFrom adds more variables.
	open bool
}

var variableReference = regexp.MustCompile(`\$\(([\w.-]+)\)`)

// expands reports whether the kubelet may replace a reference $(NAME).
// A name in capitals may be one of those that services and operators add.
func (e *environment) expands(reference string) bool {
	name := reference[len("$(") : len(reference)-len(")")]
	return e.open || e.names[name] || name == strings.ToUpper(name)
}

// escape returns what the kubelet turns back into value.
func (e *environment) escape(value string) string {
	if e != nil && (strings.Contains(value, "$$") || slices.ContainsFunc(variableReference.FindAllString(value, -1), e.expands)) {
		return strings.ReplaceAll(value, "$", "$$")
	}
	return value
}

// valueMark replaces a placeholder in the words that the shell rule reads. No argument of a process can contain it.
const valueMark = "\x00"

// maskedWords returns the template's own words, with a valueMark for each value and a plain word for what the kubelet expands.
func (c container) maskedWords() []string {
	own := func(text string) string {
		return variableReference.ReplaceAllStringFunc(strings.ReplaceAll(text, valueMark, ""), func(reference string) string {
			if c.env.expands(reference) {
				return "value"
			}
			return reference
		})
	}
	words := make([]string, len(c.words))
	for i, word := range c.words {
		switch word := word.(type) {
		case string:
			words[i] = own(word)
		case *slot:
			texts := make([]string, len(word.texts))
			for j, text := range word.texts {
				texts[j] = own(text)
			}
			words[i] = strings.Join(texts, valueMark)
		}
	}
	return words
}

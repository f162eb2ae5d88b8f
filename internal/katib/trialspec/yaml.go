package trialspec

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	yamlnode "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// maxAliasedNodes is how many more nodes than bytes a document may have, which only aliases can give it.
const maxAliasedNodes = 8192

var errAliases = errors.New("has YAML aliases that repeat too much: write out what they stand for, or use fewer")

// bare is a placeholder that stood alone and unquoted in YAML, where Katib lets the value decide its type.
type bare string

// parseYAML parses a ConfigMap's template. Its errors never quote the text.
//
// A placeholder's braces are not valid everywhere in YAML, so each is swapped for a plain word while the text is parsed.
func parseYAML(text string) (map[string]any, error) {
	if len(text) > MaxTemplateBytes {
		return nil, errTooLarge
	}
	// No text can contain its own hash, so none of the user's words is mistaken for one of ours.
	hash := sha256.Sum256([]byte(text))
	swap := swapper{prefix: fmt.Sprintf("p%x", hash[:8]), plain: map[string]bool{}, budget: 2 * MaxTemplateBytes}
	swap.nodes = len(text) + maxAliasedNodes
	swap.word = regexp.MustCompile(swap.prefix + `(\d+)p`)
	text = placeholder.ReplaceAllStringFunc(text, func(found string) string {
		swap.placeholders = append(swap.placeholders, found)
		return fmt.Sprintf("%s%dp", swap.prefix, len(swap.placeholders)-1)
	})

	var document yamlnode.Node
	if err := yamlnode.Unmarshal([]byte(text), &document); err != nil {
		return nil, syntaxError(err)
	}
	if err := swap.scan(&document, 0); err != nil {
		return nil, err
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, syntaxError(err)
	}
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil || object == nil {
		return nil, errors.New("must be one manifest, with an apiVersion and a kind")
	}
	return mapTree(object, swap.restoreText, swap.restoreLeaf).(map[string]any), nil
}

var yamlLine = regexp.MustCompile(`^yaml: line \d+`)

func syntaxError(err error) error {
	if line := yamlLine.FindString(err.Error()); line != "" {
		return fmt.Errorf("is not valid YAML near %s", line[len("yaml: "):])
	}
	return errors.New("is not valid YAML")
}

type swapper struct {
	prefix       string
	word         *regexp.Regexp
	placeholders []string
	// plain holds the words that are whole, unquoted scalars.
	plain map[string]bool
	// budget and nodes are the bytes and the nodes that the document may still have.
	budget, nodes int
}

// scan finds the plain words, and measures the document with its aliases expanded before anything expands them.
func (s *swapper) scan(node *yamlnode.Node, depth int) error {
	s.budget -= len(node.Value) + 1
	// A short word may stand for a long placeholder.
	for _, word := range s.word.FindAllString(node.Value, -1) {
		s.budget -= max(0, len(s.placeholder(word))-len(word))
	}
	if s.budget < 0 {
		return errTooLarge
	}
	if s.nodes--; s.nodes < 0 {
		return errAliases
	}
	if depth > MaxTemplateDepth {
		return errTooDeep
	}
	if node.Kind == yamlnode.AliasNode {
		return s.scan(node.Alias, depth+1)
	}
	if node.Style == 0 && node.Value != "" && s.word.FindString(node.Value) == node.Value {
		s.plain[node.Value] = true
	}
	for _, child := range node.Content {
		if err := s.scan(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *swapper) restoreLeaf(node any) any {
	switch text, isText := node.(string); {
	case !isText:
		return node
	case s.plain[text]:
		return bare(s.restoreText(text))
	default:
		return s.restoreText(text)
	}
}

func (s *swapper) restoreText(text string) string {
	return s.word.ReplaceAllStringFunc(text, s.placeholder)
}

// placeholder returns what a word stands for.
func (s *swapper) placeholder(word string) string {
	i, err := strconv.Atoi(word[len(s.prefix) : len(word)-1])
	if err != nil || i >= len(s.placeholders) {
		return word
	}
	return s.placeholders[i]
}

package trialspec

import (
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/shape"
)

// lookalike matches the usual mistakes in writing a placeholder.
var lookalike = regexp.MustCompile(`(?i)[${(] ?trial(Parameters?|Spec)\.`)

// A compiler copies a manifest, putting slots in place of the strings that hold placeholders.
type compiler struct {
	slots      []*slot
	containers []container
	lookalikes []*field.Path
	errs       field.ErrorList
}

func (c *compiler) node(node any, t shape.Type, path *field.Path) any {
	switch node := node.(type) {
	case map[string]any:
		return c.object(node, t, path)
	case []any:
		list := make([]any, len(node))
		for i, element := range node {
			list[i] = c.node(element, t.Element(), path.Index(i))
		}
		return list
	}
	text, _ := literal(node)
	texts := placeholder.Split(text, -1)
	if slices.ContainsFunc(texts, lookalike.MatchString) {
		c.lookalikes = append(c.lookalikes, path)
	}
	if len(texts) < 2 {
		return node
	}
	_, isBare := node.(bare)
	found := &slot{path: path, shape: t, bare: isBare, texts: texts}
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		found.uses = append(found.uses, use{name: match[1]})
	}
	c.slots = append(c.slots, found)
	return found
}

func (c *compiler) object(object map[string]any, t shape.Type, path *field.Path) map[string]any {
	compiled := make(map[string]any, len(object))
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if placeholder.MatchString(key) {
			c.errs = append(c.errs, field.Invalid(path, key, "a placeholder can fill a value, but not the name of a field"))
			continue
		}
		member, _ := memberType(t, key, object[key])
		compiled[key] = c.node(object[key], member, t.MemberPath(path, key))
	}
	if compiled["command"] != nil || compiled["args"] != nil || compiled["env"] != nil {
		c.containers = append(c.containers, newContainer(compiled, path))
	}
	return compiled
}

package why

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Commands writes command lines that are safe to paste into a shell, whatever the names in them hold.
type Commands struct {
	// Flags choose the cluster, for kubectl and usher alike.
	Flags []string
}

// In returns the command line of words, for a namespace.
func (c Commands) In(namespace string, words ...string) string {
	if namespace != "" {
		words = slices.Concat(words, []string{"-n", namespace})
	}
	words = slices.Concat(words, c.Flags)
	for i, word := range words {
		// Quote would hide an equals sign, which is special only in the first word. It fails only on a NUL.
		if plain := strings.ReplaceAll(word, "=", "-"); quote(plain) != plain {
			words[i] = quote(word)
		}
	}
	return strings.Join(words, " ")
}

// Suspend returns the command line that sets an object's spec.suspend.
func (c Commands) Suspend(namespace string, object Ref, suspend bool) string {
	return c.In(namespace, "kubectl", "patch", strings.ToLower(object.Kind)+"/"+object.Name, "--type=merge", "-p", fmt.Sprintf(`{"spec":{"suspend":%t}}`, suspend))
}

func quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash)
	return quoted
}

package search

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/katib/search/space"
)

const (
	maxSettings = 100
	unbounded   = math.MaxInt
)

// setting is one of algorithmSettings, as an algorithm asked for it. Its methods return the fallback if it is absent or denied.
type setting struct {
	config      *config
	name, value string
	path        *field.Path // of the value; nil if the setting is absent
}

// interval is the numbers that a setting may take.
type interval struct {
	holds func(float64) bool
	words string
}

var (
	positive    = interval{func(f float64) bool { return f > 0 }, "above 0"}
	share       = interval{func(f float64) bool { return f > 0 && f < 1 }, "above 0 and below 1"}
	probability = interval{func(f float64) bool { return f >= 0 && f <= 1 }, "from 0 to 1"}
)

func atLeast(low float64) interval {
	return interval{func(f float64) bool { return f >= low }, fmt.Sprintf("of at least %g", low)}
}

func (c *config) settingsPath() *field.Path { return c.path.Child("algorithm", "algorithmSettings") }

// setting looks a name up and records it as known. As in Katib, the last of several wins.
func (c *config) setting(name string) setting {
	c.known = append(c.known, name)
	for i, s := range slices.Backward(c.spec.Algorithm.AlgorithmSettings) {
		if s.Name == name {
			return setting{c, name, s.Value, c.settingsPath().Index(i).Child("value")}
		}
	}
	return setting{config: c, name: name}
}

func (s setting) absent() bool { return s.path == nil }

func (s setting) deny(rule string) {
	s.config.Deny(field.Invalid(s.path, s.value, s.name+" must be "+rule))
}

// required denies the spec if the setting is absent. The meaning tells the user what to write.
func (s setting) required(meaning string) setting {
	if s.absent() {
		algorithm := s.config.spec.Algorithm.AlgorithmName
		s.config.Deny(field.Required(s.config.settingsPath(), fmt.Sprintf("%s needs the setting %s, %s", algorithm, s.name, meaning)))
	}
	return s
}

// orNone treats Python's None as an absent setting.
func (s setting) orNone() setting {
	if s.value == "None" {
		s.path = nil
	}
	return s
}

func (s setting) number(fallback float64, in interval) float64 {
	if s.absent() {
		return fallback
	}
	f, ok := space.ParseNumber(s.value)
	if !ok || !in.holds(f) {
		s.deny("a number " + in.words)
		return fallback
	}
	return f
}

// integer reads a whole number. The limit is Usher's own, so it does not apply to a spec that Katib runs.
func (s setting) integer(fallback, least, limit int) int {
	if s.absent() {
		return fallback
	}
	switch n, err := strconv.Atoi(strings.TrimSpace(s.value)); {
	case err != nil || n < least:
		s.deny(fmt.Sprintf("a whole number of at least %d", least))
	case n > limit && s.config.full:
		s.deny(fmt.Sprintf("at most %d", limit))
	default:
		return n
	}
	return fallback
}

// oneOf falls back on the first choice.
func (s setting) oneOf(choices ...string) string {
	if slices.Contains(choices, s.value) {
		return s.value
	}
	if !s.absent() {
		s.deny("one of " + strings.Join(choices, ", "))
	}
	return choices[0]
}

func (c *config) readRandomState() {
	if n := c.setting("random_state").integer(-1, 0, unbounded); n >= 0 {
		c.randomState = strconv.Itoa(n)
	}
}

// checkSettingNames reports the settings that the algorithm did not ask for, and those given twice.
func (c *config) checkSettingNames(lenient bool) {
	algorithm := c.spec.Algorithm.AlgorithmName
	fix := "remove it, or use one of " + strings.Join(slices.Sorted(slices.Values(c.known)), ", ")
	given := map[string]bool{}
	for i, s := range c.spec.Algorithm.AlgorithmSettings {
		switch path, known := c.settingsPath().Index(i).Child("name"), slices.Contains(c.known, s.Name); {
		case !known && lenient:
			c.Warn(path, "%s has no setting %q, and ignores it: %s", algorithm, s.Name, fix)
		case !known:
			c.Deny(field.Invalid(path, s.Name, fmt.Sprintf("%s has no such setting: %s", algorithm, fix)))
		case given[s.Name]:
			c.Warn(path, "%s is set more than once, and the last value counts: remove the others", s.Name)
		}
		given[s.Name] = true
	}
}

package trialspec

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const endedJob = `{"status":{"phase":"Done","steps":[[{"ok":true}]],"conditions":[{"type":"Complete","reason":"AllDone","message":"ran {3} pods!"}]}}`

var usefulConditions = []string{
	`status.conditions.#(type!="Failed")#|#(message!%"*error*")#`,
	`status.conditions.#(reason%"*Done*")#|#(message%"*{3}*")#`,
	`status.conditions.#(message%"ran*pods!")`,
	`[status.conditions.#(type=="Succeeded"),status.conditions.#(type=="Complete")]`,
	`[status.{phase}].#(phase=="Done")#`,
	`status.steps.#.#(ok==true)#|@flatten:{"deep":true}`,
}

func TestUsefulConditionsAreWithinTheLimits(t *testing.T) {
	for _, condition := range usefulConditions {
		if _, holds := ConditionHolds([]byte(endedJob), condition); !holds || CheckConditionCost(condition) != nil {
			t.Errorf("%s holds: %v, and its cost: %v", condition, holds, CheckConditionCost(condition))
		}
	}
}

func TestExpensiveConditionsAreRefused(t *testing.T) {
	for condition, want := range map[string]string{
		`a|#.![1 1 1]|@flatten|#.![1 1 1]|@flatten`: "no literal",
		`a|#.{"[1 1 1]":@this}.@keys`:               "no object",
		`a.#(!"[1 1 1]"|#(!"[1 1 1]"))#`:            "no literal",
		`a.#.[[[[[[]]]]]]`:                          `at most 5 of "["`,
		`a` + strings.Repeat(".#", 25):              `at most 24 of "#"`,
		`a.#(%"*a*a*b*")`:                           "in a pattern",
		`*a*a*b*`:                                   "in a pattern",
		`a.#(%"*a*")#("*a*")`:                       "in a pattern",
		`a.#(%("*a*").("*a*").)`:                    "in a pattern",
		`a.#[%("*a*").("*a*").]`:                    "in a pattern",
	} {
		if err := CheckConditionCost(condition); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", condition, err, want)
		}
	}
}

// FuzzCondition shows that the result of a condition within the limits is in proportion to the job and the condition.
func FuzzCondition(f *testing.F) {
	for _, condition := range usefulConditions {
		f.Add(condition)
	}
	f.Add(`![1 1 1 1]|[@this,@this]|@flatten|#.[@keys,@values]|@reverse`)
	f.Fuzz(func(t *testing.T, condition string) {
		if CheckConditionCost(condition) != nil {
			return
		}
		if size := len(gjson.Get(endedJob, condition).Raw); size > 128*(len(endedJob)+len(condition)) {
			t.Errorf("%s gives %d bytes", condition, size)
		}
	})
}

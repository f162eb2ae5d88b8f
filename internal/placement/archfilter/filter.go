package archfilter

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// LabelArchBeta is deprecated, but the kubelet still sets it to the same value as kubernetes.io/arch.
const LabelArchBeta = "beta.kubernetes.io/arch"

// Filter reports whether the user's own constraints allow nodes of an architecture.
// What the earlier decision added to the spec does not count.
func Filter(spec *corev1.PodSpec, earlier Record, arch string) bool {
	return userConstraints(spec, earlier).allow(arch)
}

// constraints are what a spec asks of nodes, without what placement added to it.
type constraints struct {
	selector map[string]string
	// required distinguishes a pod with no required affinity from one with no terms, which fits no node.
	required    bool
	terms       []corev1.NodeSelectorTerm
	preferences int
}

func userConstraints(spec *corev1.PodSpec, earlier Record) constraints {
	c := constraints{selector: spec.NodeSelector, terms: requiredTerms(spec)}
	affinity := nodeAffinity(spec)
	if affinity == nil {
		return c
	}
	preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution
	c.preferences = len(preferred) - len(addedPreferences(preferred, earlier.Preferred))
	c.required = affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil
	switch added := addedValues(c.terms, earlier); {
	case added == nil:
	case holdsOnlyOne(c.terms[0]):
		c.required, c.terms = false, nil
	default:
		c.terms = slices.Clone(c.terms)
		for i, term := range c.terms {
			if at := lastArchIn(term, added); at >= 0 {
				c.terms[i].MatchExpressions = slices.Concat(term.MatchExpressions[:at], term.MatchExpressions[at+1:])
			}
		}
	}
	return c
}

func (c constraints) allow(arch string) bool {
	for _, key := range [...]string{corev1.LabelArchStable, LabelArchBeta} {
		if want, ok := c.selector[key]; ok && want != arch {
			return false
		}
	}
	return !c.required || slices.ContainsFunc(c.terms, func(term corev1.NodeSelectorTerm) bool {
		return !isEmpty(term) && !slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool { return !admits(e, arch) })
	})
}

// allowed returns a new list of the architectures that the constraints allow.
func (c constraints) allowed(architectures []string) []string {
	return slices.DeleteFunc(slices.Clone(architectures), func(arch string) bool { return !c.allow(arch) })
}

func admits(expression corev1.NodeSelectorRequirement, arch string) bool {
	if expression.Key != corev1.LabelArchStable && expression.Key != LabelArchBeta {
		return true
	}
	switch expression.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(expression.Values, arch)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(expression.Values, arch)
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		// These match only a label that is a number, as 386 is.
		_, err := strconv.Atoi(arch)
		return err == nil
	default:
		return expression.Operator == corev1.NodeSelectorOpExists
	}
}

// isEmpty reports whether a term matches no node. Adding an expression to it would widen the pod.
func isEmpty(term corev1.NodeSelectorTerm) bool {
	return len(term.MatchExpressions) == 0 && len(term.MatchFields) == 0
}

func holdsOnlyOne(term corev1.NodeSelectorTerm) bool {
	return len(term.MatchExpressions) == 1 && len(term.MatchFields) == 0
}

func nodeAffinity(spec *corev1.PodSpec) *corev1.NodeAffinity {
	if spec.Affinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity
}

func requiredTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if affinity := nodeAffinity(spec); affinity != nil && affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

// addedValues returns the values of the expression that the earlier decision added, or nil. Placement either creates the only
// term or appends to every term that is not empty. Terms of any other shape were changed after the record was written, so
// everything in them belongs to the user.
func addedValues(terms []corev1.NodeSelectorTerm, earlier Record) []string {
	if !everyTermLists(terms, earlier.Architectures) || len(terms) > 1 && slices.ContainsFunc(terms, holdsOnlyOne) {
		return nil
	}
	return earlier.Architectures
}

// everyTermLists reports whether some term is not empty, and each such term has the expression.
func everyTermLists(terms []corev1.NodeSelectorTerm, architectures []string) (found bool) {
	for _, term := range terms {
		if isEmpty(term) {
			continue
		}
		if found = lastArchIn(term, architectures) >= 0; !found {
			break
		}
	}
	return found
}

// lastArchIn returns the index in a term of the last expression that lists exactly these architectures, or -1.
func lastArchIn(term corev1.NodeSelectorTerm, architectures []string) int {
	for i, expression := range slices.Backward(term.MatchExpressions) {
		if isArchIn(expression, architectures...) {
			return i
		}
	}
	return -1
}

func isArchIn(expression corev1.NodeSelectorRequirement, architectures ...string) bool {
	return len(architectures) > 0 && expression.Key == corev1.LabelArchStable &&
		expression.Operator == corev1.NodeSelectorOpIn && slices.Equal(expression.Values, architectures)
}

// An addedPreference is a preferred term that an earlier decision added, with its index in the list.
type addedPreference struct {
	Preference
	at int
}

// addedPreferences finds the recorded preferences among the terms, from last to first.
func addedPreferences(terms []corev1.PreferredSchedulingTerm, recorded []Preference) (added []addedPreference) {
	unseen := slices.Clone(recorded)
	for i, term := range slices.Backward(terms) {
		found := slices.IndexFunc(unseen, func(p Preference) bool {
			return term.Weight == p.Weight && holdsOnlyOne(term.Preference) && isArchIn(term.Preference.MatchExpressions[0], p.Architecture)
		})
		if found >= 0 {
			added = append(added, addedPreference{unseen[found], i})
			unseen = slices.Delete(unseen, found, found+1)
		}
	}
	return added
}

// armTolerationIndex returns the index of the toleration for the usual taint of Arm nodes, or -1.
func armTolerationIndex(pod *corev1.Pod) int {
	return slices.IndexFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.Key == corev1.LabelArchStable && t.Value == arm64 && t.Effect == corev1.TaintEffectNoSchedule
	})
}

package podreview

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

const maxNodeAffinityBytes = 256 << 10

func (d *decoder) affinity(affinity *corev1.Affinity) error {
	return d.object(func(key []byte) error {
		if string(key) != "nodeAffinity" {
			return d.skip()
		}
		end := skipValue(d.data, d.at, d.depth)
		if end == invalid {
			return errUnexpected
		}
		if d.affinityBytes += end - d.at; d.affinityBytes > maxNodeAffinityBytes {
			return LimitError(fmt.Sprintf("its node affinity is over %d KiB", maxNodeAffinityBytes>>10))
		}
		return optional(d, &affinity.NodeAffinity, d.nodeAffinity)
	})
}

func (d *decoder) nodeAffinity(affinity *corev1.NodeAffinity) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "requiredDuringSchedulingIgnoredDuringExecution":
			return optional(d, &affinity.RequiredDuringSchedulingIgnoredDuringExecution, d.nodeSelector)
		case "preferredDuringSchedulingIgnoredDuringExecution":
			return list(d, &affinity.PreferredDuringSchedulingIgnoredDuringExecution, d.preference)
		}
		return d.skip()
	})
}

func (d *decoder) nodeSelector(selector *corev1.NodeSelector) error {
	return d.object(func(key []byte) error {
		if string(key) == "nodeSelectorTerms" {
			return list(d, &selector.NodeSelectorTerms, d.term)
		}
		return d.skip()
	})
}

func (d *decoder) preference(preference *corev1.PreferredSchedulingTerm) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "preference":
			return d.term(&preference.Preference)
		case "weight":
			return d.integer(&preference.Weight)
		}
		return d.skip()
	})
}

func (d *decoder) term(term *corev1.NodeSelectorTerm) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "matchExpressions":
			return list(d, &term.MatchExpressions, d.requirement)
		case "matchFields":
			return list(d, &term.MatchFields, d.requirement)
		}
		return d.skip()
	})
}

func (d *decoder) requirement(requirement *corev1.NodeSelectorRequirement) error {
	return d.object(func(key []byte) error {
		switch string(key) {
		case "key":
			return text(d, &requirement.Key)
		case "operator":
			return text(d, &requirement.Operator)
		case "values":
			// A value is hardly larger than its JSON, so it does not count as an item.
			return d.each('[', ']', func() error {
				requirement.Values = append(requirement.Values, "")
				return text(d, &requirement.Values[len(requirement.Values)-1])
			})
		}
		return d.skip()
	})
}

func (d *decoder) integer(into *int32) error {
	if d.isNull() {
		return d.skip()
	}
	_, d.at = peek(d.data, d.at)
	raw, err := d.raw()
	if err != nil {
		return err
	}
	number, err := strconv.ParseInt(string(raw), 10, 32)
	if err != nil {
		return errUnexpected
	}
	*into = int32(number)
	return nil
}

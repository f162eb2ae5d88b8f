package archfilter

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
	corev1 "k8s.io/api/core/v1"
)

// An Operation is one step of a JSON patch. Its Value is already encoded, and empty for a removal.
type Operation struct{ Op, Path, Value string }

// A Patch is a JSON patch (RFC 6902) on a pod.
type Patch []Operation

// JSON returns the encoded patch.
func (p Patch) JSON() []byte {
	size := len("[]")
	for _, op := range p {
		size += len(`{"op":"","path":"","value":},`) + len(op.Op) + len(op.Path) + len(op.Value)
	}
	buf := append(make([]byte, 0, size), '[')
	for i, op := range p {
		if i > 0 {
			buf = append(buf, ',')
		}
		// Paths are made of constants and numbers, so they need no escaping.
		buf = append(append(buf, `{"op":"`...), op.Op...)
		buf = append(append(buf, `","path":"`...), op.Path...)
		buf = append(buf, '"')
		if op.Value != "" {
			buf = append(append(buf, `,"value":`...), op.Value...)
		}
		buf = append(buf, '}')
	}
	return append(buf, ']')
}

// AtVersion returns the patch with a guard: the API server answers Conflict if the pod has since changed.
func (p Patch) AtVersion(resourceVersion string) Patch {
	return append(p, Operation{Op: "replace", Path: "/metadata/resourceVersion", Value: quote(resourceVersion)})
}

// WithMetadata returns the patch for a pod or template that has no metadata field.
func (p Patch) WithMetadata() Patch {
	return slices.Insert(p, 0, Operation{Op: "add", Path: "/metadata", Value: "{}"})
}

// WithoutLabels returns the patch for a template, whose labels may be its workload's selector.
func (p Patch) WithoutLabels() Patch {
	return slices.DeleteFunc(p, func(op Operation) bool { return strings.HasPrefix(op.Path, labelsPath) })
}

const (
	requiredField  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredField = "preferredDuringSchedulingIgnoredDuringExecution"

	nodeAffinityPath = "/spec/affinity/nodeAffinity"
	requiredPath     = nodeAffinityPath + "/" + requiredField
	termsPath        = requiredPath + "/nodeSelectorTerms"
	preferredPath    = nodeAffinityPath + "/" + preferredField
	tolerationsPath  = "/spec/tolerations"
	gatesPath        = "/spec/schedulingGates"
	labelsPath       = "/metadata/labels"
	annotationsPath  = "/metadata/annotations"

	armToleration = `{"key":"kubernetes.io/arch","operator":"Equal","value":"arm64","effect":"NoSchedule"}`
)

// PatchFor returns the patch that applies a decision to the pod, and undoes an earlier one where they differ. It changes only
// what placement owns. For a gated pod it only appends to the spec and removes the gate, because the API server allows no other
// change to a stored pod.
func PatchFor(pod *corev1.Pod, decided Record) Patch {
	p := make(Patch, 0, 4)
	earlier := RecordOf(pod)
	p.setGate(pod, decided.Outcome == Gated)
	if decided.Outcome == Skipped {
		// The gate is removed, because a pod with a nodeName must not have one. Everything else now belongs to the user.
		if earlier.Outcome == Gated {
			p.remove(memberPath(annotationsPath, Annotation))
		}
		return p
	}

	p.setLabel(pod, ConflictLabel, ConflictValue, decided.Outcome == Conflict)
	if affinity := nodeAffinity(&pod.Spec); affinity == nil {
		p.addNodeAffinity(pod, decided)
	} else {
		p.setRequired(requiredTerms(&pod.Spec), earlier, decided.Architectures)
		p.setPreferred(affinity.PreferredDuringSchedulingIgnoredDuringExecution, earlier.Preferred, decided.Preferred)
	}
	switch at := armTolerationIndex(pod); {
	case decided.Tolerated && at < 0:
		p.appendTo(tolerationsPath, len(pod.Spec.Tolerations), armToleration)
	case !decided.Tolerated && earlier.Tolerated && at >= 0:
		p.remove(itemPath(tolerationsPath, at))
	}
	p.setMember(annotationsPath, pod.Annotations, Annotation, decided.String())
	return p
}

func (p *Patch) setGate(pod *corev1.Pod, gated bool) {
	switch at := gateIndex(pod); {
	case gated && at < 0:
		p.appendTo(gatesPath, len(pod.Spec.SchedulingGates), `{"name":"`+Gate+`"}`)
	case !gated && at >= 0:
		p.remove(itemPath(gatesPath, at))
	}
	p.setLabel(pod, GatedLabel, GatedValue, gated)
}

func (p *Patch) setLabel(pod *corev1.Pod, key, value string, wanted bool) {
	if wanted {
		p.setMember(labelsPath, pod.Labels, key, value)
	} else if _, ok := pod.Labels[key]; ok {
		p.remove(memberPath(labelsPath, key))
	}
}

func (p *Patch) addNodeAffinity(pod *corev1.Pod, decided Record) {
	members := make([]string, 0, 2)
	if len(decided.Architectures) > 0 {
		members = append(members, `"`+requiredField+`":`+selectorJSON(decided.Architectures))
	}
	if len(decided.Preferred) > 0 {
		terms := make([]string, len(decided.Preferred))
		for i, preference := range decided.Preferred {
			terms[i] = preferenceJSON(preference)
		}
		members = append(members, `"`+preferredField+`":[`+strings.Join(terms, ",")+`]`)
	}
	switch value := strings.Join(members, ","); {
	case value == "":
	case pod.Spec.Affinity == nil:
		p.add("/spec/affinity", `{"nodeAffinity":{`+value+`}}`)
	default:
		p.add(nodeAffinityPath, `{`+value+`}`)
	}
}

func (p *Patch) setRequired(terms []corev1.NodeSelectorTerm, earlier Record, wanted []string) {
	added := addedValues(terms, earlier)
	switch {
	case slices.Equal(added, wanted):
		return
	case len(terms) == 0:
		p.add(requiredPath, selectorJSON(wanted))
		return
	case len(wanted) == 0 && holdsOnlyOne(terms[0]):
		p.remove(requiredPath)
		return
	}
	expression := expressionJSON(wanted...)
	for i, term := range terms {
		if isEmpty(term) {
			continue
		}
		switch path, at := itemPath(termsPath, i)+"/matchExpressions", lastArchIn(term, added); {
		case at < 0:
			p.appendTo(path, len(term.MatchExpressions), expression)
		case len(wanted) > 0:
			*p = append(*p, Operation{Op: "replace", Path: itemPath(path, at), Value: expression})
		default:
			p.remove(itemPath(path, at))
		}
	}
}

func (p *Patch) setPreferred(terms []corev1.PreferredSchedulingTerm, earlier, wanted []Preference) {
	missing, length := slices.Clone(wanted), len(terms)
	for _, added := range addedPreferences(terms, earlier) {
		if kept := slices.Index(missing, added.Preference); kept >= 0 {
			missing = slices.Delete(missing, kept, kept+1)
		} else {
			p.remove(itemPath(preferredPath, added.at))
			length--
		}
	}
	for i, preference := range missing {
		p.appendTo(preferredPath, length+i, preferenceJSON(preference))
	}
}

// setMember sets one label or annotation. A nil map is one that the pod's JSON lacks.
func (p *Patch) setMember(path string, members map[string]string, key, value string) {
	if members[key] == value {
		return
	}
	if members == nil {
		p.add(path, `{"`+key+`":`+quote(value)+`}`)
	} else {
		p.add(memberPath(path, key), quote(value))
	}
}

func quote(text string) string {
	w := jx.GetWriter()
	defer jx.PutWriter(w)
	w.Str(text)
	return string(w.Buf)
}

// appendTo appends to a list of the given length, which may be absent if it is empty.
func (p *Patch) appendTo(path string, length int, value string) {
	if length == 0 {
		p.add(path, "["+value+"]")
	} else {
		p.add(path+"/-", value)
	}
}

func (p *Patch) add(path, value string) {
	*p = append(*p, Operation{Op: "add", Path: path, Value: value})
}

func (p *Patch) remove(path string) { *p = append(*p, Operation{Op: "remove", Path: path}) }

func itemPath(list string, i int) string { return list + "/" + strconv.Itoa(i) }

func memberPath(object, key string) string { return object + "/" + strings.ReplaceAll(key, "/", "~1") }

// Architectures have passed Normalize, so the functions below need not escape them.

func expressionJSON(architectures ...string) string {
	return `{"key":"kubernetes.io/arch","operator":"In","values":["` + strings.Join(architectures, `","`) + `"]}`
}

func selectorJSON(architectures []string) string {
	return `{"nodeSelectorTerms":[{"matchExpressions":[` + expressionJSON(architectures...) + `]}]}`
}

func preferenceJSON(p Preference) string {
	return `{"weight":` + strconv.Itoa(int(p.Weight)) + `,"preference":{"matchExpressions":[` + expressionJSON(p.Architecture) + `]}}`
}

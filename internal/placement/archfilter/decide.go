package archfilter

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// maxAddedBytes bounds what a pod's required terms gain together. Its author chooses both the
// number of terms and, through a registry, the length of the list.
const maxAddedBytes = 128 << 10

// Decision is a placement for one pod, with what its author should be told.
type Decision struct {
	Record
	Warnings []string
}

// Audited returns the warnings that replace the decision in audit mode.
func (d *Decision) Audited() []string {
	var would string
	switch d.Outcome {
	case Placed:
		would = "place the pod on " + strings.Join(d.Fits, " or ")
		if len(d.Architectures) == 0 {
			would += ", which needs no required affinity"
		}
		would += ": " + d.String()
	case Gated:
		would = fmt.Sprintf("gate the pod until these images are looked up: %q", d.Awaited)
	default:
		return d.Warnings
	}
	return append([]string{"audit: would " + would}, d.Warnings...)
}

// Awaited names the images for which a pod in admission is gated: those whose lookup is still going on.
func Awaited(pod *corev1.Pod, images []ImageArch) (awaited []string) {
	if !mayGate(pod) {
		return nil
	}
	for _, image := range images {
		if image.Pending && len(awaited) < maxImagesNamed {
			awaited = append(awaited, truncate(image.Image, maxNameLength))
		}
	}
	return awaited
}

// mayGate is false for a pod that OpenShift admitted with its creator's permissions. OpenShift checks every later change against
// Usher's permissions, so the gate could never be removed.
func mayGate(pod *corev1.Pod) bool {
	return pod.Annotations[sccSubjectAnnotation] != "user" || pod.Annotations[sccAnnotation] == "restricted-v2"
}

// Decide places a pod, given the final results for its images. It ignores what an earlier decision added to the pod, so deciding
// again gives the same result.
func (p *Policy) Decide(pod *corev1.Pod, images []ImageArch) Decision {
	if len(images) == 0 {
		return Decision{Record: Record{Outcome: Skipped}}
	}
	earlier, os := RecordOf(pod), OS(&pod.Spec)
	user := userConstraints(&pod.Spec, earlier)
	runnable := p.Architectures.Widen(images, os)
	anyKnown := slices.ContainsFunc(images, func(image ImageArch) bool { return image.Unknown == "" })
	d := Decision{Record: Record{Outcome: Placed, Unknown: unknownImages(images)}}

	// There is no choice to narrow with `all`, or if the pod asks only for what is outside the set.
	choice := user.allowed(p.Architectures.Members())
	choices := len(choice)
	var common, narrowedBy []string
	if choices > 0 {
		d.Fits, narrowedBy = narrow(choice, runnable)
	} else {
		common, narrowedBy = Common(runnable)
		d.Fits = user.allowed(common)
	}
	d.NarrowedBy = truncateAll(narrowedBy)

	// The fallback is a guess, so known images and the user's constraints take precedence.
	if fallback := string(p.Fallback); fallback != "" && len(d.Unknown) > 0 &&
		(slices.Contains(d.Fits, fallback) || !anyKnown && choices == 0 && user.allow(fallback)) {
		common = []string{fallback}
		d.Fallback, d.Fits = fallback, common
	}
	d.warnOfUnknown()

	switch {
	case !anyKnown && d.Fallback == "":
		d.Outcome, d.Fits = Unknown, nil
		return d
	case len(d.Fits) == 0:
		d.conflict(p.Architectures, user, os, images, runnable)
		return d
	case p.Architectures.All:
		d.Architectures = common
	case choices == 0:
		return d
	case len(d.Fits) < choices:
		d.Architectures = d.Fits
	}

	// A pod gets a preference or a toleration only for an architecture on which it is certain to run.
	certain := d.certainFits(runnable)
	if p.TolerateArm && slices.Contains(certain, arm64) {
		d.Tolerated = earlier.Tolerated || armTolerationIndex(pod) < 0
		if p.Autopilot && d.Architectures == nil && len(d.Fits) > 1 {
			d.Architectures = d.Fits
		}
	}
	// Karpenter tries only the preference with the highest weight, and drops required terms before it drops that preference.
	if user.preferences == 0 && len(user.terms) <= 1 {
		d.Preferred = p.Weight.preferences(certain)
	}
	if everyTermLists(user.terms, d.Architectures) {
		d.Architectures = nil
	}
	if len(user.terms) > 1 && d.Architectures != nil && len(user.terms)*len(expressionJSON(d.Architectures...)) > maxAddedBytes {
		return Decision{Record: Record{Outcome: Skipped}, Warnings: []string{fmt.Sprintf(
			"the pod is not placed, because its %d required node selector terms would gain over %d KiB: use fewer terms", len(user.terms), maxAddedBytes>>10)}}
	}
	return d
}

// narrow removes from choice what some known image lacks. It names the images that are enough to narrow the choice that far,
// narrowest first.
func narrow(choice []string, images []ImageArch) (left, narrowedBy []string) {
	for {
		var narrowest *ImageArch
		fewest := len(choice)
		for i := range images {
			kept := 0
			for _, arch := range choice {
				if images[i].mayRunOn(arch) {
					kept++
				}
			}
			if kept < fewest {
				narrowest, fewest = &images[i], kept
			}
		}
		if narrowest == nil {
			return choice, narrowedBy
		}
		choice = slices.DeleteFunc(choice, func(arch string) bool { return !narrowest.mayRunOn(arch) })
		narrowedBy = append(narrowedBy, narrowest.Image)
	}
}

// certainFits returns the part of Fits on which the pod is certain to run, and warns of a 32-bit Arm build.
func (d *Decision) certainFits(images []ImageArch) []string {
	certain := d.Fits
	if at := slices.IndexFunc(images, func(image ImageArch) bool { return image.Arm32 }); at >= 0 && slices.Contains(d.Fits, arm64) {
		d.Warnings = append(d.Warnings, fmt.Sprintf(
			"image %q has only a 32-bit build for Arm, which some arm64 CPUs cannot run: build it for arm64", truncate(images[at].Image, maxNameLength)))
		if len(certain) > 1 {
			certain = slices.DeleteFunc(slices.Clone(certain), func(arch string) bool { return arch == arm64 })
		}
	}
	if len(d.Unknown) > 0 {
		return nil
	}
	return certain
}

func unknownImages(images []ImageArch) []UnknownImage {
	var unknown []UnknownImage
	for _, image := range images {
		if image.Unknown != "" && len(unknown) < maxImagesNamed {
			unknown = append(unknown, UnknownImage{Image: truncate(image.Image, maxNameLength), Reason: image.Unknown})
		}
	}
	return unknown
}

func (d *Decision) warnOfUnknown() {
	for _, unknown := range d.Unknown {
		effect := "placement ignores it"
		if d.Fallback != "" {
			effect = "assuming that it is " + d.Fallback
		}
		d.Warnings = append(d.Warnings, fmt.Sprintf("the architecture of image %q is unknown (%s): %s", unknown.Image, unknown.Reason, effect))
	}
}

// conflict says why nothing fits. It shows each image with the builds that it really has.
func (d *Decision) conflict(set ArchitectureSet, user constraints, os string, images, runnable []ImageArch) {
	common, narrowedBy := Common(runnable)
	problem := "its nodeSelector or node affinity allows no architecture that suits every image"
	if len(common) == 0 {
		problem = fmt.Sprintf("no architecture suits every image on %.64q", os)
	} else if slices.ContainsFunc(common, user.allow) {
		problem = fmt.Sprintf("its images leave it none of the cluster's architectures (%s)", strings.Join(set.Members(), ", "))
	}
	var named []string
	for _, image := range images {
		if len(named) == maxImagesNamed || !slices.Contains(narrowedBy, image.Image) {
			continue
		}
		has := "none"
		if len(image.Architectures) > 0 {
			has = strings.Join(image.Architectures, ", ")
		}
		named = append(named, fmt.Sprintf("%q has %s", truncate(image.Image, maxNameLength), has))
	}
	d.Outcome, d.NarrowedBy = Conflict, truncateAll(narrowedBy)
	d.Problem = truncate(problem+": "+strings.Join(named, "; "), maxProblemLength)
	d.Warnings = append(d.Warnings, "the pod is not placed, because "+d.Problem)
}

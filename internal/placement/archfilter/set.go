package archfilter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	amd64 = "amd64"
	arm64 = "arm64"

	// MaxArchitectures bounds a set, and so the work for one pod.
	MaxArchitectures = 64
)

var defaultArchitectures = []string{amd64, arm64}

// ArchitectureSet holds the architectures that the cluster's nodes may have. It is a pflag.Value.
// The zero value is the default: amd64 and arm64, to which a server adds those that it sees on Nodes.
type ArchitectureSet struct {
	// All is every architecture, so a pod always gets the full list of its images.
	All bool
	// Listed is sorted. It replaces the default.
	Listed []string
}

// IsDefault reports whether no set was given.
func (s ArchitectureSet) IsDefault() bool { return !s.All && len(s.Listed) == 0 }

// Members returns the architectures in order, or none for All. Do not change the list.
func (s ArchitectureSet) Members() []string {
	if s.IsDefault() {
		return defaultArchitectures
	}
	return s.Listed
}

// Has reports whether an architecture is in the set.
func (s ArchitectureSet) Has(arch string) bool { return s.All || slices.Contains(s.Members(), arch) }

// With returns a set that also has the architecture.
func (s ArchitectureSet) With(arch string) ArchitectureSet {
	if s.Has(arch) {
		return s
	}
	return ArchitectureSet{Listed: sorted(s.Members(), arch)}
}

// Widen handles each image that has no build in the set as containerd would: a 386 build runs on amd64, and an arm build on
// arm64. It copies the list only if an image changes.
func (s ArchitectureSet) Widen(images []ImageArch, os string) []ImageArch {
	widened := images
	for i, image := range images {
		if wide := s.widenOne(image, os); len(wide.Architectures) > len(image.Architectures) {
			if &widened[0] == &images[0] {
				widened = slices.Clone(images)
			}
			widened[i] = wide
		}
	}
	return widened
}

func (s ArchitectureSet) widenOne(image ImageArch, os string) ImageArch {
	if os != string(corev1.Linux) || slices.ContainsFunc(image.Architectures, s.Has) {
		return image
	}
	if slices.Contains(image.Architectures, "386") {
		image.Architectures = sorted(image.Architectures, amd64)
	}
	if slices.Contains(image.Architectures, "arm") && !slices.Contains(image.Architectures, arm64) {
		image.Architectures, image.Arm32 = sorted(image.Architectures, arm64), true
	}
	return image
}

// sorted returns a new list of the distinct architectures.
func sorted(architectures []string, more ...string) []string {
	all := slices.Concat(architectures, more)
	slices.Sort(all)
	return slices.Compact(all)
}

// Set implements pflag.Value. It adds to the architectures already listed.
func (s *ArchitectureSet) Set(text string) error {
	if text == "" {
		return nil
	}
	for name := range strings.SplitSeq(text, ",") {
		arch, err := parseArchitecture(name)
		if err != nil {
			return err
		}
		if arch == "all" {
			s.All = true
		} else {
			s.Listed = sorted(s.Listed, arch)
		}
	}
	if s.All && len(s.Listed) > 0 {
		return errors.New("give either all or a list of architectures, not both")
	}
	if len(s.Listed) > MaxArchitectures {
		return fmt.Errorf("list at most %d architectures, or use all", MaxArchitectures)
	}
	return nil
}

func (s ArchitectureSet) String() string {
	if s.All {
		return "all"
	}
	return strings.Join(s.Listed, ",")
}

// Type implements pflag.Value.
func (ArchitectureSet) Type() string { return "ARCH,...|all" }

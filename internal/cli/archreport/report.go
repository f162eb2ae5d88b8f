// Package archreport reports which workloads can move to an architecture, and which images block the rest.
package archreport

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/cli/workloads"
	"github.com/usher/usher/internal/placement/archfilter"
)

// Status is what a workload's images allow.
type Status string

// The values of Status.
const (
	// Ready workloads have only images that are known to have the architecture.
	Ready Status = "ready"
	// Blocked workloads have an image that is known to lack it.
	Blocked Status = "blocked"
	// Unknown workloads are not known to be either.
	Unknown Status = "unknown"
)

// Report is the whole result. Scripts read its JSON form, so never remove or rename a field.
type Report struct {
	Arch      string           `json:"arch"`
	Summary   map[Status]Total `json:"summary"`
	Workloads []Workload       `json:"workloads"`
	// Blockers is in order of the CPU that each would free.
	Blockers []Blocker `json:"blockers"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Total sums the workloads of one status.
type Total struct {
	Workloads int      `json:"workloads"`
	CPU       MilliCPU `json:"cpu"`
}

// Workload is the result for one workload.
type Workload struct {
	Namespace string `json:"namespace"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Source    string `json:"source,omitempty"`
	Status    Status `json:"status"`
	// Architectures are those that all its images have. It is nil if that is unknown.
	Architectures []string `json:"architectures"`
	// Pods and CPU are nil if there is a Problem.
	Pods          *int64                    `json:"pods"`
	CPU           *MilliCPU                 `json:"cpu"`
	BlockedBy     []string                  `json:"blockedBy"`
	UnknownImages []archfilter.UnknownImage `json:"unknownImages"`
	// Arm32Images count for arm64 only by a 32-bit build, which some arm64 CPUs cannot run.
	Arm32Images []string `json:"arm32Images,omitempty"`
	// Pinned is set if its own node selector or affinity excludes the architecture, whatever its images.
	Pinned  bool   `json:"pinned"`
	Problem string `json:"problem,omitempty"`
}

// Blocker is an image that lacks the architecture.
type Blocker struct {
	Image         string   `json:"image"`
	Architectures []string `json:"architectures"`
	// Frees sums the workloads that would be ready if this image alone gained the architecture.
	Frees Total `json:"frees"`
	// Blocks sums all the workloads that use it.
	Blocks Total `json:"blocks"`
}

// MilliCPU is thousandths of a core. It is shown, and encoded, in cores.
type MilliCPU float64

func (m MilliCPU) String() string { return strconv.FormatFloat(float64(m)/1000, 'f', -1, 64) }

// MarshalJSON implements json.Marshaler.
func (m MilliCPU) MarshalJSON() ([]byte, error) { return []byte(m.String()), nil }

func (t Total) plus(w *Workload) Total {
	return Total{t.Workloads + 1, t.CPU + ptr.Deref(w.CPU, 0)}
}

// New evaluates the workloads, whose images must have been resolved.
func New(arch string, found workloads.Found, images *Images) *Report {
	report := &Report{
		Arch: arch, Summary: map[Status]Total{Ready: {}, Blocked: {}, Unknown: {}},
		Workloads: []Workload{}, Blockers: []Blocker{}, Warnings: found.Warnings,
	}
	blockers := map[string]Blocker{}
	for _, workload := range found.Workloads {
		w, blocking := evaluate(workload, images.of(workload), arch)
		report.Workloads = append(report.Workloads, w)
		report.Summary[w.Status] = report.Summary[w.Status].plus(&w)
		for _, image := range blocking {
			blocker := blockers[image.Image]
			blocker.Image, blocker.Architectures = image.Image, append([]string{}, image.Architectures...)
			blocker.Blocks = blocker.Blocks.plus(&w)
			if len(blocking) == 1 && len(w.UnknownImages) == 0 {
				blocker.Frees = blocker.Frees.plus(&w)
			}
			blockers[image.Image] = blocker
		}
	}
	report.Blockers = slices.AppendSeq(report.Blockers, maps.Values(blockers))
	slices.SortFunc(report.Blockers, func(a, b Blocker) int {
		return cmp.Or(cmp.Compare(b.Frees.CPU, a.Frees.CPU), cmp.Compare(b.Blocks.CPU, a.Blocks.CPU),
			cmp.Compare(b.Blocks.Workloads, a.Blocks.Workloads), cmp.Compare(a.Image, b.Image))
	})
	return report
}

func evaluate(workload *workloads.Workload, images []archfilter.ImageArch, arch string) (w Workload, blocking []archfilter.ImageArch) {
	w = Workload{
		Namespace: workload.Namespace, Kind: workload.Kind, Name: workload.Name, Source: workload.Source, Problem: workload.Problem,
		Status: Unknown, BlockedBy: []string{}, UnknownImages: []archfilter.UnknownImage{},
	}
	if w.Problem != "" {
		return w, nil
	}
	w.Pods, w.CPU = new(int64), new(MilliCPU(workloads.MilliCPU(workload.Pods)))
	for _, set := range workload.Pods {
		*w.Pods += set.Count
		w.Pinned = w.Pinned || !archfilter.Filter(&set.Pod.Spec, archfilter.RecordOf(set.Pod), arch)
	}
	for _, image := range images {
		switch {
		case image.Unknown != "":
			w.UnknownImages = append(w.UnknownImages, archfilter.UnknownImage{Image: image.Image, Reason: image.Unknown})
		case !slices.Contains(image.Architectures, arch) && !slices.Contains(w.BlockedBy, image.Image):
			blocking, w.BlockedBy = append(blocking, image), append(w.BlockedBy, image.Image)
		case image.Arm32 && arch == "arm64":
			w.Arm32Images = append(w.Arm32Images, image.Image)
		}
	}

	// With every image ignored, nothing is known.
	if len(images) > 0 && len(w.UnknownImages) == 0 {
		common, _ := archfilter.Common(images)
		w.Status, w.Architectures = Ready, append([]string{}, common...)
	}
	if len(blocking) > 0 {
		w.Status = Blocked
	}
	return w, blocking
}

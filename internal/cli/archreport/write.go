package archreport

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/usher/usher/internal/cli/table"
)

// WriteCSV writes either the workloads or the blockers, because a CSV file holds only one table.
func (r *Report) WriteCSV(w io.Writer, blockersOnly bool) error {
	if blockersOnly {
		return table.CSV(w, r.blockerRows("image", "architectures", "frees_cpu", "frees_workloads", "blocks_cpu", "blocks_workloads"))
	}
	rows := [][]string{{"namespace", "kind", "name", "status", "architectures", "pods", "cpu", "blocked_by", "unknown_images", "note", "source"}}
	for _, w := range r.Workloads {
		var unknown []string
		for _, image := range w.UnknownImages {
			unknown = append(unknown, image.Image)
		}
		rows = append(rows, []string{
			w.Namespace, w.Kind, w.Name, string(w.Status), listOf(w.Architectures), numberOf(w.Pods), numberOf(w.CPU),
			strings.Join(w.BlockedBy, ","), strings.Join(unknown, ","), r.noteOn(&w), w.Source,
		})
	}
	return table.CSV(w, rows)
}

// WriteTable writes, for a person, the workloads unless blockersOnly is set, then the blockers and the summary.
func (r *Report) WriteTable(w io.Writer, blockersOnly bool) error {
	if len(r.Workloads) == 0 {
		_, err := fmt.Fprintln(w, "No workloads found.")
		return err
	}
	var tables [][][]string
	if !blockersOnly {
		tables = append(tables, r.workloadRows())
	}
	if len(r.Blockers) > 0 {
		tables = append(tables, r.blockerRows("BLOCKING IMAGE", "ARCHITECTURES", "FREES CPU", "FREES WORKLOADS", "BLOCKS CPU", "BLOCKS WORKLOADS"))
	}
	for _, rows := range tables {
		// The empty row is a blank line.
		if err := table.Text(w, append(rows, nil)); err != nil {
			return err
		}
	}
	var totals []string
	for _, status := range []Status{Ready, Blocked, Unknown} {
		totals = append(totals, fmt.Sprintf("%d %s (%s CPU)", r.Summary[status].Workloads, status, r.Summary[status].CPU))
	}
	_, err := fmt.Fprintf(w, "For %s: %s.\n", r.Arch, strings.Join(totals, ", "))
	return err
}

func (r *Report) workloadRows() [][]string {
	rows := [][]string{{"NAMESPACE", "WORKLOAD", "STATUS", "ARCHITECTURES", "PODS", "CPU", "BLOCKED BY", "NOTE"}}
	for _, w := range r.Workloads {
		rows = append(rows, []string{
			cmp.Or(w.Namespace, "-"), w.Kind + "/" + w.Name, string(w.Status), listOf(w.Architectures), numberOf(w.Pods), numberOf(w.CPU),
			cmp.Or(strings.Join(w.BlockedBy, ","), "-"), cmp.Or(r.noteOn(&w), "-"),
		})
	}
	return rows
}

func (r *Report) blockerRows(heading ...string) [][]string {
	rows := [][]string{heading}
	for _, b := range r.Blockers {
		rows = append(rows, []string{
			b.Image, listOf(b.Architectures), b.Frees.CPU.String(), fmt.Sprint(b.Frees.Workloads), b.Blocks.CPU.String(), fmt.Sprint(b.Blocks.Workloads),
		})
	}
	return rows
}

func (r *Report) noteOn(w *Workload) string {
	var notes []string
	if w.Problem != "" {
		notes = append(notes, w.Problem)
	}
	for _, image := range w.UnknownImages {
		notes = append(notes, cmp.Or(image.Image, `""`)+": "+image.Reason)
	}
	for _, image := range w.Arm32Images {
		notes = append(notes, image+": only 32-bit, which some arm64 CPUs cannot run")
	}
	if w.Pinned {
		notes = append(notes, "its node selector or affinity excludes "+r.Arch)
	}
	return strings.Join(notes, "; ")
}

func listOf(architectures []string) string {
	if architectures == nil {
		return string(Unknown)
	}
	return cmp.Or(strings.Join(architectures, ","), "none")
}

func numberOf[T int64 | MilliCPU](number *T) string {
	if number == nil {
		return string(Unknown)
	}
	return fmt.Sprint(*number)
}

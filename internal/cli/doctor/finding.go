package doctor

import (
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/usher/usher/internal/cli/table"
)

// Status is the outcome of a check.
type Status string

// The values of Status.
const (
	OK      Status = "ok"
	Warning Status = "warning" // works for now, or may be intended
	Unknown Status = "unknown" // could not be checked
	Failed  Status = "failed"
)

// Finding is one result of a check. Every finding that is not OK has a fix.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"mend,omitempty"`
}

// reapply is the fix for an object of the chart that was changed or removed.
const reapply = "apply the chart again with `helm upgrade`, which restores it"

func passed(format string, args ...any) Finding {
	return Finding{Status: OK, Message: fmt.Sprintf(format, args...)}
}

func warning(format string, args ...any) Finding {
	return Finding{Status: Warning, Message: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) Finding {
	return Finding{Status: Failed, Message: fmt.Sprintf(format, args...)}
}

// unknown reports that an error prevented an action that a check needs.
func unknown(action string, err error) Finding {
	f := Finding{Status: Unknown, Message: fmt.Sprintf("could not %s: %v", action, err)}
	if apierrors.IsForbidden(err) {
		return f.fix("run this as a user who has that permission")
	}
	return f.fix("fix that error, or raise --timeout, and run this again")
}

func (f Finding) fix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// orElse returns the problems, or the OK finding if there are none.
func orElse(problems []Finding, good Finding) []Finding {
	if len(problems) == 0 {
		return []Finding{good}
	}
	return problems
}

// summarize lists the first few names, and counts the others.
func summarize(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// WriteText prints each finding on a line, with its fix below.
func WriteText(w io.Writer, findings []Finding) error {
	var rows [][]string
	for _, f := range findings {
		status := string(f.Status)
		if f.Status != OK {
			status = strings.ToUpper(status)
		}
		rows = append(rows, []string{status, f.Check, f.Message})
		if f.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + f.Fix})
		}
	}
	return table.Text(w, rows)
}

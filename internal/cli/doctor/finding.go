package doctor

import (
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/usher/usher/internal/cli/table"
)

// Status is how a check came out.
type Status string

// The values of Status.
const (
	OK      Status = "ok"
	Warning Status = "warning" // works for now, or may be meant
	Unknown Status = "unknown" // could not be checked
	Failed  Status = "failed"
)

// Finding is one result of a check. Any but an OK one has a mend.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Mend    string `json:"mend,omitempty"`
}

// reapply is the mend for an object of the chart that was changed or removed.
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

// unknown reports that an error kept a check from doing what the words say.
func unknown(words string, err error) Finding {
	f := Finding{Status: Unknown, Message: fmt.Sprintf("could not %s: %v", words, err)}
	if apierrors.IsForbidden(err) {
		return f.mend("run this as a user who may")
	}
	return f.mend("remove that cause, or raise --timeout, and run this again")
}

func (f Finding) mend(format string, args ...any) Finding {
	f.Mend = fmt.Sprintf(format, args...)
	return f
}

// orElse returns the problems, or the good news if there are none.
func orElse(problems []Finding, good Finding) []Finding {
	if len(problems) == 0 {
		return []Finding{good}
	}
	return problems
}

// some lists the first few names, and counts the others.
func some(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// WriteText prints each finding on a line, with its mend below.
func WriteText(w io.Writer, findings []Finding) error {
	var rows [][]string
	for _, f := range findings {
		status := string(f.Status)
		if f.Status != OK {
			status = strings.ToUpper(status)
		}
		rows = append(rows, []string{status, f.Check, f.Message})
		if f.Mend != "" {
			rows = append(rows, []string{"", "", "mend: " + f.Mend})
		}
	}
	return table.Text(w, rows)
}

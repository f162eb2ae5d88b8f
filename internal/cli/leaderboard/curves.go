package leaderboard

import (
	"cmp"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/usher/usher/internal/cli/table"
	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// report is one point of a trial's learning curve.
type report struct {
	Trial  string        `json:"trial"`
	Metric string        `json:"metric"`
	Step   int64         `json:"step"`
	Time   string        `json:"time"`
	Value  reportedValue `json:"value"`
}

type reportedValue float64

// MarshalJSON writes NaN and the infinities as strings, as JSON has no such numbers.
func (v reportedValue) MarshalJSON() ([]byte, error) {
	if trialmetrics.IsFinite(float64(v)) {
		return json.Marshal(float64(v))
	}
	return json.Marshal(trialmetrics.FormatNumber(float64(v)))
}

func (b *Board) reports() []report {
	reports := []report{}
	for _, t := range b.Trials {
		history := cmp.Or(t.object.Status.History, &v1beta1.History{})
		for _, curve := range history.Curves {
			for _, p := range trialmetrics.Points(history, curve) {
				at := time.UnixMilli(p.UnixMilli).UTC().Format("2006-01-02T15:04:05.000Z")
				reports = append(reports, report{t.Name, curve.Name, p.Step, at, reportedValue(p.Value)})
			}
		}
	}
	return reports
}

func (b *Board) reportRows(format func(float64) string, header ...string) [][]string {
	rows := [][]string{header}
	for _, r := range b.reports() {
		rows = append(rows, []string{r.Trial, r.Metric, strconv.FormatInt(r.Step, 10), r.Time, format(float64(r.Value))})
	}
	return rows
}

// WriteHistoryTable writes a row for each point of the trials' learning curves.
func (b *Board) WriteHistoryTable(w io.Writer) error {
	return table.Text(w, b.reportRows(readable, "TRIAL", "METRIC", "STEP", "TIME", "VALUE"))
}

// WriteHistoryCSV writes a record for each point, with its exact value.
func (b *Board) WriteHistoryCSV(w io.Writer) error {
	return table.CSV(w, b.reportRows(trialmetrics.FormatNumber, "trial", "metric", "step", "time", "value"))
}

// WriteHistoryJSON writes a list with an object for each point.
func (b *Board) WriteHistoryJSON(w io.Writer) error { return table.JSON(w, b.reports()) }

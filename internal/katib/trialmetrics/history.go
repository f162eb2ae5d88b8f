package trialmetrics

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	// MaxHistoryBytes bounds a Trial's history, in JSON.
	MaxHistoryBytes = 16 << 10
	// exactPoints is the length up to which a curve is thinned only if there is no other way to fit.
	exactPoints = 100
	// maxPoints bounds the evenly spaced points of one curve, and maxTrialPoints those of all curves, which is more than fit.
	maxPoints      = 2 * exactPoints
	maxTrialPoints = MaxHistoryBytes / len("1,2,3 ")
)

// Point is one report of a metric.
type Point struct {
	Step, UnixMilli int64
	Value           float64
}

// Points returns the points of one of a history's curves.
func Points(history *v1beta1.History, saved v1beta1.Curve) (points []Point) {
	for text := range strings.FieldsSeq(saved.Points) {
		if parts := strings.Split(text, ","); len(parts) == 3 {
			step, _ := strconv.ParseInt(parts[0], 10, 64)
			elapsed, _ := strconv.ParseInt(parts[1], 10, 64)
			value, _ := parseReport(parts[2])
			points = append(points, Point{Step: step, UnixMilli: history.Start.UnixMilli() + elapsed, Value: value})
		}
	}
	return points
}

// curve keeps a metric's reports at the multiples of a step that doubles as they grow, so the points stay evenly spaced.
type curve struct {
	// points may hold more than thinned keeps.
	points []Point
	every  int64
}

func (c *curve) add(p Point, limit int) {
	for c.every = max(c.every, 1); p.Step/c.every > int64(limit); {
		c.every *= 2
	}
	if c.points = append(c.points, p); len(c.points) > 2*limit {
		c.points = c.thinned()
	}
}

// thinned returns the points at the multiples of every, and the first, last, lowest and highest.
func (c *curve) thinned() (kept []Point) {
	low, high := -1, -1
	for i, p := range c.points {
		if IsFinite(p.Value) && (low < 0 || p.Value < c.points[low].Value) {
			low = i
		}
		if IsFinite(p.Value) && (high < 0 || p.Value > c.points[high].Value) {
			high = i
		}
	}
	for i, p := range c.points {
		if p.Step%c.every == 0 || i == 0 || i == len(c.points)-1 || i == low || i == high {
			kept = append(kept, p)
		}
	}
	return kept
}

// encodedCurve is a copy of a curve on its way into a history.
type encodedCurve struct {
	curve
	saved v1beta1.Curve
	bytes int
}

func (c *encodedCurve) encode(start int64) {
	c.points = c.thinned()
	var text []byte
	for _, p := range c.points {
		text = fmt.Appendf(text, " %d,%d,%s", p.Step, p.UnixMilli-start, FormatNumber(p.Value))
	}
	if c.saved.Points = string(text[1:]); c.every > 1 {
		c.saved.Every = c.every
	}
	encoded, _ := json.Marshal(c.saved) //nolint:errchkjson // It holds only strings and a number.
	c.bytes = len(encoded) + len(",")
}

// excess says how much a curve deserves to be thinned. It is 0 if that is not possible, or if it would spoil the objective's.
func (c *encodedCurve) excess(isObjective bool) int {
	switch last := c.points[len(c.points)-1].Step; {
	case c.every > last || len(c.points) <= 2, isObjective && len(c.points) <= exactPoints:
		return 0
	case last > exactPoints:
		return 4 * c.bytes
	}
	return c.bytes
}

// encodeHistory thins the largest curves until all fit, and as a last resort leaves out those of the last metrics.
func encodeHistory(metrics []*metric) *v1beta1.History {
	var curves []*encodedCurve
	for _, m := range metrics {
		if len(m.curve.points) > 0 && !m.unplotted {
			curves = append(curves, &encodedCurve{curve: curve{m.curve.points, max(m.curve.every, 1)}, saved: v1beta1.Curve{Name: string(m.name)}})
		}
	}
	if len(curves) == 0 {
		return nil
	}
	// A time in JSON has a year of four digits, and a line's own time may be any.
	start := time.Unix(min(max(curves[0].points[0].UnixMilli/1000, 0), 1<<37), 0)
	size := len(`{"start":"2006-01-02T15:04:05Z","curves":[]}`)
	for _, c := range curves {
		c.encode(start.UnixMilli())
		size += c.bytes
	}
	excess := func(c *encodedCurve) int { return c.excess(c.saved.Name == string(metrics[0].name)) }
	for size > MaxHistoryBytes {
		if c := slices.MaxFunc(curves, func(a, b *encodedCurve) int { return excess(a) - excess(b) }); excess(c) > 0 {
			size -= c.bytes
			c.every *= 2
			c.encode(start.UnixMilli())
			size += c.bytes
		} else {
			size -= curves[len(curves)-1].bytes
			curves = curves[:len(curves)-1]
		}
	}
	history := &v1beta1.History{Start: metav1.NewTime(start)}
	for _, c := range curves {
		history.Curves = append(history.Curves, c.saved)
	}
	return history
}

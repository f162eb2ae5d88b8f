package leaderboard

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The dimensions of the plots, in pixels. The template draws around the same frame.
const (
	plotWidth               = 1080
	marginLeft, marginTop   = 90, 40
	frameWidth, frameHeight = 960, 260
	minAxisGap              = 130
	// maxLines keeps a plot of a large experiment readable and fast to draw.
	maxLines, maxFailedLines = 500, 100
	// noResultY is below the frame, where a trial with no result is drawn.
	noResultY = 316
)

type tick struct {
	At    float64
	Label string
	// Title is the whole of a label that was shortened.
	Title string
}

// figure is one trial in a plot: a dot at X, Y or a line through Points.
type figure struct {
	Trial  Trial
	Title  string
	Class  string
	Shade  int // from 0 for the worst to 100 for the best
	X, Y   float64
	Points string
}

func tenths(pixels float64) float64   { return math.Round(10*pixels) / 10 }
func xPixel(position float64) float64 { return tenths(marginLeft + position*frameWidth) }
func yPixel(position float64) float64 { return tenths(marginTop + (1-position)*frameHeight) }

func (b *Board) figure(t Trial, ranked int) figure {
	title := b.outcome(t)
	for _, p := range b.parameters {
		title += fmt.Sprintf("\n%s = %.80s", p.Name, t.Parameters[p.Name])
	}
	var classes []string
	if t.State == v1beta1.TrialEarlyStopped {
		classes = append(classes, "stopped")
	}
	switch t.Rank {
	case 0:
		classes = []string{"failed"}
	case 1:
		classes = append(classes, "best")
	}
	return figure{Trial: t, Title: title, Class: strings.Join(classes, " "), Shade: 100 * (ranked - t.Rank + 1) / ranked}
}

func (b *Board) values(trials []Trial) (values []float64) {
	for _, t := range trials {
		values = append(values, b.value(t))
	}
	return values
}

// history plots each trial's value, and the best so far, in the order in which the trials were suggested.
type history struct {
	Columns, Rows  []tick
	Log            bool
	Dots, Failures []figure
	Best           string // a path
	Goal           *tick
}

func (b *Board) history() history {
	ranked := b.ranked()
	values := b.values(ranked)
	if b.Objective.Goal != nil {
		values = append(values, *b.Objective.Goal)
	}
	x, y := scale{low: 1, high: float64(len(b.all))}, objectiveScale(values)
	h := history{Columns: x.ticks(true, xPixel), Rows: y.ticks(false, yPixel), Log: y.log}
	if goal := b.Objective.Goal; goal != nil {
		h.Goal = &tick{At: yPixel(y.position(*goal)), Label: readable(*goal)}
	}
	best := math.MaxInt
	for _, t := range b.inOrder() {
		f := b.figure(t, len(ranked))
		f.X = xPixel(x.position(float64(t.Number)))
		if t.Rank == 0 {
			if t.ended() {
				h.Failures = append(h.Failures, f)
			}
			continue
		}
		f.Y = yPixel(y.position(b.value(t)))
		if h.Dots = append(h.Dots, f); h.Best == "" {
			h.Best = fmt.Sprintf("M%g %g", f.X, f.Y)
		} else if t.Rank < best {
			h.Best += fmt.Sprintf("H%gV%g", f.X, f.Y)
		}
		best = min(best, t.Rank)
	}
	h.Best += fmt.Sprintf("H%g", xPixel(1))
	return h
}

// coordinates plots each ended trial as a line across an axis for each parameter and one for the objective.
type coordinates struct {
	Width float64
	Axes  []axis
	Lines []figure // the best last, so that it is drawn on top
	// Ranked and Failed count the lines of each kind.
	Ranked, Failed int
}

type axis struct {
	X     float64
	Name  string
	Label string
	Log   bool
	Ticks []tick

	position func(Trial) float64
}

func (b *Board) coordinates() coordinates {
	ranked := b.ranked()
	failed := slices.DeleteFunc(slices.Clone(b.all[len(ranked):]), func(t Trial) bool { return !t.ended() })
	c := coordinates{Ranked: min(len(ranked), maxLines), Failed: min(len(failed), maxFailedLines)}
	drawn := slices.Concat(ranked[:c.Ranked], failed[:c.Failed])
	for _, p := range b.parameters {
		c.Axes = append(c.Axes, parameterAxis(p, drawn))
	}
	y := objectiveScale(b.values(ranked[:c.Ranked]))
	c.Axes = append(c.Axes, axis{
		Name: b.Objective.ObjectiveMetricName, Log: y.log, Ticks: y.ticks(false, yPixel),
		position: func(t Trial) float64 {
			if t.Rank == 0 {
				return 1 - float64(noResultY-marginTop)/frameHeight
			}
			return y.position(b.value(t))
		},
	})
	if c.Failed > 0 {
		result := &c.Axes[len(c.Axes)-1]
		result.Ticks = append(result.Ticks, tick{At: noResultY, Label: "no result"})
	}
	var names []string
	for _, a := range c.Axes {
		names = append(names, a.Name)
	}
	gap := max(minAxisGap, float64(plotWidth-2*marginLeft)/float64(max(1, len(c.Axes)-1)))
	for i, label := range shorten(names, 18) {
		c.Axes[i].X, c.Axes[i].Label = tenths(marginLeft+float64(i)*gap), label
	}
	c.Width = max(plotWidth, c.Axes[len(c.Axes)-1].X+marginLeft)
	for _, t := range slices.Backward(drawn) {
		f, points := b.figure(t, c.Ranked), make([]string, len(c.Axes))
		for i, a := range c.Axes {
			points[i] = fmt.Sprintf("%g,%g", a.X, yPixel(a.position(t)))
		}
		f.Points = strings.Join(points, " ")
		c.Lines = append(c.Lines, f)
	}
	return c
}

// parameterAxis spans a range's bounds, and any value beyond them, such as hyperband gives its resource.
func parameterAxis(p v1beta1.ParameterSpec, trials []Trial) axis {
	fs := p.FeasibleSpace
	texts := []string{fs.Min, fs.Max}
	for _, t := range trials {
		texts = append(texts, t.Parameters[p.Name])
	}
	values := make([]float64, len(texts))
	for i, text := range texts {
		var ok bool
		if values[i], ok = space.ParseNumber(text); !ok {
			return listAxis(p, trials)
		}
	}
	s := scaleOver(values, fs.Distribution == v1beta1.DistributionLogUniform || fs.Distribution == v1beta1.DistributionLogNormal)
	return axis{
		Name: p.Name, Log: s.log, Ticks: s.ticks(p.ParameterType == v1beta1.ParameterTypeInt, yPixel),
		position: func(t Trial) float64 {
			v, _ := space.ParseNumber(t.Parameters[p.Name])
			return s.position(v)
		},
	}
}

// listAxis spaces the listed values evenly, in their order, and labels as many as fit.
func listAxis(p v1beta1.ParameterSpec, trials []Trial) axis {
	const maxLabels = 16
	var values []string
	index := map[string]int{}
	add := func(value string) {
		if _, seen := index[value]; !seen {
			index[value], values = len(values), append(values, value)
		}
	}
	for _, value := range p.FeasibleSpace.List {
		add(value)
	}
	for _, t := range trials {
		add(t.Parameters[p.Name])
	}
	s := scale{high: float64(len(values) - 1)}
	a := axis{Name: p.Name, position: func(t Trial) float64 { return s.position(float64(index[t.Parameters[p.Name]])) }}
	for i, labels := 0, shorten(values, 13); i < len(values); i += 1 + (len(values)-1)/maxLabels {
		a.Ticks = append(a.Ticks, tick{yPixel(s.position(float64(i))), labels[i], values[i]})
	}
	return a
}

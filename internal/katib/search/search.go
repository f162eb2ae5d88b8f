// Package search chooses the parameters of an Experiment's next trials.
//
// Parse is the one reader of a search space and of an algorithm's settings, for admission and reconcilers alike.
// Suggest is a pure function of the space, a seed and the trials so far, so there is no state to store or to lose.
package search

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// Suggester proposes the points of an experiment's next trials. It must return soon after ctx ends.
type Suggester interface {
	Suggest(ctx context.Context, req Request) (Result, error)
}

// Search is the Suggester of the algorithms that never repeat a point: one of them with its settings, over a space. It is safe for concurrent use.
type Search struct {
	space          space.Space
	maximize       bool
	ignoresEarlier bool
	randomState    string // empty unless the settings fix the seed
	strategy       strategy
}

// State is how far a trial has come.
type State int

// The states of a trial.
const (
	Running      State = iota // suggested, and not yet ended
	Succeeded                 // ended with a value
	EarlyStopped              // cut short, with the value that it had reached or an estimate of its final one
	Failed                    // ended with no value
	Estimated                 // running, with an estimate of its final value
)

// Trial is a point that was suggested, and its result.
type Trial struct {
	Name string
	// Labels are those that came with its point.
	Labels      map[string]string
	Assignments []v1beta1.ParameterAssignment
	State       State
	// Value is the objective metric as reported, whichever way it is optimised.
	Value float64
}

// Request asks for more points.
type Request struct {
	// Seed is any text that stays the same for an experiment, such as its UID. The setting random_state replaces it.
	Seed string
	// Trials are all the trials so far, in the order in which they were suggested.
	Trials []Trial
	// Earlier are the results of other experiments, which a warm start learns from and does not repeat.
	Earlier []Trial
	// Count is how many points are wanted.
	Count int
}

// Shortfall is the reason for a Result with fewer points than were asked for.
type Shortfall int

// The reasons for a shortfall.
const (
	None      Shortfall = iota // every point was delivered
	Waiting                    // the next point depends on trials that are running
	Exhausted                  // there will never be another point
)

// String names the reason.
func (s Shortfall) String() string { return [...]string{"None", "Waiting", "Exhausted"}[s] }

// Result holds the new points, each with its values in the order of spec.parameters.
type Result struct {
	Points [][]v1beta1.ParameterAssignment
	// Labels is empty, or holds the algorithm's notes on each point.
	Labels    []map[string]string
	Shortfall Shortfall
}

// A strategy returns the sampler for one call of Suggest. What it works out from the ended trials holds for the whole call.
type strategy func(context.Context, *history) (sampler, error)

// A sampler proposes the next point, given a history that has gained the earlier ones as running trials.
// If it proposes nil, or a point that was tried, a random untried one takes its place.
type sampler func() (space.Point, error)

// What a sampler returns in place of a point.
var (
	errWaiting   = errors.New("waiting for running trials")
	errExhausted = errors.New("no point is left")
)

// Suggest returns up to req.Count points that no trial has had. Asking for several gives the same points as asking
// for one at a time while the others run. It fails only when ctx ends.
func (s *Search) Suggest(ctx context.Context, req Request) (Result, error) {
	h, err := s.history(ctx, req)
	if err != nil {
		return Result{}, err
	}
	next, err := s.strategy(ctx, h)
	if err != nil {
		return Result{}, err
	}
	var result Result
	for range req.Count {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		switch p, err := h.extend(next); {
		case errors.Is(err, errWaiting):
			return Result{Points: result.Points, Shortfall: Waiting}, nil
		case errors.Is(err, errExhausted):
			return Result{Points: result.Points, Shortfall: Exhausted}, nil
		case err != nil:
			return Result{}, err
		default:
			result.Points = append(result.Points, s.space.Assignments(p))
		}
	}
	return result, nil
}

func (s *Search) history(ctx context.Context, req Request) (*history, error) {
	h := &history{
		space: s.space,
		seed:  hashSeed(cmp.Or(s.randomState, req.Seed)),
		count: len(req.Trials),
		tried: make(space.Set, len(req.Trials)),
	}
	if s.ignoresEarlier {
		req.Earlier = nil
	}
	for i, t := range slices.Concat(req.Earlier, req.Trials) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		point, ok := s.space.Locate(t.Assignments)
		if !ok { // Katib's normal distributions can go outside the bounds
			continue
		}
		loss := t.Value
		if s.maximize {
			loss = -loss
		}
		if t.State != Running && (math.IsNaN(loss) || math.IsInf(loss, 0)) {
			t.State = Failed
		}
		h.add(point, t.State, loss)
		if i < len(req.Earlier) {
			h.trials[h.earlier].earlier = true
			h.earlier++
		}
	}
	h.alignEarlier()
	return h, nil
}

func hashSeed(text string) uint64 {
	digest := sha256.Sum256([]byte(text))
	return binary.LittleEndian.Uint64(digest[:])
}

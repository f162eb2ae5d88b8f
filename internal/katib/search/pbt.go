package search

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"

	"github.com/usher/usher/internal/katib/search/space"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// pbt is population based training (Jaderberg et al., 2017). Each generation trains on from the checkpoints of the one before.
// A weak member gives way to a strong one's checkpoint and parameters, which are then perturbed. The others go on unchanged.
type pbt struct {
	space      space.Space
	maximize   bool
	seed       string
	dir        string
	population int
	truncation float64
	// resample is negative if values are perturbed, and otherwise the probability that one is drawn anew.
	resample float64
}

func configurePBT(c *config) Suggester {
	const maxPopulation = 1000
	c.readRandomState()
	dir := c.setting("suggestion_trial_dir").required("the folder for checkpoints")
	if c.full && !dir.absent() && (!path.IsAbs(dir.value) || path.Clean(dir.value) == "/") {
		dir.deny("an absolute path that a volume can be mounted over, such as /var/log/katib/checkpoints")
	}
	p := &pbt{
		space: c.space, maximize: c.maximize(), seed: c.randomState, dir: path.Clean(dir.value),
		population: c.setting("n_population").required("the number of trials in a generation").integer(0, 5, maxPopulation),
		truncation: c.setting("truncation_threshold").required("the share of a generation that is replaced").number(0, probability),
		resample:   c.setting("resample_probability").number(-1, probability),
	}
	if budget := c.spec.MaxTrialCount; c.full && budget != nil && int(*budget) <= p.population {
		c.Warn(c.path.Child("maxTrialCount"), "ends the search within the first generation of %d trials, so none inherits a checkpoint: raise it", p.population)
	}
	c.denyWarmStart()
	return p
}

// CheckpointDir returns where an algorithm has its trials keep their checkpoints, or "".
func CheckpointDir(s Suggester) string {
	if p, ok := s.(*pbt); ok {
		return p.dir
	}
	return ""
}

// member is a trial of a generation. Its loss is +Inf unless it has succeeded, as only then is its checkpoint whole.
type member struct {
	name    string
	point   space.Point
	loss    float64
	running bool
}

func (p *pbt) Suggest(ctx context.Context, req Request) (result Result, err error) {
	generations, current, err := p.generations(ctx, req.Trials)
	if err != nil {
		return result, err
	}
	if len(generations[current]) >= p.population {
		if slices.ContainsFunc(generations[current], func(m member) bool { return m.running }) {
			return Result{Shortfall: Waiting}, nil
		}
		current++
	}
	// A generation in which all failed is passed over.
	var parents []member
	for g := current - 1; g >= 0 && len(parents) == 0; g-- {
		parents = slices.DeleteFunc(slices.Clone(generations[g]), func(m member) bool { return math.IsInf(m.loss, 1) })
	}
	slices.SortStableFunc(parents, func(a, b member) int { return cmp.Compare(a.loss, b.loss) })

	streams := history{seed: hashSeed(cmp.Or(p.seed, req.Seed))}
	for place := len(generations[current]); len(result.Points) < req.Count; place++ {
		if place == p.population {
			result.Shortfall = Waiting
			break
		}
		point, parent := p.successor(parents, place, streams.stream(uint64(current*p.population+place)))
		labels := map[string]string{v1beta1.LabelGeneration: strconv.Itoa(current), v1beta1.LabelCheckpointDir: p.dir}
		if parent != "" {
			labels[v1beta1.LabelParent] = parent
		}
		result.Points, result.Labels = append(result.Points, p.space.Assignments(point)), append(result.Labels, labels)
	}
	return result, nil
}

func (p *pbt) generations(ctx context.Context, trials []Trial) (generations map[int][]member, latest int, err error) {
	generations = map[int][]member{}
	for _, t := range trials {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		point, located := p.space.Locate(t.Assignments)
		m := member{name: t.Name, point: point, loss: math.Inf(1), running: t.State == Running || t.State == Estimated}
		if located && t.State == Succeeded {
			if m.loss = t.Value; p.maximize {
				m.loss = -t.Value
			}
		}
		generation, _ := strconv.Atoi(t.Labels[v1beta1.LabelGeneration])
		generations[generation], latest = append(generations[generation], m), max(latest, generation)
	}
	return generations, latest, nil
}

// successor fills a place in a generation, given the last one's survivors from best to worst. The best come first, in case the budget ends.
func (p *pbt) successor(parents []member, place int, rng *rand.Rand) (point space.Point, parent string) {
	replaced := int(math.Ceil(p.truncation*float64(p.population) - slack))
	switch {
	case len(parents) == 0:
		return p.space.Sample(rng), ""
	case place == 0 || place < min(len(parents), p.population-replaced):
		return parents[place].point, parents[place].name
	}
	strong := parents[rng.IntN(max(min(replaced, p.population-replaced, len(parents)), 1))]
	point = slices.Clone(strong.point)
	for i := range point {
		if p.resample < 0 {
			point[i] = p.space[i].Perturb(point[i], rng.IntN(2) == 0)
		} else if rng.Float64() < p.resample {
			point[i] = p.space[i].Quantile(rng.Float64())
		}
	}
	return point, strong.name
}

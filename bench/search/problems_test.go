package search_test

import (
	"fmt"
	"math"
	"strconv"

	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// problem is a function to minimise, minus its minimum, so that a value is a regret. NaN is a failed trial.
type problem struct {
	name       string
	parameters []v1beta1.ParameterSpec
	regret     func(x []float64) float64
}

func number(name string, kind v1beta1.ParameterType, low, high float64, d v1beta1.Distribution) v1beta1.ParameterSpec {
	return v1beta1.ParameterSpec{Name: name, ParameterType: kind, FeasibleSpace: v1beta1.FeasibleSpace{Min: fmt.Sprint(low), Max: fmt.Sprint(high), Distribution: d}}
}

func cube(kind v1beta1.ParameterType, dimensions int, low, high float64) []v1beta1.ParameterSpec {
	var all []v1beta1.ParameterSpec
	for i := range dimensions {
		all = append(all, number(fmt.Sprint(kind, i), kind, low, high, ""))
	}
	return all
}

// choice is a category whose values are its indexes, so that a function can take all its arguments as numbers.
func choice(name string, values int) v1beta1.ParameterSpec {
	p := v1beta1.ParameterSpec{Name: name, ParameterType: v1beta1.ParameterTypeCategorical}
	for i := range values {
		p.FeasibleSpace.List = append(p.FeasibleSpace.List, strconv.Itoa(i))
	}
	return p
}

func square(x float64) float64 { return x * x }

const double, integer = v1beta1.ParameterTypeDouble, v1beta1.ParameterTypeInt

var branin = problem{"Branin", []v1beta1.ParameterSpec{number("x", double, -5, 10, ""), number("y", double, 0, 15, "")}, func(x []float64) float64 {
	return square(x[1]-5.1*square(x[0]/(2*math.Pi))+5*x[0]/math.Pi-6) + 10*(1-1/(8*math.Pi))*math.Cos(x[0]) + 10 - 0.397887
}}

var rosenbrock = problem{"Rosenbrock", cube(double, 4, -2, 3), func(x []float64) (sum float64) {
	for i := range len(x) - 1 {
		sum += 100*square(x[i+1]-square(x[i])) + square(1-x[i])
	}
	return sum
}}

var styblinskiTang = problem{"StyblinskiTang", cube(double, 6, -5, 5), func(x []float64) (sum float64) {
	for _, v := range x {
		sum += (square(square(v))-16*square(v)+5*v)/2 + 39.166166
	}
	return sum
}}

// training imitates a model's loss: the best learning rate depends on the optimiser and the batch size.
var training = problem{"Training", []v1beta1.ParameterSpec{
	number("rate", double, 1e-6, 1, v1beta1.DistributionLogUniform),
	number("batch", integer, 8, 1024, v1beta1.DistributionLogUniform),
	number("layers", integer, 1, 12, ""),
	number("dropout", double, 0, 0.8, ""),
	choice("optimiser", 4),
	choice("activation", 3),
}, func(x []float64) float64 {
	optimiser, batch := int(x[4]), math.Log2(x[1]/64)
	bestRate := []float64{-1.5, -2.5, -3.5, -3}[optimiser] + 0.15*batch
	return 0.3*square(math.Log10(x[0])-bestRate) + 0.03*square(batch) + 0.02*square(x[2]-8) + 2*square(x[3]-0.2) +
		[]float64{0.4, 0.6, 0, 0.25}[optimiser] + []float64{0.2, 0, 0.4}[int(x[5])]
}}

// integers has correlated whole numbers, with the minimum off centre.
var integers = problem{"Integers", cube(integer, 5, 0, 30), func(x []float64) (sum float64) {
	partial := 0.0
	for i, v := range x {
		partial += v - []float64{4, 22, 9, 27, 13}[i]
		sum += square(partial)
	}
	return sum
}}

// cliff has its minimum next to a third of the space where trials fail, like a job that runs out of memory.
var cliff = problem{"Cliff", cube(double, 3, 0, 1), func(x []float64) float64 {
	if x[0]+x[1] > 1.2 {
		return math.NaN()
	}
	return square(x[0]-0.8) + square(x[1]-0.5) + square(x[2]-0.3) - 0.005
}}

// needles has a rippled bowl in three of its twelve parameters, and ignores the others.
var needles = problem{"Needles", cube(double, 12, -5, 5), func(x []float64) (sum float64) {
	for _, v := range []float64{x[1] - 2, x[5] + 3, x[10] - 0.5} {
		sum += square(v) + 1 - math.Cos(3*v)
	}
	return sum
}}

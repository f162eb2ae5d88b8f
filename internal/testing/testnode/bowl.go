package testnode

import (
	"context"
	"strconv"
)

// Bowl is a Program for builders.Experiment. It reports x² + y² as the loss.
func Bowl(_ context.Context, c *Container) error {
	var loss float64
	for _, name := range []string{"x", "y"} {
		value, err := strconv.ParseFloat(c.Arg(name), 64)
		if err != nil {
			return err
		}
		loss += value * value
	}
	c.Printf("loss=%g", loss)
	return nil
}

package search

// Only Katib runs these algorithms. Checking their settings turns a hang in its suggestion pod into a denial.

func checkPBT(c *config) strategy {
	c.setting("suggestion_trial_dir").required("the folder for checkpoints")
	c.setting("n_population").required("the number of trials in a generation").integer(0, 5, unbounded)
	c.setting("truncation_threshold").required("the share of a generation that is replaced").number(0, probability)
	c.setting("resample_probability").number(0, probability)
	return nil
}

func checkDARTS(c *config) strategy {
	for _, name := range []string{"num_epochs", "init_channels", "print_step", "num_nodes", "stem_multiplier"} {
		c.setting(name).integer(0, 1, unbounded)
	}
	for _, name := range []string{"w_lr", "w_lr_min", "w_momentum", "w_weight_decay", "w_grad_clip", "alpha_lr", "alpha_weight_decay"} {
		c.setting(name).number(0, atLeast(0))
	}
	c.setting("batch_size").orNone().integer(0, 1, unbounded)
	c.setting("num_workers").integer(0, 0, unbounded)
	return nil
}

func checkENAS(c *config) strategy {
	for _, name := range []string{"hidden_size", "train_steps", "log_every_steps"} {
		c.setting("controller_"+name).integer(0, 1, unbounded)
	}
	for _, name := range []string{"temperature", "tanh_const", "entropy_weight", "skip_weight"} {
		c.setting("controller_"+name).orNone().number(0, atLeast(0))
	}
	for _, name := range []string{"baseline_decay", "learning_rate", "skip_target"} {
		c.setting("controller_"+name).number(0, probability)
	}
	return nil
}

package review

// ProbeName is the name of the objects that `usher doctor` dry-runs. Every route admits a dry run of one
// with the warning ProbeAnswer, without which a webhook that fails open could not be told from one that is down.
const ProbeName = "usher-doctor-probe"

// ProbeAnswer is the warning by which a route shows that a probe reached it.
func ProbeAnswer(route string) string { return route + " was reached" }

// IsProbe tells a probe by its request's name and dry-run flag.
func IsProbe(name string, dryRun bool) bool { return dryRun && name == ProbeName }

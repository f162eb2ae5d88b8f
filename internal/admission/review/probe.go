package review

// ProbeName is the name of the objects that `usher doctor` creates in a dry run. Every route admits such a dry run with the
// warning ProbeAnswer. Without the warning, a working webhook would look the same as one that is down and fails open.
const ProbeName = "usher-doctor-probe"

// ProbeAnswer is the warning that shows that a probe reached the route.
func ProbeAnswer(route string) string { return route + " was reached" }

// IsProbe reports whether a request with this name and dry-run flag is a probe.
func IsProbe(name string, dryRun bool) bool { return dryRun && name == ProbeName }

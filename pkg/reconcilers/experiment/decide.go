package experiment

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/usher/usher/internal/katib/trialmetrics"
	"github.com/usher/usher/internal/katib/trialspec"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// trialPlan is what the budgets ask for. At most one of its fields is set.
type trialPlan struct {
	add    int
	remove []*v1beta1.Trial
}

// planTrials decides how many trials to add, or which to delete because parallelTrialCount was lowered.
func planTrials(exp *v1beta1.Experiment, trials []*v1beta1.Trial) trialPlan {
	parallel := min(max(int(*exp.Spec.ParallelTrialCount), 1), trialspec.MaxParallelTrials)
	active := slices.DeleteFunc(slices.Clone(trials), (*v1beta1.Trial).IsCompleted)
	if len(active) <= parallel {
		return trialPlan{add: max(min(parallel-len(active), budget(exp)-len(trials)), 0)}
	}
	// One that is being deleted still holds its place, but need not be made up for by deleting another.
	staying := slices.DeleteFunc(active, func(trial *v1beta1.Trial) bool { return trial.DeletionTimestamp != nil })
	return trialPlan{remove: staying[min(parallel, len(staying)):]}
}

// budget is capped here as well as at admission, for an experiment that has none or that Katib admitted.
func budget(exp *v1beta1.Experiment) int {
	if exp.Spec.MaxTrialCount == nil {
		return trialspec.MaxTrials
	}
	return min(int(*exp.Spec.MaxTrialCount), trialspec.MaxTrials)
}

// indexAfter returns the index that follows trials, which are in order.
func indexAfter(trials []*v1beta1.Trial) int {
	if len(trials) == 0 {
		return 0
	}
	return trialmetrics.Index(trials[len(trials)-1]) + 1
}

var nameEncoding = base32.NewEncoding("bcdfghjklmnpqrstvwxz0123456789ae")

// trialName has the shape of Katib's names, and is the same whoever works it out.
// Indexes are laid over the hash, not hashed, so two trials of one experiment cannot collide.
func trialName(exp *v1beta1.Experiment, index int) string {
	const stride = 0x9e3779b97f // odd, so distinct indexes have distinct multiples in the low 40 bits
	sum := sha256.Sum256([]byte(exp.UID))
	suffix := binary.BigEndian.Uint64(sum[:]) + uint64(index)*stride
	return fmt.Sprintf("%s-%s", exp.Name, nameEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, suffix)[3:]))
}

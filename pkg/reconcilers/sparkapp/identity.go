package sparkapp

import (
	"strings"

	"github.com/google/uuid"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// hashVersion must change whenever a stored spec could hash differently than it did.
const hashVersion = "v1:"

// hashSpec identifies a stored spec, except the fields whose change is no reason to run again.
func hashSpec(spec v1beta2.SparkApplicationSpec) (string, error) {
	spec = sparksubmit.WithoutControls(spec)
	hash, err := sparksubmit.Hash(&spec)
	return hashVersion + hash, err
}

// edited reports whether the spec has changed since the status was written. Only a write of the spec
// moves the generation, so an upgrade is not mistaken for an edit. With no hash, or an older one, no edit is seen.
func (in input) edited() bool {
	status := in.app.Status
	return in.app.Generation != status.ObservedGeneration && strings.HasPrefix(status.SpecHash, hashVersion) && status.SpecHash != in.specHash
}

// nextSubmission is the ID of the submission that follows the one in the status. It stays the same until
// the status records it, so whoever takes over a submission that was interrupted finds its objects.
func (in input) nextSubmission() string {
	return uuid.NewSHA1(uuid.NameSpaceOID, []byte(string(in.app.UID)+"/"+in.app.Status.SubmissionID+"/"+in.specHash)).String()
}

// derived distinguishes an ID of nextSubmission from the Spark operator's, which are random.
func derived(submission string) bool {
	id, err := uuid.Parse(submission)
	return err == nil && id.Version() == 5
}

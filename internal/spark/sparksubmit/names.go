package sparksubmit

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

const maxLabel = validation.DNS1123LabelMaxLength

// ApplicationID returns Spark's ID for a submission.
func ApplicationID(submissionID string) string { return "spark-" + digest(submissionID)[:32] }

// DriverPodName returns the name of the application's driver, which is the same in every run.
func DriverPodName(app *v1beta2.SparkApplication) string {
	if IsServer(app) {
		return ServerName(app.Name)
	}
	return cmp.Or(ptr.Deref(app.Spec.Driver.PodName, ""), app.Spec.SparkConf[keyDriverPodName], app.Name+"-driver")
}

// FitName joins name and suffix within 63 characters. It shortens a long name with the hash that
// the Spark operator uses, so that an application keeps its Services' names when it moves over.
func FitName(name, suffix string) string {
	if len(name)+len(suffix) <= maxLabel {
		return name + suffix
	}
	sum := md5.Sum([]byte(name))
	tail := "-" + hex.EncodeToString(sum[:4]) + suffix
	return name[:maxLabel-len(tail)] + tail
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (b *builder) applicationID() string { return ApplicationID(b.input.SubmissionID) }

// uniqueID stands for the 16 random digits in the names of Spark's objects.
func (b *builder) uniqueID() string { return digest(b.input.SubmissionID)[32:48] }

func (b *builder) resourcePrefix() string { return b.app.Name + "-" + b.uniqueID() }

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// asLabel turns text into a valid label value, by Spark's rule for spark-app-name.
func asLabel(text string) string {
	text = notInLabel.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "-")
	return strings.Trim(text[:min(len(text), maxLabel)], "-")
}

// volumeName names the volume of a ConfigMap or Secret, whose own name may be too long or have dots.
func volumeName(object, suffix string) string {
	if name := object + suffix; len(name) <= maxLabel && !strings.Contains(name, ".") {
		return name
	}
	return FitName(asLabel(object)+"-"+digest(object)[:8], suffix)
}

// Hash identifies a spec. As a map it is encoded in the order of its keys, whatever the order of the type's fields.
func Hash[T any](spec *T) (string, error) {
	tree, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	sum := sha256.New()
	if err == nil {
		err = json.NewEncoder(sum).Encode(tree)
	}
	if err != nil {
		return "", fmt.Errorf("hashing the spec: %w", err)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), nil
}

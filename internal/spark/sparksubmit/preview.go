package sparksubmit

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// Preview returns what Build would, whatever is wrong with the application. Its objects tell the images and
// sizes of an application that another controller may run, and are not to be created.
func Preview(app *v1beta2.SparkApplication, input Input) *Submission {
	return newBuilder(app, field.NewPath("spec"), input).build()
}

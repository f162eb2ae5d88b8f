package builders

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// SparkApplication returns a Python application whose driver runs as the ServiceAccount "spark". It has no defaults.
func SparkApplication(namespace, name string) *v1beta2.SparkApplication {
	app := &v1beta2.SparkApplication{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: v1beta2.SparkApplicationSpec{
			Type: "Python", SparkVersion: "4.1.2", Image: new("registry.example/spark:4.1.2"), MainApplicationFile: new("local:///pi.py"),
		},
	}
	app.Spec.Driver.ServiceAccount = new("spark")
	return app
}

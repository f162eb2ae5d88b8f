package sparksubmit_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// sparkVersions are the releases that hack/tool installs, by line.
var sparkVersions = map[string]string{"3.5": "3.5.5", "4.1": "4.1.2"}

// recording is what one submission created, as the API server stored it.
type recording struct {
	// Application is the digest of the file that was submitted.
	Application string                         `json:"application"`
	Pod         corev1.Pod                     `json:"pod"`
	Service     corev1.Service                 `json:"service"`
	ConfigMaps  []corev1.ConfigMap             `json:"configMaps"`
	Claims      []corev1.PersistentVolumeClaim `json:"claims,omitempty"`
}

func (r *recording) objects() []client.Object {
	objects := []client.Object{&r.Pod, &r.Service}
	for i := range r.ConfigMaps {
		objects = append(objects, &r.ConfigMaps[i])
	}
	for i := range r.Claims {
		objects = append(objects, &r.Claims[i])
	}
	return objects
}

// sample is one application under one version of Spark.
type sample struct {
	app                 *spark.SparkApplication
	line, digest, saved string
}

// eachSample runs a subtest for each, in a namespace of its own whose name is the same in every run.
func eachSample(t *testing.T, test func(*testing.T, sample)) {
	files, err := filepath.Glob("testdata/applications/*.yaml")
	testenv.Must(t, err)
	if len(files) < 12 {
		t.Fatalf("found %d applications, want at least 12", len(files))
	}
	for _, file := range files {
		for line, release := range sparkVersions {
			name := strings.TrimSuffix(filepath.Base(file), ".yaml")
			t.Run(name+"/"+line, func(t *testing.T) {
				text, err := os.ReadFile(file)
				testenv.Must(t, err)
				app := &spark.SparkApplication{}
				testenv.Must(t, yaml.UnmarshalStrict(text, app))
				app.Name, app.Namespace = cmp.Or(app.Name, name), name+"-"+strings.ReplaceAll(line, ".", "")
				app.UID, app.Status.SubmissionID, app.Spec.SparkVersion = "application-uid", "submission", release
				testenv.Must(t, client.IgnoreAlreadyExists(cluster.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: app.Namespace}})))
				test(t, sample{app, line, fmt.Sprintf("%x", sha256.Sum256(text)), fmt.Sprintf("testdata/recordings/%s-%s.yaml", name, line)})
			})
		}
	}
}

var (
	randomID   = regexp.MustCompile(`spark-[0-9a-f]{8}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{4}-?[0-9a-f]{12}`)
	randomPart = regexp.MustCompile(`-[0-9a-f]{16}-`)
)

// steady returns r as YAML, with zeros for the random parts of names and without what the API server adds to every object.
func (r *recording) steady(t *testing.T) []byte {
	r.Pod.Status, r.Service.Status = corev1.PodStatus{}, corev1.ServiceStatus{}
	for _, object := range r.objects() {
		object.SetUID("")
		object.SetResourceVersion("")
		object.SetGeneration(0)
		object.SetCreationTimestamp(metav1.Time{})
		object.SetManagedFields(nil)
		owners := object.GetOwnerReferences()
		for i := range owners {
			owners[i].UID = "owner-uid"
		}
		object.SetOwnerReferences(owners)
	}
	zero := func(text string) string {
		return randomPart.ReplaceAllString(randomID.ReplaceAllString(text, "spark-"+strings.Repeat("0", 32)), "-"+strings.Repeat("0", 16)+"-")
	}
	text, err := yaml.Marshal(r)
	testenv.Must(t, err)
	return []byte(zero(string(text)))
}

package sparksubmit_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/internal/testing/testenv"
	"github.com/usher/usher/pkg/validate"
)

// TestSubmissionMatchesSparkSubmit compares every field and property of ours with what the real spark-submit created.
func TestSubmissionMatchesSparkSubmit(t *testing.T) {
	used, compared := map[string]bool{}, 0
	eachSample(t, func(t *testing.T, s sample) {
		if errs, _ := validate.SparkApplication(s.app, validate.SparkOptions{Full: true}); len(errs) > 0 {
			t.Errorf("spark-submit ran it, but it is denied: %v", errs)
		}
		theirs, ours := flattenSubmission(t, recorded(t, s)), flattenSubmission(t, submitted(t, s))
		all := maps.Clone(theirs)
		maps.Copy(all, ours)
		for _, path := range slices.Sorted(maps.Keys(all)) {
			if theirs[path] == ours[path] {
				continue
			}
			if i := slices.IndexFunc(intended, func(d difference) bool { return d.explains(path, theirs[path], ours[path]) }); i >= 0 {
				used[intended[i].path] = true
			} else {
				t.Errorf("%s\n spark-submit: %s\n        Usher: %s", path, theirs[path], ours[path])
			}
		}
		compared++
	})
	recordings, err := os.ReadDir("testdata/recordings")
	testenv.Must(t, err)
	for _, d := range intended {
		// Under -run, the application that shows a difference may have been left out.
		if compared == len(recordings) && !used[d.path] {
			t.Errorf("%s is listed as a difference, but no application shows it", d.path)
		}
	}
}

func recorded(t *testing.T, s sample) *recording {
	text, err := os.ReadFile(s.saved)
	testenv.Must(t, err)
	r := &recording{}
	testenv.Must(t, yaml.Unmarshal(text, r))
	if r.Application != s.digest {
		t.Fatalf("the application has changed since %s was recorded: run make spark-recordings", s.saved)
	}
	return r
}

func submitted(t *testing.T, s sample) *recording {
	submission, err := sparksubmit.Build(s.app, sparksubmit.Input{SubmissionID: s.app.Status.SubmissionID})
	testenv.Must(t, err)
	r := &recording{Application: s.digest, Pod: *submission.Driver, Service: *submission.Service}
	for _, configMap := range submission.ConfigMaps {
		r.ConfigMaps = append(r.ConfigMaps, *configMap)
	}
	for _, claim := range submission.Claims {
		r.Claims = append(r.Claims, *claim)
	}
	return r
}

// flattenSubmission converts a submission to paths and values. Each object first passes through the API server,
// which shows that it is valid and gives both sides the same defaults.
func flattenSubmission(t *testing.T, r *recording) map[string]string {
	for _, object := range r.objects() {
		testenv.Must(t, cluster.Client.Create(t.Context(), object, client.DryRunAll))
	}
	var tree map[string]any
	testenv.Must(t, yaml.Unmarshal(r.steady(t), &tree))
	found := map[string]string{}
	flatten(t, "", tree, found)
	return found
}

func flatten(t *testing.T, path string, value any, into map[string]string) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			flatten(t, path+"/"+key, member, into)
		}
	case map[string]string:
		for key, member := range value {
			flatten(t, path+"/"+key, member, into)
		}
	case []any:
		seen := map[string]bool{}
		for i, item := range value {
			key := keyOf(item, i)
			if seen[key] {
				t.Errorf("%s has %s twice", path, key)
			}
			seen[key] = true
			flatten(t, path+"/"+key, item, into)
		}
	case string:
		flattenText(t, path, value, into)
	default:
		into[path] = fmt.Sprint(value)
	}
}

// flattenText opens the two files that a submission holds.
func flattenText(t *testing.T, path, text string, into map[string]string) {
	switch {
	case strings.HasSuffix(path, "/data/spark.properties"):
		properties, err := sparksubmit.ParseProperties(text)
		testenv.Must(t, err)
		flatten(t, "/properties", properties, into)
	case strings.HasSuffix(path, "/data/podspec-configmap-key"):
		var template any
		testenv.Must(t, yaml.Unmarshal([]byte(text), &template))
		flatten(t, "/executorTemplate", template, into)
	default:
		into[path] = fmt.Sprintf("%q", text)
	}
}

// keyOf identifies a list item by its name, since Spark orders many of them by a hash.
func keyOf(item any, index int) string {
	object, _ := item.(map[string]any)
	if metadata, ok := object["metadata"].(map[string]any); ok {
		object = metadata
	}
	for _, key := range []string{"kind", "name"} {
		if name, ok := object[key].(string); ok {
			return name
		}
	}
	return fmt.Sprint(index)
}

// difference is one way in which we mean to differ. Its three patterns must match in full; an absent value is empty.
type difference struct {
	path, theirs, ours string
	reason             string
}

func (d difference) explains(path, theirs, ours string) bool {
	matches := func(pattern, text string) bool { return regexp.MustCompile(`^(?s:` + pattern + `)$`).MatchString(text) }
	return matches(d.path, path) && matches(d.theirs, theirs) && matches(d.ours, ours)
}

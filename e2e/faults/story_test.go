package faults_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/builders"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	spark "github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// A step does one thing as a user or a kubelet would, or looks for one result. It is repeated until it returns nil.
type step func() error

// story is the work of one feature. Its steps are spread over the rounds, so that each fault hits another one.
type story struct {
	name   string
	steps  []step
	rounds int
	next   int
}

// advance gives up early, as a fault that lasts may hold a step up.
func (s *story) advance(round int, _ *rand.Rand) error {
	share := len(s.steps) * (round + 1) / s.rounds
	for start := time.Now(); s.upTo(share) != nil && time.Since(start) < time.Second; {
		time.Sleep(50 * time.Millisecond)
	}
	return nil
}

func (s *story) settled() error { return s.upTo(len(s.steps)) }

func (s *story) upTo(end int) error {
	for ; s.next < end; s.next++ {
		if err := s.steps[s.next](); err != nil {
			return fmt.Errorf("%s, step %d: %w", s.name, s.next+1, err)
		}
	}
	return nil
}

// stage makes the steps of a story, on objects in one namespace that are named KIND/NAME.
type stage struct {
	*scenario
	namespace string
}

var versions = map[string]string{
	"SparkApplication": spark.GroupVersion.String(), "ScheduledSparkApplication": spark.GroupVersion.String(), "SparkConnect": v1alpha1.GroupVersion.String(),
	"Experiment": katib.GroupVersion.String(), "Trial": katib.GroupVersion.String(), "Job": "batch/v1",
}

func (s stage) object(name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	kind, name, _ := strings.Cut(name, "/")
	object.SetAPIVersion(cmp.Or(versions[kind], "v1"))
	object.SetKind(kind)
	object.SetNamespace(s.namespace)
	object.SetName(name)
	return object
}

// add creates an object with the fields, which are YAML.
func (s stage) add(name, fields string) step {
	return func() error {
		object, named := &unstructured.Unstructured{}, s.object(name)
		if err := yaml.Unmarshal([]byte(fields), &object.Object); err != nil {
			return err
		}
		object.SetGroupVersionKind(named.GroupVersionKind())
		object.SetNamespace(named.GetNamespace())
		object.SetName(named.GetName())
		return client.IgnoreAlreadyExists(s.anywhere.Create(s.Context(), object))
	}
}

// set merges the fields into an object, or into its status.
func (s stage) set(name, fields string) step {
	patch := client.RawPatch(types.MergePatchType, builders.Must(yaml.YAMLToJSON([]byte(fields))))
	return func() error {
		if strings.HasPrefix(fields, "status:") {
			return s.anywhere.Status().Patch(s.Context(), s.object(name), patch)
		}
		return s.anywhere.Patch(s.Context(), s.object(name), patch)
	}
}

// read returns what a GJSON path finds in an object.
func (s stage) read(name, path string) (string, error) {
	object := s.object(name)
	err := s.anywhere.Get(s.Context(), client.ObjectKeyFromObject(object), object)
	return gjson.GetBytes(builders.Must(object.MarshalJSON()), path).String(), err
}

func (s stage) has(name, path, want string) step {
	return func() error {
		if got, err := s.read(name, path); err != nil || got != want {
			status, _ := s.read(name, "status")
			return errors.Join(err, fmt.Errorf("%s of %s is %q, want %q; the status is %s", path, name, got, want, status))
		}
		return nil
	}
}

// with makes a step from what a path finds in an object, once it finds anything.
func (s stage) with(name, path string, next func(found string) step) step {
	return func() error {
		found, err := s.read(name, path)
		if err != nil || found == "" {
			return errors.Join(err, fmt.Errorf("%s has no %s", name, path))
		}
		return next(found)()
	}
}

func (s stage) gone(name string) step {
	return func() error {
		if _, err := s.read(name, "kind"); !apierrors.IsNotFound(err) {
			return errors.Join(err, fmt.Errorf("%s is still there", name))
		}
		return nil
	}
}

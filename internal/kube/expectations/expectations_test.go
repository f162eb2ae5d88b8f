package expectations

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/usher/usher/internal/testing/builders"
)

var key = client.ObjectKey{Namespace: "team", Name: "a"}

func at(name, version string) metav1.Object {
	return &metav1.ObjectMeta{Name: name, ResourceVersion: version}
}

func TestAWriteIsSatisfiedByItsVersionOrALaterOne(t *testing.T) {
	for cached, want := range map[string]bool{"9": false, "10": true, "11": true} {
		var s Store
		s.Wrote(key, at("a", "10"))
		if got := s.Satisfied(key, at("a", cached)); got != want || (len(s.byKey) == 0) != want {
			t.Errorf("version %s: got %v with %d keys kept, want %v", cached, got, len(s.byKey), want)
		}
	}
}

func TestASetMatchesOnlyWhatWasLastReadOrWritten(t *testing.T) {
	var s Store
	s.Expect(key, Versions{"a": "1", "b": "2"})
	s.Wrote(key, at("c", "3"))
	s.Deleted(key, at("a", "1"))
	for _, cached := range []Versions{{}, {"b": "2"}, {"a": "1", "b": "2", "c": "3"}, {"b": "4", "c": "3"}} {
		if s.Matches(key, cached) {
			t.Errorf("%v matches", cached)
		}
	}
	if !s.Matches(key, Versions{"b": "2", "c": "3"}) {
		t.Error("the set as written does not match")
	}
	if s.Forget(key); !s.Matches(key, Versions{}) {
		t.Error("a forgotten key still has expectations")
	}
}

func TestConfirmFindsAnObjectThatChangedOrIsGone(t *testing.T) {
	exp := builders.Experiment("team", "a", 1, 1)
	live := fake.NewClientBuilder().WithScheme(scheme).WithObjects(exp).Build()
	older := exp.DeepCopy()
	older.ResourceVersion = "1"
	gone := exp.DeepCopy()
	gone.Name = "b"
	for object, want := range map[client.Object]error{exp: nil, older: ErrStale, gone: ErrStale} {
		if err := Confirm(t.Context(), live, object); !errors.Is(err, want) {
			t.Errorf("%s at version %s: got %v, want %v", object.GetName(), object.GetResourceVersion(), err, want)
		}
	}
}

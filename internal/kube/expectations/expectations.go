// Package expectations keeps a controller from acting on a cache that is behind the API server.
package expectations

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/usher/usher/internal/kube"
)

// ErrStale says that the cache is behind the API server, so that nothing decided from it may be written.
var ErrStale = errors.New("the cache is behind")

var scheme = kube.CustomScheme()

// Confirm returns ErrStale unless the API server still holds this version of an object of Usher's kinds.
// Call it before creating or deleting other objects for it: unlike an update, those cannot be made conditional on its version.
func Confirm(ctx context.Context, live client.Reader, object client.Object) error {
	kind, err := apiutil.GVKForObject(object, scheme)
	if err != nil {
		return err
	}
	current := kube.MetadataOf(kind)
	if err := live.Get(ctx, client.ObjectKeyFromObject(object), current); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read the %s: %w", kind.Kind, err)
	}
	if current.ResourceVersion != object.GetResourceVersion() {
		return ErrStale
	}
	return nil
}

// StaleIfChanged turns the error of a conditional write into ErrStale if the object has changed or is gone.
func StaleIfChanged(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return ErrStale
	}
	return err
}

// Store remembers, for each key of a controller's queue, the objects that the cache is expected to show.
// The zero value is ready, and is safe for concurrent use.
type Store struct {
	mu    sync.Mutex
	byKey map[client.ObjectKey]Versions
}

// Versions holds resource versions by the name of the object.
type Versions map[string]string

// Expect replaces all that is expected for a key.
func (s *Store) Expect(key client.ObjectKey, versions Versions) {
	s.update(key, func(expected Versions) {
		clear(expected)
		maps.Copy(expected, versions)
	})
}

// Wrote expects an object as the API server returned it from a write.
func (s *Store) Wrote(key client.ObjectKey, object metav1.Object) {
	s.update(key, func(expected Versions) { expected[object.GetName()] = object.GetResourceVersion() })
}

// Deleted expects an object no longer.
func (s *Store) Deleted(key client.ObjectKey, object metav1.Object) {
	s.update(key, func(expected Versions) { delete(expected, object.GetName()) })
}

func (s *Store) update(key client.ObjectKey, change func(Versions)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[client.ObjectKey]Versions{}
	}
	if s.byKey[key] == nil {
		s.byKey[key] = Versions{}
	}
	change(s.byKey[key])
}

// Satisfied reports whether a cached object is at least as new as the last write of it.
// If it is, the key is forgotten, because a cache never goes back.
func (s *Store) Satisfied(key client.ObjectKey, cached metav1.Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	// With nothing expected there is nothing to compare, which is an error.
	if order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), s.byKey[key][cached.GetName()]); err == nil && order < 0 {
		return false
	}
	delete(s.byKey, key)
	return true
}

// Matches reports whether the cache shows exactly the expected objects, or the key is not known.
// It suits a set of objects that no one else should change.
func (s *Store) Matches(key client.ObjectKey, cached Versions) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	expected, known := s.byKey[key]
	return !known || maps.Equal(expected, cached)
}

// Forget drops a key whose object is gone.
func (s *Store) Forget(key client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKey, key)
}

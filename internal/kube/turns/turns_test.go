package turns

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestANamespaceHoldsOnlyItsShare(t *testing.T) {
	places := NewPlaces(3, 2)
	var held []func()
	for i, tc := range []struct {
		namespace string
		want      bool
	}{{"a", true}, {"a", true}, {"a", false}, {"b", true}, {"b", false}} {
		free, ok := places.TryTake(tc.namespace)
		if ok != tc.want {
			t.Fatalf("request %d, of %s: got a place: %v", i, tc.namespace, ok)
		}
		if ok {
			held = append(held, free)
		}
	}
	for _, free := range held {
		free()
	}
	if allFree := places.all.TryAcquire(3); !allFree || len(places.own.shares) > 0 {
		t.Errorf("all places are free: %t; %d namespaces are left", allFree, len(places.own.shares))
	}
}

func TestALateNamespaceWaitsForOneTurnOfAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		places, served, next := NewPlaces(1, 1), make(chan string, 4), make(chan struct{})
		for _, namespace := range []string{"a", "a", "a", "b"} {
			go func() {
				if free, err := places.Take(t.Context(), namespace); err == nil {
					served <- namespace
					<-next
					free()
				}
			}()
			synctest.Wait()
		}
		close(next)
		if got := []string{<-served, <-served, <-served, <-served}; !slices.Equal(got, []string{"a", "b", "a", "a"}) {
			t.Errorf("served in the order %v", got)
		}
	})
}

func TestACallerThatLeavesTheLineKeepsNoPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core := NewCore()
		holder := core.Turn(t.Context(), "a")
		if err := holder.Err(); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		left := make(chan error)
		for _, namespace := range []string{"a", "b"} {
			go func() { left <- core.Turn(ctx, namespace).Err() }()
		}
		synctest.Wait()
		cancel()
		if first, second := <-left, <-left; !errors.Is(first, context.Canceled) || !errors.Is(second, context.Canceled) {
			t.Errorf("got %v and %v", first, second)
		}
		holder.Release()
		if allFree := core.places.all.TryAcquire(1); !allFree || len(core.places.own.shares) > 0 {
			t.Errorf("all places are free: %t; %d namespaces are left", allFree, len(core.places.own.shares))
		}
	})
}

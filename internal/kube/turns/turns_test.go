package turns

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestANamespaceHoldsOnlyItsShare(t *testing.T) {
	slots := NewSlots(3, 2)
	var held []func()
	for i, tc := range []struct {
		namespace string
		want      bool
	}{{"a", true}, {"a", true}, {"a", false}, {"b", true}, {"b", false}} {
		free, ok := slots.TryTake(tc.namespace)
		if ok != tc.want {
			t.Fatalf("request %d, of %s: got a slot: %v", i, tc.namespace, ok)
		}
		if ok {
			held = append(held, free)
		}
	}
	for _, free := range held {
		free()
	}
	if allFree := slots.all.TryAcquire(3); !allFree || len(slots.own.shares) > 0 {
		t.Errorf("all slots are free: %t; %d namespaces are left", allFree, len(slots.own.shares))
	}
}

func TestALateNamespaceWaitsForOneTurnOfAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots, served, next := NewSlots(1, 1), make(chan string, 4), make(chan struct{})
		for _, namespace := range []string{"a", "a", "a", "b"} {
			go func() {
				if free, err := slots.Take(t.Context(), namespace); err == nil {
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

func TestACallerThatStopsWaitingKeepsNoSlot(t *testing.T) {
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
		if allFree := core.slots.all.TryAcquire(1); !allFree || len(core.slots.own.shares) > 0 {
			t.Errorf("all slots are free: %t; %d namespaces are left", allFree, len(core.slots.own.shares))
		}
	})
}

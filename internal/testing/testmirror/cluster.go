package testmirror

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// The managed-by labels of the two controllers.
const (
	Usher   = "mirroring.usher.dev"
	BuiltIn = "endpointslicemirroring-controller.k8s.io"
)

// Slices lists the slices that manager has written for endpoints, or for its whole namespace if it has no name.
func Slices(ctx context.Context, c client.Reader, manager string, endpoints *corev1.Endpoints) ([]discoveryv1.EndpointSlice, error) {
	selector := client.MatchingLabels{discoveryv1.LabelManagedBy: manager}
	if endpoints.Name != "" {
		selector[discoveryv1.LabelServiceName] = endpoints.Name
	}
	var list discoveryv1.EndpointSliceList
	err := c.List(ctx, &list, client.InNamespace(endpoints.Namespace), selector)
	return list.Items, err
}

// Create creates endpoints, and its Service before it.
func Create(ctx context.Context, c client.Writer, endpoints *corev1.Endpoints) error {
	if err := c.Create(ctx, Service(endpoints)); err != nil {
		return err
	}
	return c.Create(ctx, endpoints)
}

// Update reads object, calls change and writes it. It retries after a conflict.
func Update(ctx context.Context, c client.Client, object client.Object, change func()) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		change()
		return c.Update(ctx, object)
	})
}

// MirrorAsBuiltIn does one sync of the built-in controller, for a cluster that lacks it. The first subset of
// endpoints must be one that HTTP made, of IPv4 addresses.
func MirrorAsBuiltIn(ctx context.Context, c client.Client, endpoints *corev1.Endpoints) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(endpoints), endpoints); err != nil {
		return err
	}
	slice := &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{Namespace: endpoints.Namespace, Name: endpoints.Name + "-built-in"}}
	if endpoints.Labels[discoveryv1.LabelSkipMirror] == "true" {
		return client.IgnoreNotFound(c.Delete(ctx, slice))
	}
	_, err := controllerutil.CreateOrUpdate(ctx, c, slice, func() error {
		slice.Labels = labels.Merge(endpoints.Labels, labels.Set{discoveryv1.LabelManagedBy: BuiltIn, discoveryv1.LabelServiceName: endpoints.Name})
		slice.AddressType, slice.Endpoints = discoveryv1.AddressTypeIPv4, nil
		slice.Ports = []discoveryv1.EndpointPort{{Name: new("http"), Port: new(int32(80)), Protocol: new(corev1.ProtocolTCP)}}
		addresses := endpoints.Subsets[0].Addresses
		for _, a := range addresses[:min(len(addresses), 1000)] {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{Addresses: []string{a.IP}, Conditions: discoveryv1.EndpointConditions{Ready: new(true)}})
		}
		return nil
	})
	return err
}

// CheckMirrored returns an error unless Usher's slices, of at most size endpoints, are those of endpoints.
func CheckMirrored(ctx context.Context, c client.Reader, endpoints *corev1.Endpoints, size int) error {
	own, err := Slices(ctx, c, Usher, endpoints)
	if err != nil {
		return err
	}
	return Check(endpoints.Subsets, own, size)
}

// CheckHeld is CheckMirrored, and also requires the skip-mirror label.
func CheckHeld(ctx context.Context, c client.Reader, endpoints *corev1.Endpoints, size int) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(endpoints), endpoints); err != nil {
		return err
	}
	if endpoints.Labels[discoveryv1.LabelSkipMirror] != "true" {
		return fmt.Errorf("the labels of %s are %v", endpoints.Name, endpoints.Labels)
	}
	return CheckMirrored(ctx, c, endpoints, size)
}

// CheckReleased returns an error unless endpoints has exactly the given labels, and no slice of Usher's.
func CheckReleased(ctx context.Context, c client.Reader, endpoints *corev1.Endpoints, want labels.Set) error {
	if err := c.Get(ctx, client.ObjectKeyFromObject(endpoints), endpoints); err != nil {
		return err
	}
	if !labels.Equals(endpoints.Labels, want) {
		return fmt.Errorf("the labels of %s are %v; want %v", endpoints.Name, endpoints.Labels, want)
	}
	return CheckMirrored(ctx, c, Endpoints(endpoints.Namespace, endpoints.Name), 1)
}

// CheckEvent returns an error unless endpoints has an Event with the reason, whose message has the text.
func CheckEvent(ctx context.Context, c client.Reader, endpoints *corev1.Endpoints, reason, text string) error {
	var events corev1.EventList
	err := c.List(ctx, &events, client.InNamespace(endpoints.Namespace), client.MatchingFields{"involvedObject.name": endpoints.Name, "reason": reason})
	if err == nil && !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, text) }) {
		return fmt.Errorf("none of %d %s Events has %q", len(events.Items), reason, text)
	}
	return err
}

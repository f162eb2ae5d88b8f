package sparkconnect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/spark/sparkpod"
)

// expose updates a Service in place, so that it keeps its address, and then deletes any of another name.
func (r *reconciler) expose(ctx context.Context, p *plan, wanted *corev1.Service) error {
	service := &corev1.Service{}
	err := r.Live.Get(ctx, client.ObjectKeyFromObject(wanted), service)
	switch {
	case err != nil && !apierrors.IsNotFound(err):
	case !metav1.IsControlledBy(service, p.connect):
		err = r.create(ctx, wanted)
	case !upToDate(service, wanted):
		service.Labels, service.Annotations, service.Spec = wanted.Labels, wanted.Annotations, wanted.Spec
		// Its address and its class can change only with a new Service.
		if err = r.Client.Update(ctx, service); apierrors.IsInvalid(err) && strings.Contains(err.Error(), "may not change once set") {
			err = cmp.Or(r.delete(ctx, service), r.create(ctx, wanted))
		} else if err != nil {
			err = fmt.Errorf("updating the Service %s: %w", service.Name, err)
		}
	}
	if err != nil {
		return err
	}
	p.status.Server.ServiceName = wanted.Name
	return r.deleteOwned(ctx, p.connect, "Service", func(object metav1.Object) bool { return object.GetName() == wanted.Name })
}

// upToDate also compares the ports, which can change with the Spark defaults.
func upToDate(service, wanted *corev1.Service) bool {
	return service.Annotations[sparkpod.SpecAnnotation] == wanted.Annotations[sparkpod.SpecAnnotation] &&
		slices.EqualFunc(service.Spec.Ports, wanted.Spec.Ports, func(has, wants corev1.ServicePort) bool {
			return has.Port == wants.Port && has.TargetPort == cmp.Or(wants.TargetPort, has.TargetPort)
		})
}

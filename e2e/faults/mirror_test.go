package faults_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/mirroring/slicemirror"
)

const fleet = "fleet"

// mirrorWork replaces about half of some hundreds of addresses each round.
type mirrorWork struct {
	*scenario
	addresses []string
}

func fleetEndpoints() *corev1.Endpoints {
	return &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: fleet, Labels: map[string]string{slicemirror.OptInLabel: "true"}}}
}

func (w *mirrorWork) advance(round int, random *rand.Rand) error {
	if round == 0 {
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fleet}, Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}}
		for _, object := range []client.Object{service, fleetEndpoints()} {
			if err := w.create(object); err != nil {
				return err
			}
		}
	}
	subset := corev1.EndpointSubset{Ports: []corev1.EndpointPort{{Port: 80}}}
	w.addresses = nil
	for _, n := range random.Perm(750)[:200+random.IntN(300)] {
		address := fmt.Sprintf("10.9.%d.%d", n/250, 1+n%250)
		w.addresses = append(w.addresses, address)
		subset.Addresses = append(subset.Addresses, corev1.EndpointAddress{IP: address})
	}
	patch, err := json.Marshal(corev1.Endpoints{Subsets: []corev1.EndpointSubset{subset}})
	if err != nil {
		return err
	}
	return w.kube.Patch(w.Context(), fleetEndpoints(), client.RawPatch(types.MergePatchType, patch))
}

// touchEndpoints changes a label, which every slice copies.
func (s *scenario) touchEndpoints() error {
	patch := fmt.Appendf(nil, `{"metadata": {"labels": {"touched": "%d"}}}`, time.Now().UnixNano())
	return s.kube.Patch(s.Context(), fleetEndpoints(), client.RawPatch(types.MergePatchType, patch))
}

func (w *mirrorWork) settled() error {
	var mirrors discoveryv1.EndpointSliceList
	if err := w.kube.List(w.Context(), &mirrors, client.MatchingLabels{discoveryv1.LabelServiceName: fleet}); err != nil {
		return err
	}
	var mirrored []string
	for _, slice := range mirrors.Items {
		for _, endpoint := range slice.Endpoints {
			mirrored = append(mirrored, endpoint.Addresses...)
		}
	}
	slices.Sort(mirrored)
	if !slices.Equal(mirrored, slices.Sorted(slices.Values(w.addresses))) {
		return fmt.Errorf("the slices hold %d addresses, which are not the %d of the Endpoints", len(mirrored), len(w.addresses))
	}
	return nil
}

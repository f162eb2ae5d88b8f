package dbmanager

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube"
)

// addressDelay is how long a kubelet may take to publish the address of a pod that has started.
const addressDelay = 10 * time.Second

// identify returns the caller's pod as it now is, once its namespace may have another call. The caller holds its turn.
func (s *Server) identify(ctx context.Context, c *caller) (*corev1.Pod, error) {
	if c.pod != nil {
		if err := s.limits.tenant(c.pod.Namespace).Wait(ctx); err != nil {
			return nil, err
		}
		// An address passes from pod to pod, so it is checked on each call. That is far cheaper than a search.
		pod := &corev1.Pod{}
		if err := s.client.Get(ctx, client.ObjectKeyFromObject(c.pod), pod); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read the caller's pod: %w", err)
		}
		if c.is(pod) {
			return pod, nil
		}
		c.pod = nil
	}
	for pause := addressDelay / 32; ; pause *= 2 {
		pods, err := s.podsAt(ctx, c)
		if err != nil {
			return nil, err
		}
		// While two pods claim the address, one of them has lost it and will soon say so.
		if len(pods) == 1 {
			c.pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: pods[0].Namespace, Name: pods[0].Name}}
			return &pods[0], s.limits.tenant(c.pod.Namespace).Wait(ctx)
		}
		if pause >= addressDelay {
			return nil, status.Errorf(codes.PermissionDenied, "the call came from %s, which is not the address of one running pod in a namespace that Usher serves. "+
				"A pod with hostNetwork, or behind a proxy or NAT, cannot be told from others", c.address)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *caller) is(pod *corev1.Pod) bool {
	return pod.Status.PodIP == c.address.String() && !pod.Spec.HostNetwork && !kube.Ended(pod.Status.Phase)
}

func (s *Server) podsAt(ctx context.Context, c *caller) (pods []corev1.Pod, err error) {
	namespaces := slices.Clone(s.served())
	for _, reader := range s.Readers {
		if len(s.Namespaces) > 0 && !slices.Contains(namespaces, reader.Namespace) {
			namespaces = append(namespaces, reader.Namespace)
		}
	}
	for _, namespace := range namespaces {
		var list corev1.PodList
		// The API server answers this from its cache. What it finds is read again, as the cache may be behind.
		if err := s.client.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{"status.podIP": c.address.String()},
			&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}); err != nil {
			return nil, fmt.Errorf("find the caller's pod: %w", err)
		}
		for _, listed := range list.Items {
			var pod corev1.Pod
			if !c.is(&listed) {
				continue
			}
			if err := s.client.Get(ctx, client.ObjectKeyFromObject(&listed), &pod); client.IgnoreNotFound(err) != nil {
				return nil, fmt.Errorf("read the caller's pod: %w", err)
			}
			if c.is(&pod) {
				pods = append(pods, pod)
			}
		}
	}
	return pods, nil
}

// served returns the namespaces to list in.
func (s *Server) served() []string {
	if len(s.Namespaces) == 0 {
		return []string{metav1.NamespaceAll}
	}
	return s.Namespaces
}

package archreport

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/usher/usher/internal/cli/workloads"
	"github.com/usher/usher/internal/placement/archfilter"
	"github.com/usher/usher/internal/placement/imagearch"
	"github.com/usher/usher/internal/placement/placer"
)

const parallelLookups = 16

// LookUp returns the architectures of a pod's images, except the ignored ones.
type LookUp func(context.Context, *corev1.Pod) []archfilter.ImageArch

// LookUpFor counts images as placement would count them once the cluster has the architecture.
func LookUpFor(p *placer.Placer, arch string) LookUp {
	architectures := p.Policy.Architectures.With(arch)
	return func(ctx context.Context, pod *corev1.Pod) []archfilter.ImageArch {
		return architectures.Widen(p.Resolver.GetPodArchitectures(ctx, pod, p.Policy.Overrides), archfilter.OS(&pod.Spec))
	}
}

// Images is the distinct images of some workloads.
type Images struct {
	byKey map[imageKey]*image
	// names maps each spelling of an image to the one that the report uses, which is the first one seen.
	names, firstSpellings map[string]string
}

type imageKey struct{ name, os string }

type image struct {
	// lookupPods has one pod for each set of pull secrets that the image is used with. Each pod has only this image.
	lookupPods []*corev1.Pod
	secrets    sets.Set[string]
	// answer is empty if the image is to be ignored.
	answer []archfilter.ImageArch
}

// ImagesOf gathers the images of the workloads, however each is spelled. It looks none of them up.
func ImagesOf(all []*workloads.Workload) *Images {
	images := &Images{byKey: map[imageKey]*image{}, names: map[string]string{}, firstSpellings: map[string]string{}}
	for _, workload := range all {
		for _, set := range workload.Pods {
			for _, container := range workloads.Containers(set.Pod) {
				images.add(set.Pod, container.Image)
			}
		}
	}
	return images
}

func (m *Images) add(pod *corev1.Pod, spelling string) {
	if _, seen := m.names[spelling]; !seen {
		full := spelling
		if reference, err := name.ParseReference(spelling); err == nil {
			full = reference.Name()
		}
		m.firstSpellings[full] = cmp.Or(m.firstSpellings[full], spelling)
		m.names[spelling] = m.firstSpellings[full]
	}
	key := m.keyOf(pod, spelling)
	if m.byKey[key] == nil {
		m.byKey[key] = &image{secrets: sets.New[string]()}
	}
	var secrets string
	if len(pod.Spec.ImagePullSecrets) > 0 {
		secrets = fmt.Sprint(pod.Namespace, pod.Spec.ImagePullSecrets)
	}
	image := m.byKey[key]
	if image.secrets.Has(secrets) {
		return
	}
	image.secrets.Insert(secrets)
	lookupPod := &corev1.Pod{Spec: corev1.PodSpec{
		Containers: []corev1.Container{{Image: key.name}}, ImagePullSecrets: pod.Spec.ImagePullSecrets, OS: &corev1.PodOS{Name: corev1.OSName(key.os)},
	}}
	lookupPod.Namespace = pod.Namespace
	// Trying a secret first avoids a failed anonymous lookup of a private image.
	if secrets != "" && len(image.lookupPods) == 1 && image.secrets.Has("") {
		image.lookupPods = slices.Insert(image.lookupPods, 0, lookupPod)
	} else {
		image.lookupPods = append(image.lookupPods, lookupPod)
	}
}

func (m *Images) keyOf(pod *corev1.Pod, spelling string) imageKey {
	return imageKey{m.names[spelling], archfilter.OS(&pod.Spec)}
}

// Len is the number of times that Resolve will call done.
func (m *Images) Len() int { return len(m.byKey) }

// Resolve looks up each image once. If access is denied, it tries again with another workload's pull secrets.
// It calls done, from any goroutine, after each image.
func (m *Images) Resolve(ctx context.Context, lookUp LookUp, done func()) error {
	var lookups errgroup.Group
	lookups.SetLimit(parallelLookups)
	for _, image := range m.byKey {
		lookups.Go(func() error {
			for _, lookupPod := range image.lookupPods {
				if err := ctx.Err(); err != nil {
					return err
				}
				if image.answer = lookUp(ctx, lookupPod); !image.wasDenied() {
					break
				}
			}
			done()
			return ctx.Err()
		})
	}
	return lookups.Wait()
}

// wasDenied includes "not found", which is how some registries hide a private image.
func (i *image) wasDenied() bool {
	return slices.ContainsFunc(i.answer, func(a archfilter.ImageArch) bool {
		return a.Unknown == string(imagearch.Unauthorized) || a.Unknown == string(imagearch.NotFound)
	})
}

// of returns what is known of each distinct image of a workload, in order of name.
func (m *Images) of(workload *workloads.Workload) (answers []archfilter.ImageArch) {
	seen := sets.New[imageKey]()
	for _, set := range workload.Pods {
		for _, container := range workloads.Containers(set.Pod) {
			if key := m.keyOf(set.Pod, container.Image); !seen.Has(key) {
				seen.Insert(key)
				answers = append(answers, m.byKey[key].answer...)
			}
		}
	}
	slices.SortStableFunc(answers, func(a, b archfilter.ImageArch) int { return cmp.Compare(a.Image, b.Image) })
	return answers
}

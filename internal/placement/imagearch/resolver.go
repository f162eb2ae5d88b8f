// Package imagearch finds the platforms of images: it holds the registry client, the credentials and the cache.
package imagearch

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/maypok86/otter/v2"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/usher/usher/internal/kube/turns"
	"github.com/usher/usher/internal/placement/archfilter"
)

// Limits on one pod. Images past the limit are unknown; secrets and credentials past it are not tried.
const (
	maxImages      = 64
	maxPullSecrets = 32
	maxCredentials = 16
	// Every image is compared with every entry of the pod's secrets, and a glob is the expensive kind.
	maxEntries = 512
	maxGlobs   = 64
)

const (
	// About 12,000 images.
	answerCacheBytes    = 8 << 20
	referenceCacheBytes = 4 << 20
)

// Options is what differs between the server and the command line.
type Options struct {
	// Offline makes every image unknown, unless it is overridden. No connection is made.
	Offline bool
	// AskOnce caches every answer and every failure for ever, which suits a short-lived command.
	AskOnce bool
	// DockerConfig logs in as the docker command would, after the pod's pull secrets.
	DockerConfig bool
	// Secrets reads pull secrets. Without it, none are used.
	Secrets SecretGetter
	// ReadsPullSecrets tells whether the pull secrets of a namespace's pods may be read. Nil is all.
	ReadsPullSecrets func(namespace string) bool
	// OwnSecret names a pull secret that serves every pod, for the hosts that it lists.
	OwnSecret types.NamespacedName
	// Identities maps registry hosts to Usher's own login there.
	Identities map[string]Login

	// Metrics may be nil, and Log the zero value.
	Metrics prometheus.Registerer
	Log     logr.Logger
}

// A Resolver looks images up. It is safe for concurrent use, and holds nothing that needs closing.
type Resolver struct {
	options    Options
	settings   *settings
	identities map[string]credential
	transport  *guardedTransport
	hosts      *hosts
	metrics    *metrics
	now        func() time.Time

	// These limit the attempts that have read more than smallSize.
	large         *semaphore.Weighted
	largeOfTenant *turns.Keyed[string]

	references *otter.Cache[string, *reference]
	answers    *loadingCache[imageKey, answer]
	secrets    *loadingCache[types.NamespacedName, cachedSecret]
}

// New returns a Resolver, or an error that names the invalid flag.
func New(flags Flags, options Options) (*Resolver, error) {
	s, err := flags.parse()
	if err != nil {
		return nil, err
	}
	if options.OwnSecret.Name != "" && options.Secrets == nil {
		return nil, errors.New("a pull secret of Usher's own needs a cluster to read it from")
	}
	r := &Resolver{
		options: options, settings: s, identities: map[string]credential{}, hosts: newHosts(), now: time.Now,
		references: otter.Must(&otter.Options[string, *reference]{
			MaximumWeight: referenceCacheBytes,
			Weigher:       func(image string, _ *reference) uint32 { return uint32(384 + 4*len(image)) },
		}),
		large: semaphore.NewWeighted(maxLarge), largeOfTenant: turns.NewKeyed[string](maxLargePerTenant),
	}
	for host, login := range options.Identities {
		r.identities[host] = credential{id: "identity", use: login.use}
	}
	now := func() time.Time { return r.now() } // Tests replace r.now.
	r.answers = newLoadingCache(newStore(answerCacheBytes, answerSize), now, options.Log)
	r.secrets = newLoadingCache(newStore(secretCacheBytes, secretSize), now, options.Log)
	r.metrics = newMetrics(options.Metrics, r.answers.len)
	r.transport = newTransport(s, http.ProxyFromEnvironment, r.metrics)
	return r, nil
}

// GetPodArchitectures returns the architectures, for the pod's OS, of each distinct image of its containers and init containers,
// except those that an override ignores or that hold only data. It reads the pod's namespace, creation time and spec. It waits
// for lookups until ctx ends. Lookups that take longer continue in the background: their images are marked Pending, or have their
// old answer and are marked Transient.
func (r *Resolver) GetPodArchitectures(ctx context.Context, pod *corev1.Pod, overrides archfilter.Overrides) []archfilter.ImageArch {
	images, wanted := r.listImages(&pod.Spec, overrides)
	if len(wanted) == 0 {
		return images
	}
	if podKeys, ownKeys, ok := r.credentialsOf(ctx, pod); ok {
		for i := range wanted {
			wanted[i].reply = r.resolve(pod, wanted[i].query, podKeys, ownKeys)
		}
		for i := range wanted {
			wanted[i].answer, wanted[i].looking = wanted[i].reply.await(ctx)
		}
	}
	os := archfilter.OS(&pod.Spec)
	for _, w := range slices.Backward(wanted) {
		switch image := &images[w.index]; {
		case w.answer == nil:
			image.Unknown, image.Pending = string(TimedOut), true
		case !w.answer.isKnown():
			image.Unknown = string(w.answer.cause())
			image.Transient = w.answer.failure.isHostProblem() && w.answer.failures < failuresBeforeGivingUp
		case w.answer.olmKind == bundle, w.answer.olmKind == catalog && w.onlyInit:
			images = slices.Delete(images, w.index, w.index+1)
		default:
			image.Architectures, image.Transient = w.answer.platforms[os], w.looking
		}
	}
	return images
}

// A wantedImage is an image whose architectures must come from the cache or a registry.
type wantedImage struct {
	query
	index    int
	onlyInit bool
	reply    reply
	answer   *answer
	looking  bool
}

func (r *Resolver) listImages(spec *corev1.PodSpec, overrides archfilter.Overrides) ([]archfilter.ImageArch, []wantedImage) {
	size := min(len(spec.InitContainers)+len(spec.Containers), maxImages)
	images, wanted := make([]archfilter.ImageArch, 0, size), make([]wantedImage, 0, size)
	for list, containers := range [...][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			image := archfilter.ImageArch{Image: containers[i].Image}
			if slices.ContainsFunc(images, func(seen archfilter.ImageArch) bool { return seen.Image == image.Image }) {
				continue
			}
			if len(images) == maxImages {
				image.Unknown = string(TooManyImages)
				return append(images, image), wanted
			}
			ref := r.reference(image.Image)
			override := overrides.Match(ref.aliases...)
			if override != nil && len(override.Architectures) == 0 {
				continue
			}
			switch policy := pullPolicy(spec, image.Image); {
			case override != nil:
				image.Architectures = override.Architectures
			case policy == corev1.PullNever:
				image.Unknown = string(NeverPulled)
			case ref.failure != "":
				image.Unknown = string(ref.failure)
			case r.options.Offline:
				image.Unknown = string(Offline)
			default:
				wanted = append(wanted, wantedImage{
					index: len(images), onlyInit: list > 0, query: query{ref: ref, pullAlways: policy == corev1.PullAlways},
				})
			}
			images = append(images, image)
		}
	}
	return images, wanted
}

// pullPolicy returns the policy that pulls most often among the containers that use an image.
func pullPolicy(spec *corev1.PodSpec, image string) corev1.PullPolicy {
	policy := corev1.PullNever
	for _, containers := range [...][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			if c := &containers[i]; c.Image == image && c.ImagePullPolicy != corev1.PullNever && policy != corev1.PullAlways {
				policy = c.ImagePullPolicy
			}
		}
	}
	return policy
}

func (r *Resolver) reference(image string) *reference {
	if len(image) > maxImageLength {
		return &reference{failure: InvalidName}
	}
	ref, ok := r.references.GetIfPresent(image)
	if !ok {
		ref = r.settings.parseReference(image)
		r.references.Set(image, ref)
	}
	return ref
}

func (r *Resolver) credentialsOf(ctx context.Context, pod *corev1.Pod) (podKeys, ownKeys []keyring, ok bool) {
	podOK, ownOK := true, true
	if reads := r.options.ReadsPullSecrets; r.options.Secrets != nil && (reads == nil || reads(pod.Namespace)) {
		podKeys, podOK = r.keyrings(ctx, pod.Namespace, pod.Spec.ImagePullSecrets)
	}
	if own := r.options.OwnSecret; own.Name != "" {
		ownKeys, ownOK = r.keyrings(ctx, own.Namespace, []corev1.LocalObjectReference{{Name: own.Name}})
	}
	return podKeys, ownKeys, podOK && ownOK
}

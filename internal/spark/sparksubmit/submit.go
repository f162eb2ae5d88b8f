// Package sparksubmit does what spark-submit does in cluster mode on Kubernetes, as a pure function:
// an application in, its driver pod, Service and ConfigMaps out.
//
// The spec's fields become Spark properties (fields.go), the properties shape the pods as Spark would
// (features.go), and the fields that have no property are applied last (customize.go).
package sparksubmit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/pkg/apis/spark/v1alpha1"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// maxObjectsPerKind limits the Services and the claims of one submission. Each needs an API request, which delays others.
const maxObjectsPerKind = 64

// Input is what a submission needs besides the application.
type Input struct {
	// SubmissionID decides every name that spark-submit would draw at random.
	SubmissionID string
	// SparkConfigMap is the ConfigMap that spec.sparkConfigMap names, or nil.
	SparkConfigMap *corev1.ConfigMap
}

// Submission is the objects of one run. The application owns each, so the driver can be created last.
type Submission struct {
	// Driver runs Spark in its first container.
	Driver     *corev1.Pod
	Service    *corev1.Service
	ConfigMaps []*corev1.ConfigMap
	Claims     []*corev1.PersistentVolumeClaim
	// Executor previews the size and scheduling of the pods that the driver will make. It is not to be created.
	Executor *corev1.Pod
	// HeapMiB is the heap of each role.
	HeapMiB map[string]int64
	// InitialExecutors is how many of them the driver asks for at first.
	InitialExecutors int32
	// Dynamic is set if it may later ask for more, or fewer.
	Dynamic bool
	// ExecutorClaims preview the claims that the driver will make for each of them.
	ExecutorClaims []*corev1.PersistentVolumeClaim
	// NetworkPolicy is the one that spark-submit creates from Spark 4.2, or nil.
	NetworkPolicy *networkingv1.NetworkPolicy
	// UIPort is where the driver serves its web UI, or 0 if it serves none.
	UIPort   int32
	Warnings []string
}

// Build returns the same submission for the same arguments, and changes neither. Every error is permanent, so do not retry.
func Build(app *v1beta2.SparkApplication, input Input) (*Submission, error) {
	b := newBuilder(app, field.NewPath("spec"), input)
	submission := b.build()
	if err := fielderrors.Join(append(b.Errors, b.Unsupported...)); err != nil {
		return nil, err
	}
	submission.Warnings = b.Warnings
	return submission, nil
}

// Check returns every problem that Build would find, for an application whose spec is at path.
func Check(app *v1beta2.SparkApplication, path *field.Path) Findings {
	b := newBuilder(app, path, Input{})
	b.build()
	return *b.Findings
}

// Preview returns what Build would, whatever is wrong with the application. Its objects show the images and
// sizes of an application that another controller may run, and are not to be created.
func Preview(app *v1beta2.SparkApplication, input Input) *Submission {
	return newBuilder(app, field.NewPath("spec"), input).build()
}

type builder struct {
	*Findings

	// app is a copy, so the objects built may share its parts.
	app     *v1beta2.SparkApplication
	spec    *v1beta2.SparkApplicationSpec
	path    *field.Path
	input   Input
	version version
	conf    *conf
	program program
	// volumes indexes spec.volumes by name.
	volumes map[string]int
	out     Submission
}

func newBuilder(app *v1beta2.SparkApplication, path *field.Path, input Input) *builder {
	app = app.DeepCopy()
	setDefaults(app)
	return builderOf(app, path, input)
}

// builderOf takes the application as it is, with no defaults and no copy.
func builderOf(app *v1beta2.SparkApplication, path *field.Path, input Input) *builder {
	b := &builder{Findings: &Findings{}, app: app, spec: &app.Spec, path: path, input: input, volumes: map[string]int{}}
	b.conf = &conf{Findings: b.Findings, settings: map[string]setting{}, path: path.Child("sparkConf")}
	for i, volume := range app.Spec.Volumes {
		b.volumes[volume.Name] = i
	}
	b.readVersion()
	return b
}

func (b *builder) build() *Submission {
	b.gatherConf()
	if IsServer(b.app) {
		b.gatherServerConf()
	}
	b.refuseUnsupported()
	b.readProgram()
	b.checkRuntimeConf()
	b.out.InitialExecutors = b.initialExecutors()
	b.configureMonitoring()
	if template := b.buildExecutor(); IsServer(b.app) {
		b.buildServer(template)
	} else {
		b.buildDriver(template)
		b.buildNetworkPolicy()
	}
	if len(b.spec.DriverIngressOptions) > maxObjectsPerKind {
		b.Deny(field.TooMany(b.path.Child("driverIngressOptions"), len(b.spec.DriverIngressOptions), maxObjectsPerKind))
	}
	if len(b.out.Claims) > maxObjectsPerKind {
		b.Deny(field.Forbidden(b.conf.path, fmt.Sprintf("gives the driver %d OnDemand claims: ask for at most %d", len(b.out.Claims), maxObjectsPerKind)))
	}
	b.removeDuplicates()
	return &b.out
}

// ObjectMeta returns the metadata of an object that belongs to one submission of app.
func ObjectMeta(app *v1beta2.SparkApplication, submissionID, name string) metav1.ObjectMeta {
	kind := v1beta2.GroupVersion.WithKind(v1beta2.SparkApplicationKind)
	if IsServer(app) {
		kind = app.GroupVersionKind()
	}
	return metav1.ObjectMeta{
		Name:            name,
		Namespace:       app.Namespace,
		Labels:          submissionLabels(app, submissionID),
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(app, kind)},
	}
}

func submissionLabels(app *v1beta2.SparkApplication, submissionID string) map[string]string {
	name := v1beta2.LabelAppName
	if IsServer(app) {
		name = v1alpha1.LabelConnectName
	}
	return map[string]string{
		name:                            app.Name,
		v1beta2.LabelSubmissionID:       submissionID,
		v1beta2.LabelLaunchedByOperator: "true",
	}
}

func (b *builder) meta(name string) metav1.ObjectMeta {
	return ObjectMeta(b.app, b.input.SubmissionID, name)
}

// addConfigMap reports an error at origin for data that the API server would not store.
func (b *builder) addConfigMap(name string, data map[string]string, origin *field.Path) {
	size := 0
	for _, text := range data {
		size += len(text)
	}
	if size > corev1.MaxSecretSize {
		b.Deny(field.Forbidden(origin, "makes a ConfigMap of more than 1 MiB: move large values into files"))
	}
	b.out.ConfigMaps = append(b.out.ConfigMaps, &corev1.ConfigMap{ObjectMeta: b.meta(name), Immutable: new(true), Data: data})
}

// Findings are the problems of an application, each under the field that the user wrote.
type Findings struct {
	// The Errors of the list would fail under spark-submit too.
	fielderrors.List

	// Unsupported is what only a real spark-submit can do.
	Unsupported field.ErrorList
}

func (f *Findings) unsupported(err *field.Error) { f.Unsupported = append(f.Unsupported, err) }

// removeDuplicates is needed because a property may be read once for the driver and again for the executors.
func (f *Findings) removeDuplicates() {
	seen := sets.New[string]()
	isDuplicate := func(text string) bool {
		found := seen.Has(text)
		seen.Insert(text)
		return found
	}
	f.Errors = slices.DeleteFunc(f.Errors, func(err *field.Error) bool { return isDuplicate(err.Error()) })
	f.Warnings = slices.DeleteFunc(f.Warnings, isDuplicate)
}

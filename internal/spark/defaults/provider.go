package defaults

import (
	"context"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/usher/usher/internal/kube/fielderrors"
	"github.com/usher/usher/internal/kube/manifest"
	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// A namespace keeps its defaults under this key of this ConfigMap.
const (
	ConfigMapName = "usher-spark-defaults"
	Key           = "defaults.yaml"
)

// Provider finds the defaults of a namespace. The zero value has none.
type Provider struct {
	// Cluster are the defaults of every namespace, or nil.
	Cluster *v1beta2.SparkApplicationSpec
	// Reader gets the ConfigMap, and must have no cache. If it is nil, only Cluster applies.
	Reader client.Reader
}

// InvalidError says that a namespace's ConfigMap cannot be used. It names the fields at fault, and quotes no value.
type InvalidError struct{ problem string }

func (e InvalidError) Error() string {
	return fmt.Sprintf("the ConfigMap %s of this namespace is invalid: %s: %s", ConfigMapName, Key, e.problem)
}

// For returns the namespace's defaults over the cluster's, or nil if there are neither. The caller must not change them.
func (p Provider) For(ctx context.Context, namespace string) (*v1beta2.SparkApplicationSpec, error) {
	if p.Reader == nil {
		return p.Cluster, nil
	}
	configMap := &corev1.ConfigMap{}
	if err := p.Reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ConfigMapName}, configMap); apierrors.IsNotFound(err) {
		return p.Cluster, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the ConfigMap %s: %w", ConfigMapName, err)
	}
	return p.With(configMap)
}

// SparkConfigMap reads the sparkConfigMap that an application will have with its defaults. It returns nil if there is none.
func (p Provider) SparkConfigMap(ctx context.Context, app *v1beta2.SparkApplication, base *v1beta2.SparkApplicationSpec) (*corev1.ConfigMap, error) {
	name := sparksubmit.SparkConfigMapName(app, base)
	if name == "" {
		return nil, nil
	}
	configMap := &corev1.ConfigMap{}
	if err := p.Reader.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: name}, configMap); err != nil {
		return nil, fmt.Errorf("reading the sparkConfigMap %s: %w", name, err)
	}
	return configMap, nil
}

// forTheReason stands for a message that could quote the ConfigMap.
const forTheReason = "for the reason, give the text to `usher check --spark-defaults`"

var yamlLine = regexp.MustCompile(`^yaml: (line \d+): `)

// With is For, given the namespace's ConfigMap. Every error is an InvalidError.
func (p Provider) With(configMap *corev1.ConfigMap) (*v1beta2.SparkApplicationSpec, error) {
	text, found := configMap.Data[Key]
	if !found && len(configMap.Data)+len(configMap.BinaryData) > 0 {
		return nil, InvalidError{"this key is missing from its data: rename the one that holds the defaults"}
	}
	fields, repeated, err := manifest.ParseFragment([]byte(text), maxBytes)
	if err != nil {
		problem := fmt.Sprintf("is not one YAML document of at most %d KiB: %s", maxBytes>>10, forTheReason)
		if line := yamlLine.FindStringSubmatch(err.Error()); line != nil {
			problem = line[1] + " is not valid YAML: " + forTheReason
		}
		return nil, InvalidError{problem}
	}
	if len(fields) == 0 {
		return p.Cluster, nil
	}
	spec, errs := toSpec(fields, repeated)
	if len(errs) == 0 {
		// They are checked together, because one may mount a volume that the other declares.
		spec = &sparksubmit.Merge(&v1beta2.SparkApplication{Spec: *spec}, p.Cluster, nil).Spec
		errs = check(spec)
		for _, err := range errs {
			err.Detail = forTheReason
		}
	}
	if len(errs) == 0 {
		return spec, nil
	}
	for _, err := range errs {
		err.BadValue = field.OmitValueType{}
	}
	return nil, InvalidError{fielderrors.Join(errs).Error()}
}

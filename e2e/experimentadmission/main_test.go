// Package experimentadmission_test sends Experiments, Trials and their pods through a real API server.
package experimentadmission_test

import (
	"fmt"
	"os"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/usher/usher/internal/testing/testenv"
	katib "github.com/usher/usher/pkg/apis/katib/v1beta1"
)

const (
	bowlExample  = "../../examples/experiment-tpe.yaml"
	tuneFunction = "testdata/tune-function.yaml"
	tuneModel    = "testdata/tune-language-model.yaml"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) { testenv.Main(m, &cluster, testenv.Options{}) }

// load reads a manifest as it is written, with no Go type to tidy it.
func load(t *testing.T, file, namespace string) *unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	object := &unstructured.Unstructured{}
	testenv.Must(t, yaml.Unmarshal(text, object))
	object.SetNamespace(namespace)
	return object
}

func loadTyped(t *testing.T, file, namespace string) *katib.Experiment {
	t.Helper()
	exp := &katib.Experiment{}
	testenv.Must(t, cluster.Client.Scheme().Convert(load(t, file, namespace), exp, nil))
	return exp
}

// strictClient has the API server refuse a field that it would otherwise drop.
func strictClient(t *testing.T, config *rest.Config) (client.Client, *testenv.Warnings) {
	t.Helper()
	warned, warnings := cluster.WarnedClient(config)
	return client.WithFieldValidation(warned, metav1.FieldValidationStrict), warnings
}

// newUser returns the client of someone who is in a group of the same name, and has no permissions yet.
func newUser(t *testing.T, name string) client.Client {
	t.Helper()
	user, err := cluster.User(name, name)
	testenv.Must(t, err)
	userClient, _ := strictClient(t, user.Config())
	return userClient
}

// grant gives a group a right, and waits until the API server honours it.
func grant(t *testing.T, group, namespace, verb, apiGroup, resource string) {
	t.Helper()
	meta := metav1.ObjectMeta{Namespace: namespace, Name: group + "-" + verb + "-" + resource}
	testenv.Must(t, cluster.Client.Create(t.Context(), &rbacv1.Role{ObjectMeta: meta,
		Rules: []rbacv1.PolicyRule{{Verbs: []string{verb}, APIGroups: []string{apiGroup}, Resources: []string{resource}}}}))
	testenv.Must(t, cluster.Client.Create(t.Context(), &rbacv1.RoleBinding{ObjectMeta: meta,
		RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: group}}}))
	testenv.Eventually(t, func() error {
		access := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{Groups: []string{group},
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: verb, Group: apiGroup, Resource: resource}}}
		if err := cluster.Client.Create(t.Context(), access); err != nil || access.Status.Allowed {
			return err
		}
		return fmt.Errorf("%s is not in force", meta.Name)
	})
}

func firstTrial(t *testing.T, exp client.Object) *katib.Trial {
	t.Helper()
	var trials katib.TrialList
	testenv.Eventually(t, func() error {
		err := cluster.Client.List(t.Context(), &trials, client.InNamespace(exp.GetNamespace()), client.MatchingLabels{katib.LabelExperimentName: exp.GetName()})
		if err == nil && len(trials.Items) == 0 {
			return fmt.Errorf("%s has no Trial", exp.GetName())
		}
		return err
	})
	return &trials.Items[0]
}

package chart

import (
	"slices"
	"strings"
	"testing"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/usher/usher/internal/testing/testenv"
)

const confined = `
placement: {namespaces: [web], pullSecrets: [vault]}
spark: {namespaces: [etl]}
experiments: {namespaces: [ml]}
mirroring: {namespaces: [legacy]}
`

// rulesIn returns what the server's account may do in a namespace.
func rulesIn(t *testing.T, m manifest, namespace string) (rules []rbacv1.PolicyRule) {
	t.Helper()
	server := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: home, Name: "usher"}
	for _, binding := range append(all[rbacv1.RoleBinding](t, m, "RoleBinding"), all[rbacv1.RoleBinding](t, m, "ClusterRoleBinding")...) {
		if !slices.Contains(binding.Subjects, server) || (binding.Namespace != "" && binding.Namespace != namespace) {
			continue
		}
		for _, role := range all[rbacv1.Role](t, m, binding.RoleRef.Kind) {
			if role.Name == binding.RoleRef.Name && role.Namespace == binding.Namespace {
				rules = append(rules, role.Rules...)
			}
		}
	}
	return rules
}

// may takes a request written as "VERB RESOURCE[.GROUP] NAMESPACE [NAME]".
func may(t *testing.T, m manifest, request string) bool {
	t.Helper()
	words := strings.Fields(request)
	resource, group, _ := strings.Cut(words[1], ".")
	covered, _ := validation.Covers(rulesIn(t, m, words[2]), []rbacv1.PolicyRule{
		{Verbs: words[:1], APIGroups: []string{group}, Resources: []string{resource}, ResourceNames: words[3:]},
	})
	return covered
}

func TestPermissionsFollowTheModes(t *testing.T) {
	t.Parallel()
	const webhooks = "mutatingwebhookconfigurations.admissionregistration.k8s.io"
	for name, test := range map[string]struct {
		values      string
		may, mayNot []string
	}{
		"defaults": {
			may: []string{"get secrets a", "create pods a", "create jobs.batch a", "update leases.coordination.k8s.io usher-system usher"},
			mayNot: []string{"list secrets a", "watch secrets a", "create secrets usher-system", "patch " + webhooks + " - usher",
				"update leases.coordination.k8s.io kube-system usher", "create pods/exec a", "create rolebindings.rbac.authorization.k8s.io a"},
		},
		"next to the upstream operators": {
			values: "{spark: {mode: admission}, experiments: {mode: audit}, mirroring: {mode: off}, placement: {pullSecrets: none}}",
			may:    []string{"patch pods a"},
			mayNot: []string{"get secrets a", "create pods a", "delete pods a", "get pods/log a", "create jobs.batch a", "patch endpoints a",
				"create trials.kubeflow.org a", "update sparkapplications/status.sparkoperator.k8s.io a", "create endpointslices.discovery.k8s.io a"},
		},
		"all off": {
			values: "{spark: {mode: off}, experiments: {mode: off}, mirroring: {mode: off}, placement: {mode: off}}",
			mayNot: []string{"get secrets a", "get configmaps a", "create pods a", "create subjectaccessreviews.authorization.k8s.io -", "list nodes -", "list namespaces -"},
		},
		"confined": {
			values: confined,
			may:    []string{"patch pods web", "get secrets vault", "create pods etl", "create jobs.batch ml", "patch endpoints legacy"},
			mayNot: []string{"list pods a", "get configmaps a", "get secrets web", "get secrets etl", "create pods web", "create jobs.batch etl", "list endpoints a"},
		},
		"placement alone": {
			values: "{spark: {mode: off}, experiments: {mode: off}, mirroring: {mode: off}}",
			may:    []string{"watch nodes -", "watch namespaces -", "get replicasets.apps a"},
			mayNot: []string{"patch nodes -", "list replicasets.apps a", "get deployments.apps a"},
		},
		"listed architectures, confined": {
			values: "{placement: {architectures: [amd64], namespaces: [web]}}",
			may:    []string{"watch namespaces - web"},
			mayNot: []string{"list nodes -", "list namespaces -", "get replicasets.apps a"},
		},
		"Spark alone": {
			values: "{experiments: {mode: off}, placement: {namespaces: [web]}}",
			may:    []string{"patch pods a", "get pods/log a", "list events a", "watch resourcequotas a", "list limitranges a", "get serviceaccounts a"},
			mayNot: []string{"list httproutes.gateway.networking.k8s.io a", "list networkpolicies.networking.k8s.io a", "create ingresses.networking.k8s.io a"},
		},
		"Spark with a Gateway and no logs": {
			values: "{experiments: {mode: off}, spark: {readDriverLogs: false, networkPolicy: true, ingress: {urlFormat: ui.example, gateway: edge/web}}}",
			may:    []string{"create httproutes.gateway.networking.k8s.io a", "create networkpolicies.networking.k8s.io a", "delete ingresses.networking.k8s.io a"},
			mayNot: []string{"get pods/log a", "create ingresses.networking.k8s.io a"},
		},
		"experiments with no suggestion service": {
			values: `{spark: {mode: off}, experiments: {algorithms: {enas: ""}}}`,
			may:    []string{"create persistentvolumeclaims a"}, mayNot: []string{"create pods a", "delete persistentvolumeclaims a"},
		},
		"a reader of the DB manager": {
			values: `{spark: {mode: off}, placement: {namespaces: [a]}, experiments: {namespaces: [a], dbManager: {enabled: true, readers: ["system:serviceaccount:ui:katib"]}}}`,
			may:    []string{"create pods a", "list pods ui"}, mayNot: []string{"create pods ui", "get pods/log ui", "list pods b"},
		},
		"all architectures": {values: "{placement: {architectures: all}}", mayNot: []string{"list nodes -"}},
		"self-managed certificates": {
			values: "{certs: {provider: self}, placement: {namespaces: [web]}}",
			may:    []string{"patch " + webhooks + " - usher", "update secrets usher-system usher-self-ca", "get secrets web"},
			mayNot: []string{"patch " + webhooks + " - other", "get secrets usher-system other", "create secrets a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := render(t, test.values)
			for _, request := range slices.Concat(test.may, test.mayNot) {
				if got := may(t, m, request); got != slices.Contains(test.may, request) {
					t.Errorf("Usher may %s: %t", request, got)
				}
			}
		})
	}
}

// webhooksOf returns the webhooks of both configurations that match anything, except the probes.
func webhooksOf(t *testing.T, m manifest) (hooks []registration.MutatingWebhook) {
	t.Helper()
	for _, kind := range []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"} {
		hooks = append(hooks, only[registration.MutatingWebhookConfiguration](t, m, kind).Webhooks...)
	}
	return slices.DeleteFunc(hooks, func(hook registration.MutatingWebhook) bool {
		return len(hook.Rules) == 0 || hook.Name == "probe.usher.dev"
	})
}

func TestAuditFailsOpenAndOffIsNeverCalled(t *testing.T) {
	t.Parallel()
	var paths []string
	for _, hook := range webhooksOf(t, render(t, "{spark: {mode: audit}, experiments: {mode: off}, placement: {mode: audit}}")) {
		paths = append(paths, *hook.ClientConfig.Service.Path)
		if *hook.FailurePolicy != registration.Ignore {
			t.Errorf("%s fails closed", hook.Name)
		}
	}
	want := []string{"/mutate/sparkapplications", "/mutate/scheduledsparkapplications", "/mutate/sparkconnects", "/mutate/pods",
		"/validate/sparkapplications", "/validate/scheduledsparkapplications", "/validate/sparkconnects", "/validate/pod-templates"}
	if !slices.Equal(paths, want) {
		t.Errorf("the API server calls %q, want %q", paths, want)
	}
}

func TestArchitecturesReachTheServer(t *testing.T) {
	t.Parallel()
	for value, want := range map[string]string{"all": "--architectures=all", "[amd64, s390x]": "--architectures=amd64,s390x"} {
		if args := podTemplatesOf(t, render(t, "{placement: {architectures: "+value+"}}"))[0].Spec.Containers[0].Args; !slices.Contains(args, want) {
			t.Errorf("the server's flags %q lack %s", args, want)
		}
	}
}

func TestNamespaceListsReachWebhooksAndFlags(t *testing.T) {
	t.Parallel()
	m := render(t, confined)
	for _, hook := range webhooksOf(t, m) {
		want := "ml"
		if strings.Contains(hook.Name, "spark") {
			want = "etl"
		} else if hook.Name == "placement.usher.dev" || hook.Name == "pod-templates.usher.dev" {
			want = "web"
		}
		selector, err := metav1.LabelSelectorAsSelector(hook.NamespaceSelector)
		testenv.Must(t, err)
		for _, namespace := range []string{"web", "etl", "ml", "legacy", "other"} {
			if got := selector.Matches(labels.Set{corev1.LabelMetadataName: namespace}); got != (namespace == want) {
				t.Errorf("%s is called for namespace %s: %t", hook.Name, namespace, got)
			}
		}
	}
	args := podTemplatesOf(t, m)[0].Spec.Containers[0].Args
	for _, flag := range []string{"--placement-namespaces=web", "--spark-namespaces=etl", "--experiments-namespaces=ml", "--mirroring-namespaces=legacy"} {
		if !slices.Contains(args, flag) {
			t.Errorf("the server's flags %q lack %s", args, flag)
		}
	}
}

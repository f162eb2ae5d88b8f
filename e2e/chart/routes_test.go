package chart

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/usher/usher/internal/admission/routes"
)

func TestWebhooksMatchTheTableOfRoutes(t *testing.T) {
	t.Parallel()
	describe := func(path string, mutates bool, resource schema.GroupVersionResource) string {
		return fmt.Sprintf("%s, mutating: %t, %s", path, mutates, resource)
	}
	// Each component has each of its modes once, and never the same mode as another, so a mix-up shows.
	for _, mode := range []map[string]string{
		{"placement": "on", "spark": "full", "experiments": "admission"},
		{"placement": "off", "spark": "admission", "experiments": "audit"},
		{"placement": "on", "spark": "audit", "experiments": "off"},
		{"placement": "audit", "spark": "off", "experiments": "full"},
	} {
		values := fmt.Sprintf("{placement: {mode: %q}, spark: {mode: %q}, experiments: {mode: %q}}", mode["placement"], mode["spark"], mode["experiments"])
		configMaps := schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
		wantListed := sets.New(routes.Probes...)
		wantCalled := sets.New(describe(routes.Probes[0], true, configMaps), describe(routes.Probes[1], false, configMaps))
		for _, route := range routes.All {
			wantListed.Insert(route.Path)
			if route.IsCalledIn(mode[route.Component]) {
				wantCalled.Insert(describe(route.Path, route.Mutates(), route.Resource()))
			}
		}

		rendered, listed, called := render(t, values), sets.New[string](), sets.New[string]()
		for kind, mutates := range map[string]bool{"MutatingWebhookConfiguration": true, "ValidatingWebhookConfiguration": false} {
			for _, hook := range only[registration.MutatingWebhookConfiguration](t, rendered, kind).Webhooks {
				path := *hook.ClientConfig.Service.Path
				listed.Insert(path)
				// A webhook that is not in use has no rules.
				if len(hook.Rules) > 0 {
					rule := hook.Rules[0]
					called.Insert(describe(path, mutates, schema.GroupVersionResource{Group: rule.APIGroups[0], Version: rule.APIVersions[0], Resource: rule.Resources[0]}))
				}
			}
		}
		if diff := cmp.Diff(sets.List(wantListed), sets.List(listed)); diff != "" {
			t.Errorf("%s: the paths differ (-table +chart):\n%s", values, diff)
		}
		if diff := cmp.Diff(sets.List(wantCalled), sets.List(called)); diff != "" {
			t.Errorf("%s: the webhooks in use differ (-table +chart):\n%s", values, diff)
		}
	}
}

package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
)

// grant creates the chart's roles and bindings. Each name starts with the installation's, as a test cluster has many.
func (u *Usher) grant(ctx context.Context, rendered chart) error {
	for _, object := range rendered {
		if object.GroupVersionKind().Group != rbacv1.GroupName {
			continue
		}
		renamed := object.DeepCopy()
		renamed.SetName(u.OwnNamespace + "-" + object.GetName())
		if role, isBinding, _ := unstructured.NestedString(object.Object, "roleRef", "name"); isBinding {
			utilruntime.Must(unstructured.SetNestedField(renamed.Object, u.OwnNamespace+"-"+role, "roleRef", "name"))
		}
		if err := u.cluster.Client.Create(ctx, renamed); err != nil {
			return fmt.Errorf("creating %s: %w", object, err)
		}
	}
	return u.awaitRBAC(ctx, rendered)
}

// awaitRBAC waits until the authorizer, which reads from a cache, knows each role that is bound to Usher.
func (u *Usher) awaitRBAC(ctx context.Context, rendered chart) error {
	bindings := decodeAll[rbacv1.RoleBinding](rendered, "RoleBinding", "ClusterRoleBinding")
	for _, role := range decodeAll[rbacv1.Role](rendered, "Role", "ClusterRole") {
		if !slices.ContainsFunc(bindings, func(binding rbacv1.RoleBinding) bool {
			return binding.RoleRef.Name == role.Name && binding.Namespace == role.Namespace && binding.Subjects[0].Name == "usher"
		}) {
			continue
		}
		rule := role.Rules[0]
		resource, subresource, _ := strings.Cut(rule.Resources[0], "/")
		action := &authorizationv1.ResourceAttributes{
			Namespace: role.Namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: resource, Subresource: subresource,
		}
		if len(rule.ResourceNames) > 0 {
			action.Name = rule.ResourceNames[0]
		}
		err := wait.PollUntilContextTimeout(ctx, pollInterval, Timeout, true, func(ctx context.Context) (bool, error) {
			access := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: u.ServiceAccount, ResourceAttributes: action}}
			err := u.cluster.Client.Create(ctx, access)
			return access.Status.Allowed, err
		})
		if err != nil {
			return fmt.Errorf("waiting for the %s %s: %w", role.Kind, role.Name, err)
		}
	}
	return nil
}

// auditPolicy records the requests of service accounts, so that a denied request is seen even if Usher does not log it.
const auditPolicy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
	"rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}]}`

func (c *Cluster) auditLog() string { return filepath.Join(c.dir, "audit.log") }

// ExpectForbidden allows RBAC to deny the installation's requests for these resources without failing the test.
func (u *Usher) ExpectForbidden(resources ...string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.expectedForbidden = append(u.expectedForbidden, resources...)
}

// checkNotForbidden fails if RBAC has denied one of the installation's requests.
func (u *Usher) checkNotForbidden() error {
	log, err := os.ReadFile(u.cluster.auditLog())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for line := range bytes.Lines(log) {
		if !bytes.Contains(line, []byte(`"authorization.k8s.io/decision":"forbid"`)) {
			continue
		}
		event := gjson.GetManyBytes(line, "user.username", "objectRef.resource", "verb", "requestURI", "requestReceivedTimestamp")
		if event[0].Str == u.ServiceAccount && !slices.Contains(u.expectedForbidden, event[1].Str) && !u.cluster.wasRestarting(event[4].Time()) {
			return fmt.Errorf("the chart gives Usher no permission to %s %s", event[2].Str, event[3].Str)
		}
	}
	return err
}

// wasRestarting reports whether RBAC may have denied any request at that time.
// An API server answers before it has loaded the roles.
func (c *Cluster) wasRestarting(at time.Time) bool {
	for start, end := range c.restarts.Range {
		if at.After(start.(time.Time)) && at.Before(end.(time.Time)) {
			return true
		}
	}
	return false
}

package doctor

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/usher/usher/internal/admission/probe"
	"github.com/usher/usher/internal/admission/review"
)

// probeObject is an object that is only ever dry-run. Its spec is the smallest that the API server sends to the validating webhooks.
type probeObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              json.RawMessage `json:"spec,omitempty"`
}

const (
	// This meets the restricted Pod Security profile, and has the requests and limits that a quota requires.
	probePod = `{
		"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
		"containers": [{
			"name": "probe", "image": "registry.invalid/probe:0", "imagePullPolicy": "Never",
			"resources": {"limits": {"cpu": "100m", "memory": "64Mi"}},
			"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}
		}]
	}`
	probeDeployment = `{
		"selector": {"matchLabels": {"app": "probe"}},
		"template": {"metadata": {"labels": {"app": "probe"}}, "spec": ` + probePod + `}
	}`
	probeSpark = `{
		"type": "Python", "sparkVersion": "4.0.0", "image": "registry.invalid/probe:0",
		"mainApplicationFile": "local:///probe.py", "driver": {}, "executor": {}
	}`
)

var probes = map[string]struct{ kind, spec string }{
	"configmaps":                 {"ConfigMap", ""},
	"pods":                       {"Pod", probePod},
	"deployments":                {"Deployment", probeDeployment},
	"sparkapplications":          {"SparkApplication", probeSpark},
	"scheduledsparkapplications": {"ScheduledSparkApplication", `{"schedule": "@daily", "template": ` + probeSpark + `}`},
	"sparkconnects":              {"SparkConnect", `{"sparkVersion": "4.0.0", "image": "registry.invalid/probe:0", "server": {}, "executor": {}}`},
	"experiments":                {"Experiment", "{}"},
	"trials":                     {"Trial", "{}"},
	"suggestions":                {"Suggestion", "{}"},
}

// checkAdmission dry-runs an object through each webhook. Failures with the same fix are merged into one finding.
func (c *checker) checkAdmission(ctx context.Context) []Finding {
	if len(c.ours) == 0 {
		return nil
	}
	results := make([]Finding, len(c.ours))
	var calls sync.WaitGroup
	for i, w := range c.ours {
		calls.Go(func() { results[i] = c.dryRun(ctx, w) })
	}
	calls.Wait()

	var problems []Finding
	affected := map[string][]string{}
	for i, result := range results {
		if result.Status != OK {
			if affected[result.Fix] == nil {
				problems = append(problems, result)
			}
			affected[result.Fix] = append(affected[result.Fix], c.ours[i].route())
		}
	}
	for i, p := range problems {
		problems[i].Message = summarize(slices.Compact(affected[p.Fix])) + ": " + p.Message
	}
	return orElse(problems, passed("the API server reached each of the %d webhooks in a dry run", len(c.ours)))
}

func (c *checker) dryRun(ctx context.Context, w webhook) Finding {
	rule := w.rules[0]
	version := schema.GroupVersion{Group: rule.APIGroups[0], Version: rule.APIVersions[0]}
	object, known := probes[rule.Resources[0]]
	if !known {
		return warning("not called: this program has no probe for %s", rule.Resources[0]).fix("use the usher command of the installed version")
	}
	namespace := c.namespaceFor(w)
	if namespace == "" {
		return warning("not called: no namespace is selected").fix("create the namespaces that the component's values list, or correct the list")
	}
	body, err := json.Marshal(probeObject{
		TypeMeta:   metav1.TypeMeta{APIVersion: version.String(), Kind: object.kind},
		ObjectMeta: metav1.ObjectMeta{Name: review.ProbeName, Labels: labelsFor(w.objects)},
		Spec:       json.RawMessage(object.spec),
	})
	if err != nil {
		return unknown("encode a probe", err)
	}
	root := "/apis"
	if version.Group == "" {
		root = "/api"
	}
	result := c.clientset.CoreV1().RESTClient().Post().AbsPath(path.Join(root, version.String(), "namespaces", namespace, rule.Resources[0])).
		Param("dryRun", metav1.DryRunAll).SetHeader("Content-Type", "application/json").Body(body).Do(ctx)
	// The answer counts even if something later, such as a policy or a quota, rejects the probe.
	if slices.ContainsFunc(result.Warnings(), func(h utilnet.WarningHeader) bool { return h.Text == review.ProbeAnswer(w.route()) }) {
		return passed("reached")
	}
	// The check of the CRDs says whether that matters.
	if rule.Resources[0] == connects.Resource && apierrors.IsNotFound(result.Error()) {
		return passed("not needed")
	}
	return c.explain(result.Error())
}

var failedCall = regexp.MustCompile(`failed calling webhook "([^"]+)"`)

// explain says why a dry run that ended with err did not reach its webhook.
func (c *checker) explain(err error) Finding {
	if err == nil {
		return failed("a dry run was admitted without Usher, so real requests also skip Usher").
			fix("fix the other failures first; if there are none, search the API server's log for \"failing open\"")
	}
	text := err.Error()
	call := failedCall.FindStringSubmatch(text)
	if call == nil {
		return unknown("make a dry run", err)
	}
	has := func(clues ...string) bool {
		return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(text, clue) })
	}
	switch finding := failed("%s", text); {
	case !strings.HasSuffix(call[1], ".usher.dev"):
		return finding.fix("repair or remove the webhook %s, which is not Usher's", call[1])
	case has("certificate required", "unknown certificate authority", "bad certificate"):
		return finding.fix("give the API server a client certificate that certs.clientCA signed, or unset that value")
	case has(probe.WrongName):
		return finding.fix("%s; otherwise %s", probe.MovePort, c.provider().renew)
	case has("x509:", "unable to load root certificates"):
		return finding.fix("%s", c.provider().trust)
	case has("could not find the requested resource"):
		return finding.fix("the webhooks are configured for another mode than the replicas run in: finish the rollout, or %s", reapply)
	case has("deadline exceeded", "timeout awaiting", "Timeout exceeded", "i/o timeout", "Address is not allowed"):
		return finding.fix("let the control plane reach the pods' port: check its firewall and networkPolicy.apiServer, or set hostNetwork=true")
	default:
		return finding.fix("check that the Service %s/%s exists and has a ready replica behind it", c.Namespace, objectName)
	}
}

// namespaceFor returns a namespace in which the webhook is called, or "". It prefers default, which rarely has a policy.
func (c *checker) namespaceFor(w webhook) (name string) {
	for _, namespace := range c.namespaces {
		if namespace.Status.Phase == corev1.NamespaceActive && w.covers(&namespace) && (name == "" || namespace.Name == metav1.NamespaceDefault) {
			name = namespace.Name
		}
	}
	return name
}

// labelsFor returns labels that a selector matches.
func labelsFor(selector *metav1.LabelSelector) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, selector.MatchLabels)
	for _, requirement := range selector.MatchExpressions {
		switch requirement.Operator {
		case metav1.LabelSelectorOpIn:
			labels[requirement.Key] = requirement.Values[0]
		case metav1.LabelSelectorOpExists:
			labels[requirement.Key] = review.ProbeName
		}
	}
	return labels
}

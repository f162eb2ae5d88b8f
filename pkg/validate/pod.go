package validate

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// podParts checks a pod's own fields for the common reasons why the API server would refuse it. Its containers are left to the caller.
func (v *validator) podParts(pod *corev1.PodSpec, path *field.Path) {
	v.volumes(pod.Volumes, path.Child("volumes"))
	v.labels(pod.NodeSelector, path.Child("nodeSelector"))
	v.optionalName(&pod.NodeName, path.Child("nodeName"))
	v.optionalName(&pod.PriorityClassName, path.Child("priorityClassName"))
	v.optionalName(&pod.ServiceAccountName, path.Child("serviceAccountName"))
	atLeast(v, pod.TerminationGracePeriodSeconds, 0, path.Child("terminationGracePeriodSeconds"))
	v.podSecurity(pod.SecurityContext, path.Child("securityContext"))
	for i, toleration := range pod.Tolerations {
		v.toleration(toleration, path.Child("tolerations").Index(i))
	}
	if affinity, at := pod.Affinity, path.Child("affinity"); affinity != nil {
		v.nodeAffinity(affinity.NodeAffinity, at.Child("nodeAffinity"))
		v.podAffinity(affinity.PodAffinity, at.Child("podAffinity"))
		v.podAffinity((*corev1.PodAffinity)(affinity.PodAntiAffinity), at.Child("podAntiAffinity"))
	}
	oneOf(v, pod.DNSPolicy, path.Child("dnsPolicy"), corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)
	if pod.DNSConfig != nil {
		for i, server := range pod.DNSConfig.Nameservers {
			v.address(server, path.Child("dnsConfig", "nameservers").Index(i))
		}
	}
	for i, alias := range pod.HostAliases {
		v.address(alias.IP, path.Child("hostAliases").Index(i).Child("ip"))
		for j, name := range alias.Hostnames {
			v.objectName(name, path.Child("hostAliases").Index(i).Child("hostnames").Index(j))
		}
	}
}

func (v *validator) address(ip string, path *field.Path) {
	if _, err := netip.ParseAddr(ip); err != nil {
		v.Deny(field.Invalid(path, ip, "must be an IP address, such as 10.9.8.7"))
	}
}

func (v *validator) podSecurity(security *corev1.PodSecurityContext, path *field.Path) {
	if security == nil {
		return
	}
	v.identity(security.RunAsUser, security.RunAsGroup, security.RunAsNonRoot, path)
	v.seccomp(security.SeccompProfile, path.Child("seccompProfile"))
	atLeast(v, security.FSGroup, 0, path.Child("fsGroup"))
	if policy := security.FSGroupChangePolicy; policy != nil {
		oneOf(v, *policy, path.Child("fsGroupChangePolicy"), corev1.FSGroupChangeAlways, corev1.FSGroupChangeOnRootMismatch)
	}
}

func (v *validator) volumes(volumes []corev1.Volume, path *field.Path) {
	names := sets.New[string]()
	for i, volume := range volumes {
		at := path.Index(i)
		v.DenyInvalid(at.Child("name"), volume.Name, validation.IsDNS1123Label(volume.Name))
		v.unique(names, volume.Name, at.Child("name"))
		switch {
		case countSet(volume.VolumeSource) > 1:
			v.Deny(field.Forbidden(at, "has more than one source: keep one, or make two volumes"))
		case volume.ConfigMap != nil:
			v.objectName(volume.ConfigMap.Name, at.Child("configMap", "name"))
		case volume.Secret != nil:
			v.objectName(volume.Secret.SecretName, at.Child("secret", "secretName"))
		case volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == "":
			v.Deny(field.Required(at.Child("persistentVolumeClaim", "claimName"), "name the claim"))
		case volume.HostPath != nil && volume.HostPath.Path == "":
			v.Deny(field.Required(at.Child("hostPath", "path"), "name a path on the node"))
		}
	}
}

func (v *validator) toleration(toleration corev1.Toleration, path *field.Path) {
	oneOf(v, toleration.Operator, path.Child("operator"), corev1.TolerationOpEqual, corev1.TolerationOpExists, corev1.TolerationOpGt, corev1.TolerationOpLt)
	oneOf(v, toleration.Effect, path.Child("effect"), corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
	exists := toleration.Operator == corev1.TolerationOpExists
	switch {
	case toleration.Key != "":
		v.DenyInvalid(path.Child("key"), toleration.Key, validation.IsQualifiedName(toleration.Key))
	case !exists:
		v.Deny(field.Required(path.Child("key"), "name the taint, or tolerate all with the operator Exists"))
	}
	if exists && toleration.Value != "" {
		v.Deny(field.Invalid(path.Child("value"), toleration.Value, "must be empty with the operator Exists: remove it, or use Equal"))
	}
	if toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute {
		v.Deny(field.Forbidden(path.Child("tolerationSeconds"), "needs the effect NoExecute"))
	}
}

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

// nodeAffinity validates with the scheduler's own parser.
func (v *validator) nodeAffinity(affinity *corev1.NodeAffinity, path *field.Path) {
	if affinity == nil {
		return
	}
	if required, at := affinity.RequiredDuringSchedulingIgnoredDuringExecution, path.Child(requiredTerms); required != nil {
		if len(required.NodeSelectorTerms) == 0 {
			v.Deny(field.Required(at.Child("nodeSelectorTerms"), "give at least one term, or remove "+requiredTerms))
		}
		for i, term := range required.NodeSelectorTerms {
			v.nodeTerm(term, at.Child("nodeSelectorTerms").Index(i))
		}
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredTerms).Index(i)
		v.nodeTerm(term.Preference, at.Child("preference"))
		v.weight(term.Weight, at)
	}
}

// nodeTerm gives the scheduler's parser one requirement at a time, and takes its first error.
// The parser needs quadratic time to join requirements, and so does the message that joins its errors.
func (v *validator) nodeTerm(term corev1.NodeSelectorTerm, path *field.Path) {
	check := func(single corev1.NodeSelectorTerm, at *field.Path) {
		_, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{single}})
		if all, failed := errors.AsType[utilerrors.Aggregate](err); failed {
			if first, ok := errors.AsType[*field.Error](all.Errors()[0]); ok {
				// Only the last name of the parser's path is of use: key, operator or values.
				_, member, _ := strings.Cut(strings.TrimPrefix(first.Field, "nodeSelectorTerms[0]."), ".")
				member, _, _ = strings.Cut(member, "[")
				first.Field = at.Child(member).String()
				v.Deny(first)
			}
		}
	}
	for i, requirement := range term.MatchExpressions {
		at := path.Child("matchExpressions").Index(i)
		// The parser would repeat a key of any length in its error about each value.
		if problems := validation.IsQualifiedName(requirement.Key); len(problems) > 0 {
			v.DenyInvalid(at.Child("key"), requirement.Key, problems)
		} else {
			check(corev1.NodeSelectorTerm{MatchExpressions: term.MatchExpressions[i : i+1]}, at)
		}
	}
	for i := range term.MatchFields {
		check(corev1.NodeSelectorTerm{MatchFields: term.MatchFields[i : i+1]}, path.Child("matchFields").Index(i))
	}
}

func (v *validator) podAffinity(affinity *corev1.PodAffinity, path *field.Path) {
	if affinity == nil {
		return
	}
	check := func(term corev1.PodAffinityTerm, at *field.Path) {
		v.DenyInvalid(at.Child("topologyKey"), term.TopologyKey, validation.IsQualifiedName(term.TopologyKey))
		var strict metavalidation.LabelSelectorValidationOptions
		v.Deny(slices.Concat(
			metavalidation.ValidateLabelSelector(term.LabelSelector, strict, at.Child("labelSelector")),
			metavalidation.ValidateLabelSelector(term.NamespaceSelector, strict, at.Child("namespaceSelector")))...)
	}
	for i, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
		check(term, path.Child(requiredTerms).Index(i))
	}
	for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
		at := path.Child(preferredTerms).Index(i)
		v.weight(term.Weight, at)
		check(term.PodAffinityTerm, at.Child("podAffinityTerm"))
	}
}

func (v *validator) weight(weight int32, term *field.Path) {
	v.DenyInvalid(term.Child("weight"), weight, validation.IsInRange(int(weight), 1, 100))
}

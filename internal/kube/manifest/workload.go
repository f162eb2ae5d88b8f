package manifest

import "k8s.io/apimachinery/pkg/runtime/schema"

var podPaths = map[schema.GroupKind][]string{
	{Kind: "Pod"}:                        {},
	{Kind: "PodTemplate"}:                {"template"},
	{Kind: "ReplicationController"}:      {"spec", "template"},
	{Group: "apps", Kind: "DaemonSet"}:   {"spec", "template"},
	{Group: "apps", Kind: "Deployment"}:  {"spec", "template"},
	{Group: "apps", Kind: "ReplicaSet"}:  {"spec", "template"},
	{Group: "apps", Kind: "StatefulSet"}: {"spec", "template"},
	{Group: "batch", Kind: "CronJob"}:    {"spec", "jobTemplate", "spec", "template"},
	{Group: "batch", Kind: "Job"}:        {"spec", "template"},
}

// PodPath returns the path to the metadata and spec of a built-in workload's pods. For a Pod it is empty.
func PodPath(kind schema.GroupKind) (path []string, isWorkload bool) {
	path, isWorkload = podPaths[kind]
	return path, isWorkload
}

package kueue

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/usher/usher/internal/spark/sparksubmit"
	"github.com/usher/usher/pkg/apis/spark/v1beta2"
)

// AdmitsOrEvicts reports whether an update is one of Kueue's patches: it flips suspend, and changes nothing that Kueue does not.
// Kueue would repeat a denied patch for ever, and would take a field that was filled in for an edit.
func AdmitsOrEvicts(app, old *v1beta2.SparkApplication) bool {
	suspended := ptr.Deref(app.Spec.Suspend, false)
	if !sparksubmit.Queued(app) || suspended == ptr.Deref(old.Spec.Suspend, false) {
		return false
	}
	undone := app.Spec.DeepCopy()
	undone.Suspend, undone.NodeSelector = old.Spec.Suspend, old.Spec.NodeSelector
	if suspended {
		undone.Executor.Instances = old.Spec.Executor.Instances
	}
	undo(&undone.Driver.SparkPodSpec, &old.Spec.Driver.SparkPodSpec)
	undo(&undone.Executor.SparkPodSpec, &old.Spec.Executor.SparkPodSpec)
	return equality.Semantic.DeepEqual(undone, &old.Spec)
}

func undo(role, old *v1beta2.SparkPodSpec) {
	role.Labels, role.Annotations, role.NodeSelector, role.Tolerations = old.Labels, old.Annotations, old.NodeSelector, old.Tolerations
	if equality.Semantic.DeepEqual(sparksubmit.TemplateWithoutGates(role.Template), sparksubmit.TemplateWithoutGates(old.Template)) {
		role.Template = old.Template
	}
}

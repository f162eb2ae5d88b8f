// Package stall turns whatever holds up an Experiment or a Trial into its Stalled condition.
package stall

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/usher/usher/internal/katib/collector"
	"github.com/usher/usher/internal/kube/eventnote"
	"github.com/usher/usher/pkg/apis/katib/v1beta1"
)

// The reasons of a Stalled condition. docs/experiments.md explains each.
const (
	OwnNamespace  = "OwnNamespace"
	Unsupported   = "Unsupported"
	NameTaken     = "NameTaken"
	RequestFailed = "RequestFailed"

	TemplateChanged  = "TemplateChanged"
	TemplateMissing  = "TemplateMissing"
	TemplateUnpinned = "TemplateUnpinned"
	TemplateInvalid  = "TemplateInvalid"
	WarmStartMissing = "WarmStartMissing"
	SearchSlow       = "SearchSlow"
	SearchFailed     = "SearchFailed"
	ServiceNotReady  = "ServiceNotReady"

	KindNotAllowed = "KindNotAllowed"
	KindNotServed  = "KindNotServed"
	NoExperiment   = "NoExperiment"
	JobRefused     = "JobRefused"
	NoPrimaryPod   = "NoPrimaryPod"
	NoVerdict      = "NoVerdict"
	SidecarRunning = "SidecarRunning"
	PodPending     = "PodPending"
	LogsUnreadable = "LogsUnreadable"
)

// Error is a stall with a known cause, which a quick retry would not fix.
type Error struct {
	Reason  string
	Message string
}

func (e *Error) Error() string { return e.Message }

// New returns an *Error.
func New(reason, format string, args ...any) error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// InOwnNamespace is the stall of a workload that could mount Usher's Secrets or run as its service account.
func InOwnNamespace(namespace string) error {
	return New(OwnNamespace, "Nothing is run in %s, which is Usher's own namespace: use another", namespace)
}

// ForKind returns the stall of a kind of job that is not among those allowed, or nil.
func ForKind(kind schema.GroupKind, allowed []schema.GroupKind) error {
	if slices.Contains(allowed, kind) {
		return nil
	}
	return New(KindNotAllowed, "A trial may not be a %s: add it to Usher's --trial-kinds", kind)
}

// ForCollector returns the stall of a collector that needs the DB manager while that is off, or nil.
func ForCollector(spec *v1beta1.MetricsCollectorSpec, dbManager bool) error {
	if dbManager || !collector.IsPushed(spec) {
		return nil
	}
	return New(Unsupported, "The collector %s %s", spec.Collector.Kind, collector.DBManagerOff)
}

// Record sets the Stalled condition from err, or removes it if err is nil.
// It returns err unless that is an *Error, so that only an error that may be temporary is retried at once.
func Record(conditions *v1beta1.Conditions, err error, now time.Time) error {
	if err == nil {
		conditions.Remove(v1beta1.Stalled)
		return nil
	}
	known, ok := errors.AsType[*Error](err)
	if ok {
		err = nil
	} else {
		known = &Error{Reason: RequestFailed, Message: err.Error()}
	}
	conditions.Set(v1beta1.Stalled, corev1.ConditionTrue, known.Reason, eventnote.Truncate(known.Message), now)
	// kubectl shows the last condition.
	conditions.MoveLast(v1beta1.Stalled)
	return err
}

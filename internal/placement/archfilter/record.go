package archfilter

import (
	"encoding/json"
	"strings"

	"github.com/go-faster/jx"
	corev1 "k8s.io/api/core/v1"
)

// Outcome is what placement did with a pod.
type Outcome string

// The outcomes.
const (
	// Placed pods can reach only those of the cluster's architectures that their known images share.
	Placed Outcome = "placed"
	// Gated pods wait for a lookup.
	Gated Outcome = "gated"
	// Unknown pods get no affinity, because nothing is known about any image.
	Unknown Outcome = "unknown"
	// Conflict pods get no affinity, because no architecture suits both their images and their constraints.
	Conflict Outcome = "conflict"
	// Released pods lost their gate without being placed.
	Released Outcome = "released"
	// Skipped pods are ignored by placement, and get no Record.
	Skipped Outcome = "skipped"
)

// Limits that keep a Record, and so a pod, small.
const (
	maxImagesNamed   = 8
	maxNameLength    = 256
	maxProblemLength = 900
	// maxRecordSize is more than any Record needs, even if every byte of its names must be escaped.
	maxRecordSize = 32 << 10
)

// Record is the value of Annotation, in JSON. It explains a decision to the pod's owner, and lets a
// later call tell what placement added from what the user wrote. Stored pods have it: only add fields.
type Record struct {
	Outcome Outcome `json:"outcome"`
	// Fits lists the architectures that suit both the images and the pod's own constraints.
	// The first release did not record it.
	Fits []string `json:"fits,omitempty"`
	// Architectures are the values of the expression that was added to every required term.
	// It is empty if none was added.
	Architectures []string `json:"architectures,omitempty"`
	// NarrowedBy names the images that decide the architectures, or that conflict.
	NarrowedBy []string `json:"narrowedBy,omitempty"`
	// Problem explains a conflict.
	Problem string `json:"problem,omitempty"`
	// Awaited names the images that a gated pod waits for.
	Awaited []string `json:"awaited,omitempty"`
	// Unknown lists the images that could not be looked up.
	Unknown []UnknownImage `json:"unknown,omitempty"`
	// Fallback is the architecture that the unknown images were assumed to have.
	Fallback string `json:"fallback,omitempty"`
	// Preferred lists the preferred terms that were added.
	Preferred []Preference `json:"preferred,omitempty"`
	// Tolerated is true if the toleration for Arm nodes was added.
	Tolerated bool `json:"tolerated,omitempty"`
}

// UnknownImage is an image that could not be looked up, with the class of the failure.
type UnknownImage struct {
	Image  string `json:"image"`
	Reason string `json:"reason"`
}

// Preference is one preferred term.
type Preference struct {
	Architecture string `json:"architecture"`
	Weight       int32  `json:"weight"`
}

// String returns the JSON that encoding/json would. Every pod needs it, and reflection costs several times more.
func (r *Record) String() string {
	e := jx.GetEncoder()
	defer jx.PutEncoder(e)
	text := func(value string) { e.StrEscape(value) }
	e.ObjStart()
	e.FieldStart("outcome")
	text(string(r.Outcome))
	encodeList(e, "fits", r.Fits, text)
	encodeList(e, "architectures", r.Architectures, text)
	encodeList(e, "narrowedBy", r.NarrowedBy, text)
	if r.Problem != "" {
		e.FieldStart("problem")
		text(r.Problem)
	}
	encodeList(e, "awaited", r.Awaited, text)
	encodeList(e, "unknown", r.Unknown, func(unknown UnknownImage) {
		e.ObjStart()
		e.FieldStart("image")
		text(unknown.Image)
		e.FieldStart("reason")
		text(unknown.Reason)
		e.ObjEnd()
	})
	if r.Fallback != "" {
		e.FieldStart("fallback")
		text(r.Fallback)
	}
	encodeList(e, "preferred", r.Preferred, func(preference Preference) {
		e.ObjStart()
		e.FieldStart("architecture")
		text(preference.Architecture)
		e.FieldStart("weight")
		e.Int32(preference.Weight)
		e.ObjEnd()
	})
	if r.Tolerated {
		e.FieldStart("tolerated")
		e.Bool(true)
	}
	e.ObjEnd()
	return string(e.Bytes())
}

func encodeList[T any](e *jx.Encoder, field string, items []T, encode func(T)) {
	if len(items) == 0 {
		return
	}
	e.FieldStart(field)
	e.ArrStart()
	for _, item := range items {
		encode(item)
	}
	e.ArrEnd()
}

// RecordOf returns the pod's Record. It is the zero Record if the pod has none that can be read.
func RecordOf(pod *corev1.Pod) Record {
	text, ok := pod.Annotations[Annotation]
	if !ok || len(text) > maxRecordSize {
		return Record{}
	}
	var record Record
	if json.Unmarshal([]byte(text), &record) != nil || len(record.Preferred) > MaxArchitectures {
		return Record{}
	}
	record.Problem = truncate(record.Problem, maxProblemLength)
	return record
}

// truncate shortens a text to at most limit bytes.
func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}

// truncateAll shortens a list of image names in place.
func truncateAll(images []string) []string {
	images = images[:min(len(images), maxImagesNamed)]
	for i, image := range images {
		images[i] = truncate(image, maxNameLength)
	}
	return images
}

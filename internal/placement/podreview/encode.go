package podreview

import (
	"encoding/base64"

	"github.com/go-faster/jx"
	"k8s.io/apimachinery/pkg/types"
)

// Response is a response that admits the pod. Placement never denies one.
type Response struct {
	UID types.UID
	// Patch is an encoded JSON patch, or empty.
	Patch    []byte
	Warnings []string
}

// AppendReview appends the AdmissionReview that carries the response.
func (r *Response) AppendReview(buf []byte) []byte {
	w := jx.Writer{Buf: buf}
	w.RawStr(`{"apiVersion":"` + reviewAPIVersion + `","kind":"` + reviewKind + `","response":{"allowed":true,"uid":`)
	w.StrEscape(string(r.UID))
	if len(r.Patch) > 0 {
		w.RawStr(`,"patchType":"JSONPatch","patch":"`)
		w.Buf = base64.StdEncoding.AppendEncode(w.Buf, r.Patch)
		w.RawStr(`"`)
	}
	if len(r.Warnings) > 0 {
		w.RawStr(`,"warnings":[`)
		for i, warning := range r.Warnings {
			if i > 0 {
				w.Comma()
			}
			w.StrEscape(warning)
		}
		w.ArrEnd()
	}
	w.RawStr("}}")
	return w.Buf
}

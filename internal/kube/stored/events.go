package stored

import (
	"bufio"
	"io"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/usher/usher/internal/kube/decode"
)

// Events decodes the body of a watch of one of our kinds, with the placeholders that Guard gives, and without managedFields.
// It decodes each object once where Guard and client-go do so twice, which matters when a person waits for thousands.
func Events(body io.ReadCloser, scheme *runtime.Scheme, empty runtime.Object) watch.Decoder {
	return &events{body, bufio.NewReaderSize(body, 1<<16), scheme, empty}
}

type events struct {
	body   io.Closer
	lines  *bufio.Reader
	scheme *runtime.Scheme
	empty  runtime.Object
}

func (e *events) Close() { _ = e.body.Close() }

func (e *events) Decode() (watch.EventType, runtime.Object, error) {
	line, err := e.lines.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	kind, text := watch.EventType(gjson.Get(line, "type").Str), gjson.Get(line, "object").Raw
	if kind == watch.Error {
		status := &metav1.Status{}
		return kind, status, json.Unmarshal([]byte(text), status)
	}
	if managed := gjson.Get(text, "metadata.managedFields"); managed.Index > 0 {
		text = text[:managed.Index] + "null" + text[managed.Index+len(managed.Raw):]
	}
	object := e.empty.DeepCopyObject()
	if len(decode.JSON([]byte(text), object, nil)) == 0 {
		return kind, object, nil
	}
	if text, err = readable(e.scheme, text); err != nil {
		return "", nil, err
	}
	object = e.empty.DeepCopyObject()
	return kind, object, json.Unmarshal([]byte(text), object)
}

package stored

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/usher/usher/internal/kube"
)

// Guard returns a copy of config whose clients get a placeholder for each custom object that cannot be decoded.
func Guard(config *rest.Config) *rest.Config {
	config, types := rest.CopyConfig(config), kube.CustomScheme()
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guard{next, types} })
	return config
}

type guard struct {
	next  http.RoundTripper
	types *runtime.Scheme
}

// WrappedRoundTripper lets client-go reach the real transport, to cancel requests and close connections.
func (g guard) WrappedRoundTripper() http.RoundTripper { return g.next }

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := g.next.RoundTrip(request)
	// Custom resources are never in the core group, and never come as protobuf.
	if err != nil || response.StatusCode >= http.StatusMultipleChoices || !strings.Contains(request.URL.Path, "/apis/") ||
		!strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeJSON) {
		return response, err
	}
	body := &guardedBody{Closer: response.Body, source: bufio.NewReader(response.Body), guard: g}
	body.isWatch = request.URL.Query().Get("watch") == "true"
	response.Body, response.ContentLength = body, -1
	return response, nil
}

// guardedBody is a response, read one document at a time.
type guardedBody struct {
	io.Closer
	guard
	source  *bufio.Reader
	isWatch bool
	ready   strings.Reader
	err     error
}

func (b *guardedBody) Read(into []byte) (int, error) {
	for b.ready.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		var document string
		document, b.err = b.nextDocument()
		b.ready.Reset(document)
	}
	return b.ready.Read(into)
}

func (b *guardedBody) nextDocument() (string, error) {
	if b.isWatch {
		// The API server ends each event with a newline.
		event, err := b.source.ReadString('\n')
		if err != nil {
			return "", err
		}
		return b.replace(event, gjson.Get(event, "object"))
	}
	var whole strings.Builder
	if _, err := b.source.WriteTo(&whole); err != nil {
		return "", err
	}
	document := whole.String()
	objects := []gjson.Result{gjson.Parse(document)}
	if strings.HasSuffix(gjson.Get(document, "kind").Str, "List") {
		objects = gjson.Get(document, "items").Array()
	}
	document, err := b.replace(document, objects...)
	if err != nil {
		return "", err
	}
	return document, io.EOF
}

// replace returns document with a placeholder instead of each of its objects that needs one.
func (g guard) replace(document string, objects ...gjson.Result) (string, error) {
	var replaced strings.Builder
	copied := 0
	for _, object := range objects {
		// A bookmark, a Status or a discovery document is not a stored object.
		if object.Get("metadata.uid").Str == "" {
			continue
		}
		good, err := readable(g.types, object.Raw)
		if err != nil {
			return "", fmt.Errorf("checking the API server's answer: %w", err)
		}
		if good != object.Raw {
			replaced.WriteString(document[copied:object.Index])
			replaced.WriteString(good)
			copied = object.Index + len(object.Raw)
		}
	}
	if replaced.Len() == 0 {
		return document, nil
	}
	return replaced.String() + document[copied:], nil
}

package sparkaddons

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// maxURLFormat is the length that all browsers and proxies accept.
const maxURLFormat = 2048

var (
	placeholder = regexp.MustCompile(`{{\s*\$(appName|appNamespace|appId)\s*}}`)
	urlScheme   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*://`)
)

// IngressURL fills in {{$appName}}, {{$appNamespace}} and {{$appId}}. A format with no scheme is http.
// The path has no final slash.
func IngressURL(format, name, namespace, applicationID string) (*url.URL, error) {
	if len(format) > maxURLFormat {
		return nil, fmt.Errorf("must be at most %d characters", maxURLFormat)
	}
	values := map[string]string{"appName": name, "appNamespace": namespace, "appId": applicationID}
	text := placeholder.ReplaceAllStringFunc(format, func(found string) string {
		return values[placeholder.FindStringSubmatch(found)[1]]
	})
	if strings.Contains(text, "{{") {
		return nil, errors.New("has an unknown placeholder: use {{$appName}}, {{$appNamespace}} or {{$appId}}")
	}
	if !urlScheme.MatchString(text) {
		text = "http://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("is not a URL such as {{$appName}}.spark.example.com: %w", err)
	}
	// With no host, an Ingress serves its path on every host.
	host := parsed.Hostname()
	if host != "" && len(validation.IsDNS1123Subdomain(host)) > 0 {
		return nil, fmt.Errorf("gives the host %q: use a DNS name in lower case", host)
	}
	parsed.Path, parsed.RawPath = strings.TrimRight(parsed.Path, "/"), ""
	if host == "" && parsed.Path == "" {
		return nil, errors.New("has neither host nor path: write one such as {{$appName}}.spark.example.com")
	}
	return parsed, nil
}

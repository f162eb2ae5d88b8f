package imagearch

import (
	"net"
	"strings"
)

// hostMatches follows the kubelet: the ports and the number of labels are equal, and a * spans part of one label.
// The kubelet first parses a glob as a URL, so * is the only wildcard that reaches its matcher.
func hostMatches(glob, host string) bool {
	glob, globPort := splitPort(glob)
	host, port := splitPort(host)
	if globPort != port || strings.Count(glob, ".") != strings.Count(host, ".") {
		return false
	}
	for pattern := range strings.SplitSeq(glob, ".") {
		var label string
		if label, host, _ = strings.Cut(host, "."); !labelMatches(pattern, label) {
			return false
		}
	}
	return true
}

// labelMatches replaces path.Match, which can take quadratic time on a glob and an image that a tenant chooses.
func labelMatches(pattern, label string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	if !more {
		return part == label
	}
	label, found := strings.CutPrefix(label, part)
	for found {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(label, part)
		}
		_, label, found = strings.Cut(label, part)
	}
	return false
}

func splitPort(hostPort string) (host, port string) {
	if strings.Contains(hostPort, ":") {
		if host, port, err := net.SplitHostPort(hostPort); err == nil {
			return host, port
		}
	}
	return hostPort, ""
}

package testenv

import "path/filepath"

// Tool returns the path of a pinned tool of hack/tool, which installs it if need be.
func Tool(name string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	return output(root, filepath.Join(root, "hack", "tool"), name)
}

// Package manifest reads Kubernetes objects from files, folders and standard input.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is one object of a manifest. The items of a List are objects of their own.
type Object struct {
	unstructured.Unstructured
	// Source is the name of its file, or "stdin".
	Source string
	// Repeated are the paths of the keys that it gives twice. As with kubectl, the last value is used.
	Repeated []string
}

// String names the file and the object, for messages.
func (o *Object) String() string {
	name := cmp.Or(o.GetName(), o.GetGenerateName()+"*")
	if namespace := o.GetNamespace(); namespace != "" {
		name = namespace + "/" + name
	}
	return fmt.Sprintf("%s: %s %s", o.Source, o.GetKind(), name)
}

// Read returns the objects of each path in order: a file, a folder with all below it, or "-" for stdin.
// Its error names every file that could not be read.
func Read(paths []string, stdin io.Reader) ([]*Object, error) {
	var (
		objects []*Object
		errs    []error
	)
	keep := func(found []*Object, err error) { objects, errs = append(objects, found...), append(errs, err) }
	for _, path := range paths {
		if path == "-" {
			keep(Parse("stdin", stdin))
			continue
		}
		files, err := filesAt(path)
		keep(nil, err)
		for _, file := range files {
			keep(parseFile(file))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
}

var extensions = []string{".yaml", ".yml", ".json"}

// filesAt skips hidden files and folders, because folders such as .github contain YAML that is not a manifest.
func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	var files []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s: the folder holds no file that ends in %s", path, strings.Join(extensions, ", "))
	}
	return files, err
}

func parseFile(path string) ([]*Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Parse(path, file)
}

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

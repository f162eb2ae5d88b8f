package testregistry

// exampleImages are the platforms of every image that examples/ names, by repository and tag.
var exampleImages = map[string][]string{
	"shop/web:1":     {"linux/amd64", "linux/arm64"},
	"vendor/agent:3": {"linux/amd64"},
	"spark:4.1.2":    {"linux/amd64", "linux/arm64"},
}

// StartForExamples starts a registry with fake versions of the images of examples/.
// It returns the flags that make Usher look them up there.
func StartForExamples() (_ *Registry, flags []string, err error) {
	registry, err := Start(Options{})
	if err != nil {
		return nil, nil, err
	}
	for image, platforms := range exampleImages {
		if _, err := registry.PushIndex(image, platforms...); err != nil {
			registry.Close()
			return nil, nil, err
		}
	}
	return registry, []string{"--insecure-registry=" + registry.Host(), "--registry-mirror=registry.example=" + registry.Host()}, nil
}

// Command image builds Usher's multi-arch image and pushes it, with no Docker
// daemon and no base image. It prints the image's reference, by digest.
//
// Run it from the module's root. Credentials come from the Docker config.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/usher/usher/internal/testing/builders"

	usherversion "github.com/usher/usher/internal/version"
)

const module = "github.com/usher/usher"

func main() {
	image := flag.String("image", "", "where to push, such as registry.example/usher:v0.1.0")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64", "platforms to build, separated by commas")
	version := flag.String("version", "dev", "version that the program reports")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	pushed, err := publish(ctx, *image, *platforms, *version, compile)
	stop()
	if err != nil {
		log.Fatal("image: ", err)
	}
	fmt.Println(pushed)
}

// compiler returns the program built for a platform.
type compiler func(ctx context.Context, platform v1.Platform, version string) ([]byte, error)

func publish(ctx context.Context, image, platformList, version string, compile compiler) (string, error) {
	if image == "" {
		return "", errors.New("say where to push: make image IMAGE=registry.example/usher:v0.1.0")
	}
	tag, err := name.NewTag(image)
	if err != nil {
		return "", fmt.Errorf("%q is not a repository and tag: %w", image, err)
	}
	platforms, err := parsePlatforms(platformList)
	if err != nil {
		return "", err
	}
	base, err := baseLayer(ctx)
	if err != nil {
		return "", err
	}
	var index v1.ImageIndex = empty.Index
	for _, platform := range platforms {
		log.Printf("Building for %s", platform)
		program, err := compile(ctx, platform, version)
		if err != nil {
			return "", fmt.Errorf("build for %s: %w", platform, err)
		}
		index = addImage(index, base, program, platform, version)
	}
	log.Printf("Pushing %s", tag)
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("push %s: %w", tag, err)
	}
	return fmt.Sprintf("%s@%s", tag, builders.Must(index.Digest())), nil
}

func parsePlatforms(list string) ([]v1.Platform, error) {
	var platforms []v1.Platform
	for item := range strings.SplitSeq(list, ",") {
		arch, linux := strings.CutPrefix(strings.TrimSpace(item), "linux/")
		if !linux || arch == "" || strings.Contains(arch, "/") {
			return nil, fmt.Errorf("platform %q is not of the form linux/ARCH, such as linux/arm64", item)
		}
		platforms = append(platforms, v1.Platform{OS: "linux", Architecture: arch})
	}
	return platforms, nil
}

// compile builds cmd/webhook with the caller's GOFLAGS. The output has a fixed path,
// so that a program that is up to date is not linked again.
func compile(ctx context.Context, platform v1.Platform, version string) ([]byte, error) {
	program := filepath.Join("bin", "image", platform.Architecture, "webhook")
	build := exec.CommandContext(ctx, "go", "build", usherversion.BuildTags, "-o", program,
		"-ldflags", "-s -w -X "+module+"/internal/version.stamp="+version, module+"/cmd/webhook")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture)
	build.Stdout, build.Stderr = os.Stderr, os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

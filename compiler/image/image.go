// Package image makes a spec's container image, with no daemon. The same spec gives the same digest.
package image

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/model"
)

// The layout of the image, which the Kubernetes manifests rely on.
const (
	// User is the ID of the user and the group that the program runs as.
	User = 65532
	// Volume is the working directory too, so that what relative paths write is kept.
	Volume = "/var/lib/pipec"
	// State is the folder for checkpoints and dead letters.
	State = Volume + "/state"
	// Program is the entry point.
	Program = "/app/pipeline"
	// Authorities is the PEM file of the public certificate authorities.
	Authorities = "/etc/ssl/certs/ca-certificates.crt"
)

// Options say what to build, and where it goes.
type Options struct {
	Platforms []build.Platform
	// Base, Folder and Push may each be empty.
	Base, Folder, Push string
	Progress           func(activity string)
}

// index builds an image for each platform, and gives the index of them all.
func index(ctx context.Context, spec *model.Spec, source []byte, options Options) (v1.ImageIndex, error) {
	if options.Platforms == nil {
		options.Platforms = []build.Platform{{OS: "linux", Arch: "amd64"}, {OS: "linux", Arch: "arm64"}}
	}
	var all v1.ImageIndex = empty.Index
	for _, platform := range options.Platforms {
		if platform.OS != "linux" {
			return nil, fmt.Errorf("an image is for linux, not %s", platform.OS)
		}
		target := v1.Platform{OS: platform.OS, Architecture: platform.Arch}
		base, err := baseImage(ctx, options.Base, target)
		if err != nil {
			return nil, err
		}
		binary, err := compile(ctx, source, platform, options.Progress)
		if err != nil {
			return nil, err
		}
		image, err := assemble(base, spec, build.Version(source), binary, target)
		if err != nil {
			return nil, err
		}
		all = mutate.AppendManifests(all, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &target}})
	}
	return all, nil
}

func baseImage(ctx context.Context, text string, platform v1.Platform) (v1.Image, error) {
	if text == "" {
		return empty.Image, nil
	}
	reference, err := name.ParseReference(text)
	if err != nil {
		return nil, err
	}
	image, err := remote.Image(reference, append(access(ctx), remote.WithPlatform(platform))...)
	return image, oneLine("cannot get the base image", err)
}

func compile(ctx context.Context, source []byte, platform build.Platform, progress func(string)) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "pipec-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "program")
	err = build.Binary(ctx, source, build.Options{Output: output, Platform: platform, ForImage: true, Progress: progress})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// assemble puts the program's layers on a base image, and sets the configuration.
func assemble(base v1.Image, spec *model.Spec, version string, binary []byte, platform v1.Platform) (v1.Image, error) {
	layers, err := layersOf(spec.Name, version, binary, base == empty.Image)
	if err != nil {
		return nil, err
	}
	base, err = asOCI(base)
	if err != nil {
		return nil, err
	}
	image, err := mutate.AppendLayers(base, layers...)
	if err != nil {
		return nil, err
	}
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	file = file.DeepCopy()
	file.OS, file.Architecture = platform.OS, platform.Architecture
	file.Config = v1.Config{
		Entrypoint: []string{Program}, User: fmt.Sprint(User, ":", User), WorkingDir: Volume, StopSignal: "SIGTERM",
		Env:     append(file.Config.Env, "PIPEC_STATE_DIR="+State),
		Volumes: map[string]struct{}{Volume: {}}, ExposedPorts: map[string]struct{}{},
		Labels: map[string]string{"org.opencontainers.image.title": spec.Name, "org.opencontainers.image.version": version},
	}
	for _, source := range spec.Sources {
		if listener, _ := source.Listener(); listener.Port != 0 {
			file.Config.ExposedPorts[fmt.Sprint(listener.Port, "/", listener.Protocol)] = struct{}{}
		}
	}
	return mutate.ConfigFile(image, file)
}

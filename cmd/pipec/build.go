package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/emit"
	"github.com/pipec-dev/pipec/compiler/image"
	"github.com/pipec-dev/pipec/compiler/model"
)

type buildFlags struct {
	build.Options
	platforms       []string
	oci, push, base string
}

func buildCommand() *cobra.Command {
	var flags buildFlags
	cmd := &cobra.Command{
		Use: "build SPEC", Short: "Build a spec into a static binary, or a container image",
		Example: "  pipec build spec.cue -o app\n  pipec build spec.cue --push registry.example/logs/siem:v1",
	}
	cmd.Flags().StringVarP(&flags.Output, "output", "o", "", "the binary's `path` (default: the spec's name, unless an image is built)")
	cmd.Flags().StringSliceVar(&flags.platforms, "platform", nil, "the `os/arch` to build for (default: this one, or linux/amd64,linux/arm64 for an image)")
	cmd.Flags().StringVar(&flags.oci, "oci", "", "write an image to this `folder`, as an OCI layout")
	cmd.Flags().StringVar(&flags.push, "push", "", "push an image to this `reference`, with Docker's or Podman's credentials")
	cmd.Flags().StringVar(&flags.base, "base", "", "the `reference` of a base image (default: none)")
	cmd.Flags().BoolVar(&flags.Race, "race", false, "build the binary with Go's race detector, which needs a C compiler")
	return specCommand(cmd, func(spec checked, _ []string) error { return flags.run(cmd.Context(), spec) })
}

func (f buildFlags) run(ctx context.Context, spec checked) error {
	var platforms []build.Platform
	for _, text := range f.platforms {
		platform, err := build.ParsePlatform(text)
		if err != nil {
			return err
		}
		if !slices.Contains(platforms, platform) {
			platforms = append(platforms, platform)
		}
	}
	source, err := emit.Program(spec.Spec)
	if err != nil {
		return err
	}
	isImage := f.oci != "" || f.push != ""
	if !isImage || f.Output != "" {
		if len(platforms) > 1 {
			return errors.New("a binary has one platform; several are for --oci and --push")
		}
		f.Output = cmp.Or(f.Output, url.PathEscape(spec.Name))
		f.Platform = cmp.Or(platforms...)
		err = compile(ctx, spec.Name, source, f.Options)
		if err != nil || !isImage {
			return err
		}
	}
	progress := startProgress("building the image of " + spec.Name)
	location, err := image.Publish(ctx, spec.Spec, source, image.Options{Platforms: platforms, Base: f.base, Folder: f.oci, Push: f.push, Progress: progress.report})
	progress.stop()
	if err == nil {
		fmt.Println(location)
	}
	return err
}

func compile(ctx context.Context, name string, source []byte, options build.Options) error {
	progress := startProgress("building " + name)
	defer progress.stop()
	options.Progress = progress.report
	return build.Binary(ctx, source, options)
}

// compileCached builds a program for this machine, and gives its path.
func compileCached(ctx context.Context, spec checked, purpose string, generate func(*model.Spec) ([]byte, error)) (string, error) {
	source, err := generate(spec.Spec)
	if err != nil {
		return "", err
	}
	binary, err := cachedBinary(spec, purpose)
	if err != nil {
		return "", err
	}
	return binary, compile(ctx, spec.Name, source, build.Options{Output: binary, Platform: build.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}})
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run SPEC [-- FLAGS]",
		Short:   "Build a spec, unless the cache has it, and run it",
		Example: "  pipec run spec.cue -- --state-dir /var/lib/siem",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return arguments(1, 1)(cmd, args)
		},
	}
	return specCommand(cmd, func(spec checked, flags []string) error {
		binary, err := compileCached(cmd.Context(), spec, "run", emit.Program)
		if err != nil {
			return err
		}
		// The program takes this process's place, so signals and the exit status are its own.
		return syscall.Exec(binary, append([]string{binary}, flags...), os.Environ())
	})
}

// cachedBinary gives the path of a program in the cache. That depends on the spec's path and tags and not on its text,
// so that each edit replaces the earlier binary. purpose keeps the programs of run, try and test apart.
func cachedBinary(spec checked, purpose string) (string, error) {
	cache, err := build.CacheDir()
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(spec.path)
	digest := sha256.Sum256([]byte(strings.Join(append([]string{path}, spec.tags...), "\x00")))
	return filepath.Join(cache, purpose, fmt.Sprintf("%x", digest[:8]), url.PathEscape(spec.Name)), err
}

package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/emit"
)

func buildCommand() *cobra.Command {
	var options build.Options
	var platform string
	cmd := &cobra.Command{Use: "build SPEC", Short: "Build a spec into a static binary"}
	cmd.Flags().StringVarP(&options.Output, "output", "o", "", "the binary's `path` (default: the spec's name)")
	cmd.Flags().StringVar(&platform, "platform", "", "the `os/arch` to build for, such as linux/arm64 (default: this one)")
	cmd.Flags().BoolVar(&options.Race, "race", false, "build with Go's race detector, which needs a C compiler")
	return specCommand(cmd, func(spec checked, _ []string) error {
		if platform != "" {
			var err error
			if options.Platform, err = build.ParsePlatform(platform); err != nil {
				return err
			}
		}
		options.Output = cmp.Or(options.Output, url.PathEscape(spec.Name))
		return compile(cmd.Context(), spec, options)
	})
}

func compile(ctx context.Context, spec checked, options build.Options) error {
	source, err := emit.Program(spec.Spec)
	if err != nil {
		return err
	}
	progress := startProgress("building " + spec.Name)
	defer progress.stop()
	options.Progress = progress.report
	return build.Binary(ctx, source, options)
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
		binary, err := cachedBinary(spec)
		if err != nil {
			return err
		}
		if err := compile(cmd.Context(), spec, build.Options{Output: binary, Platform: build.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}}); err != nil {
			return err
		}
		// The program takes this process's place, so signals and the exit status are its own.
		return syscall.Exec(binary, append([]string{binary}, flags...), os.Environ())
	})
}

// cachedBinary gives one path for each spec and its tags, so that edits do not fill the cache.
func cachedBinary(spec checked) (string, error) {
	cache, err := build.CacheDir()
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(spec.path)
	digest := sha256.Sum256([]byte(strings.Join(append([]string{path}, spec.tags...), "\x00")))
	return filepath.Join(cache, "run", fmt.Sprintf("%x", digest[:8]), url.PathEscape(spec.Name)), err
}

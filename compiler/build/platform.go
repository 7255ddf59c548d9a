package build

import (
	"fmt"
	"slices"
	"strings"
)

// Platform is an operating system and a processor, in Go's names. The zero Platform is the one that the
// environment says.
type Platform struct{ OS, Arch string }

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}

// ParsePlatform reads os/arch.
func ParsePlatform(text string) (Platform, error) {
	name := strings.TrimSuffix(text, "/v8")
	if !slices.Contains(platforms, name) {
		return Platform{}, fmt.Errorf("unknown platform %q: choose from %s", text, strings.Join(platforms, ", "))
	}
	system, arch, _ := strings.Cut(name, "/")
	return Platform{system, arch}, nil
}

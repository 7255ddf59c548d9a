//go:build (amd64 || arm64) && !purego

package scan

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Every arm64 has NEON.
var hasVectors = runtime.GOARCH == "arm64" || cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// advance follows the tree from w.piece at text[w.at]. It never reads outside text.
//
//go:noescape
func advance(w *walk, text string) int

// roam goes on from r.at, until it has a reason to return.
//
//go:noescape
func roam(r *roamer, text string) int

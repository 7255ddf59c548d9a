//go:build !linux

package durable

import "os"

// flushFor picks the way to sync this many files.
func flushFor(int) func(*os.File) error { return syncFile }

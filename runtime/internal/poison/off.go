//go:build !race

// Package poison spoils released memory under the race detector, so that a test sees any later use of it.
package poison

// Spoil does nothing without the race detector.
func Spoil([]byte) {}

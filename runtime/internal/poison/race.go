//go:build race

// Package poison spoils released memory under the race detector, so that a test sees any later use of it.
package poison

// Spoil overwrites the bytes.
func Spoil(released []byte) {
	if len(released) == 0 {
		return
	}
	released[0] = 0xff
	for n := 1; n < len(released); n *= 2 {
		copy(released[n:], released[:n])
	}
}

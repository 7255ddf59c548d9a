//go:build !race

package flow

func poison([]byte) {}

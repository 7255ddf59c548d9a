//go:build !(amd64 || arm64) || purego

package scan

const hasVectors = false

func advance(*walk, string) int { return missed }

func roam(*roamer, string) int { return missed }

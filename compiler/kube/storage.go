package kube

import (
	"fmt"

	"github.com/pipec-dev/pipec/compiler/plan"
)

const (
	mib = 1 << 20
	gib = 1 << 30
)

// sinkStorage is the room that a sink of each driver gets on the volume.
var sinkStorage = map[string]int64{"aws_s3": 2 * gib, "store": 20 * gib, "file": 20 * gib, "parquet": 20 * gib}

// storageFor gives the size of the volume for a process with these parts.
func storageFor(parts []plan.Part) string {
	storage := int64(2 * gib) // the dead letters' 1 GiB, and checkpoints
	for _, part := range parts {
		switch part := part.(type) {
		case *plan.Spool:
			storage += part.MaxDisk
		case *plan.Sink:
			storage += sinkStorage[part.Driver.Name]
		}
	}
	return fmt.Sprint((storage+gib-1)/gib, "Gi")
}

package kube

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

const (
	// baseMemory covers the code, the Go runtime and client libraries.
	baseMemory = 64 << 20
	// bytesPerKey is the most that deduplicate takes for a key, while its tables grow.
	bytesPerKey = 96
	// tableMemory is the allowance for tables, unless the user states one.
	tableMemory = 256 << 20
)

// memoryFor gives the most that a process with these parts takes, as docs/waiting.md works it out. It cannot
// know the size of tables.
func memoryFor(limits model.Limits, parts []plan.Part) int64 {
	// Each source, buffer and sink is a holder: it may hold an event of the largest size, whatever limits.memory says.
	// The memory in flight has room for the first few holders.
	const copiesPerHolder, coveredHolders = 2, 8
	var holders, state int64
	inFlight := max(limits.Memory, coveredHolders*copiesPerHolder*limits.EventSize)
	for _, part := range parts {
		switch part := part.(type) {
		case *plan.Source:
			holders++
			state += keyMemory(part.Stage.Ops)
			if _, listens := part.Listener(); listens && part.Driver.Name != "syslog" && part.Driver.Name != "socket" {
				inFlight = max(inFlight, 2*limits.RequestSize)
			}
		case *plan.Spool:
			holders += 2 // its writer and its reader
		case *plan.Sink, *plan.Subscription:
			holders++
		case *plan.Summary:
			state += limits.Memory * 3 / 2
		case *plan.Stage:
			state += keyMemory(part.Ops) * int64(max(part.Jobs, 1))
		}
	}
	return baseMemory + 2*inFlight + max(holders-coveredHolders, 0)*copiesPerHolder*limits.EventSize + state
}

// keyMemory gives the most that the deduplicate steps among some ops take for their keys.
func keyMemory(ops []plan.Op) (bytes int64) {
	for _, op := range ops {
		switch op := op.(type) {
		case plan.Do:
			if step, remembers := op.Step.(*model.Deduplicate); remembers {
				bytes += step.MaxKeys * bytesPerKey
			}
		case plan.Branch:
			for _, arm := range op.Arms {
				bytes += keyMemory(arm)
			}
		case plan.Fork:
			bytes += keyMemory(op.Ops)
		case *plan.Join:
			bytes += keyMemory(op.Ops)
		}
	}
	return bytes
}

// extraMemoryFor gives what is added to the memory that the spec's limits account for.
func (s *settings) extraMemoryFor(spec *model.Spec) int64 {
	if s.ExtraMemory == "" && len(spec.Tables) > 0 {
		return tableMemory
	}
	return s.extraMemory
}

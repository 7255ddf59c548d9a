package main

import "fmt"

const tableHeader = `| workload | thousand events per CPU-second | MB per CPU-second | thousand events per second | peak MiB | CPU against its floor | events per CPU-second against the peer |
|---|--:|--:|--:|--:|---|---|
`

const (
	megabyte = 1e6
	mebibyte = 1 << 20
)

// perCPUSecond gives a contender's thousands of events per CPU-second.
func (r result) perCPUSecond(t timed) float64 { return r.events / 1e3 / t.cpu.Seconds() }

// ratio gives a cell with the quotient of two CPU times, or an empty one if there is no name.
func ratio(name string, over, under timed) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%.1f× %s", over.cpu.Seconds()/under.cpu.Seconds(), name)
}

func (r result) row() string {
	megabytesPerCPUSecond := r.bytes / megabyte / r.ours.cpu.Seconds()
	thousandsPerSecond := r.events / 1e3 / r.ours.wall.Seconds()
	againstFloor := ratio(r.floor.name, r.ours, r.floor)
	againstPeer := ratio(r.peer.name, r.peer, r.ours)
	return fmt.Sprintf("| %s | %.0f | %.0f | %.0f | %d | %s | %s |\n",
		r.name, r.perCPUSecond(r.ours), megabytesPerCPUSecond, thousandsPerSecond, r.ours.peak/mebibyte, againstFloor, againstPeer)
}

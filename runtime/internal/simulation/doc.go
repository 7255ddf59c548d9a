// Package simulation holds the core to the rules of docs/waiting.md. Its tests wire real graphs between
// simulated sources, destinations and disks, and run them on a simulated clock, so a deadlock or an hour's outage
// takes milliseconds. It has no code of its own.
package simulation

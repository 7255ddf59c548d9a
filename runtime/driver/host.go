// Package driver is all that a source or a sink sees of the core.
package driver

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/pipec-dev/pipec/runtime/budget"
	"github.com/pipec-dev/pipec/runtime/retry"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/state"
	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Limits are a spec's limits. Depth and Paths are counts, and the others are bytes.
type Limits struct {
	EventSize, Depth, RequestSize, Paths int
	Memory                               int64
}

// Environment is what all components of a program share.
type Environment struct {
	Limits Limits
	// Fields are the event fields that the program reads or writes.
	Fields *scan.Table
	// State is the program's state folder.
	State       *state.Folder
	Descriptors *budget.Descriptors
	// Connections gives the budget that all listeners share.
	Connections func() *budget.Connections
	// Stopping ends when the sources must stop, and the rest begins to drain.
	Stopping context.Context //nolint:containedctx // it spans the program's life, not a call
	Program  Program
}

// Program is what a component may ask of the running program.
type Program interface {
	// Fail stops the sources. The program exits 1, with this error, once the rest has drained.
	Fail(err error)
	// OnExit runs f after the program has drained or given up, if it started.
	OnExit(f func() error)
	// UseStdout says that a component writes to standard output, so that no progress bar is drawn among its lines.
	UseStdout()
}

// Host is the component that a driver runs in.
type Host struct {
	*telemetry.Component
	*Environment
}

// StateDir gives a folder for what the component keeps across restarts, and creates it.
func (h *Host) StateDir() (string, error) {
	dir := h.State.DirOf(h.Name)
	return dir, os.MkdirAll(dir, 0o700)
}

// Explain puts the component's name before an error that is not nil.
func (h *Host) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", h.Name, err)
}

// Fail stops the program's sources. It exits 1, with this error, once the rest has drained.
func (h *Host) Fail(err error) { h.Program.Fail(h.Explain(err)) }

// FailUnlessShortage handles an error of the local disk, for a caller that will try again. A lack of space or
// descriptors only shows the component as failing. Any other error stops the program.
func (h *Host) FailUnlessShortage(err error) {
	if budget.IsShortage(err) {
		retry.Note(h.Component, err)
	} else {
		h.Fail(err)
	}
}

// OnExit runs f after the program has drained or given up, if it started. It must not wait for other components.
func (h *Host) OnExit(f func() error) {
	h.Program.OnExit(func() error { return h.Explain(f()) })
}

// Retry runs attempt until it succeeds, gives a backoff.Permanent error, or ctx ends.
func (h *Host) Retry(ctx context.Context, attempt func() error) error {
	return retry.Forever(ctx, h.Component, attempt)
}

// Listen opens a listener within the program's budget of connections. The network is tcp or unix.
func (h *Host) Listen(network, address string) (*budget.Listener, error) {
	return h.Connections().Listen(network, address, func(limit int) {
		const advice = "too many connections, so the idlest are closed: raise the limit on open files, or limits.memory"
		h.Warn("closed_idle_connections", 1, advice, slog.Int("limit", limit))
	})
}

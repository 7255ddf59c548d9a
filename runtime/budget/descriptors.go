package budget

import (
	"errors"
	"sync/atomic"
	"syscall"
)

// Descriptors divides the process's file descriptors among the components that could use any number.
type Descriptors struct {
	limit int
	// reserved is the total of the calls of Reserve. holders counts the Shares, which divide the rest equally.
	reserved, holders atomic.Int64
}

// baseDescriptors covers the standard streams, the poller, name lookups and the admin server's connections.
const baseDescriptors = 16 + AdminConnections

// AdminConnections is how many connections the admin server keeps. They are its own, so senders cannot
// shut out a probe.
const AdminConnections = 24

// NewDescriptors returns a budget of limit descriptors.
func NewDescriptors(limit int) *Descriptors { return &Descriptors{limit: limit} }

// SystemDescriptors gives how many descriptors the process may have.
func SystemDescriptors() (int, error) {
	const plenty = 1 << 20
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, plenty)), err
}

// Reserve sets some aside for a fixed need.
func (d *Descriptors) Reserve(count int) { d.reserved.Add(int64(count)) }

// Share is one holder's part of the descriptors.
type Share struct{ descriptors *Descriptors }

// NewShare adds a holder, before any event flows.
func (d *Descriptors) NewShare() Share {
	d.holders.Add(1)
	return Share{d}
}

// Limit gives how many descriptors the holder may keep open. It is final once events flow.
func (s Share) Limit() int {
	d := s.descriptors
	// Fixed needs seldom peak together, so a large spec does not starve the holders.
	reserved := min(baseDescriptors+int(d.reserved.Load()), d.limit*3/4)
	return max((d.limit-reserved)/int(d.holders.Load()), 1)
}

// IsShortage reports whether an error is a lack of disk space or of descriptors, which may pass.
func IsShortage(err error) bool {
	return IsDescriptorShortage(err) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// IsDescriptorShortage reports whether an error is a lack of descriptors.
func IsDescriptorShortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

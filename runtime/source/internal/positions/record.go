// Package positions stores how far the followed files are delivered.
package positions

import (
	"crypto/rand"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
)

// Role says whether a file is read.
type Role string

// The roles.
const (
	Followed Role = ""
	// Old is a generation from before the very first start, which no pattern matches.
	Old Role = "old"
	// Copy is a file that holds nothing but what another one has.
	Copy Role = "copy"
)

// Record is what is known of one content, which rotation may pass from file to file.
type Record struct {
	ID   string `json:"id"`
	Role Role   `json:"role,omitempty"`
	// CopyOf is, for a Copy, the ID of the content that it is made of, if it has enough text to tell.
	CopyOf string `json:"copy_of,omitempty"`
	// Name is the followed path, which decides the routing. Home is the live file of which this is a generation,
	// behind any link. Path and Identity say where the content was last.
	Name string `json:"name"`
	Home string `json:"home"`
	Path string `json:"path"`
	content.Identity
	content.Print
	// Offset, Line and Preamble are the driver.Position that is delivered, in the unpacked text.
	Offset   int64  `json:"offset,omitzero"`
	Line     int64  `json:"line,omitzero"`
	Preamble []byte `json:"preamble,omitempty"`
	// SendFrom is the offset up to which records are read but not sent: the source was to start at the end, did not
	// want the file then, or has sent them as the end of the previous generation's last record.
	SendFrom int64 `json:"send_from,omitzero"`
	// Inherited has the header and the encoding of the generation before, for a file that starts with a hole of NULs,
	// or is empty and may yet do so.
	Inherited Legacy `json:"inherited,omitzero"`
	// WholeAt is the size at which a packed file was delivered to its end.
	WholeAt int64 `json:"whole_at,omitzero"`
	// Missed is when the search for the content was given up.
	Missed time.Time `json:"missed,omitzero"`
}

// Legacy is what the generation before had at its start, and what its writer does not repeat after a truncation.
type Legacy struct {
	Preamble []byte          `json:"preamble,omitempty"`
	Opening  content.Opening `json:"opening,omitempty"`
}

// NewID gives the ID for a new Record.
func NewID() string { return rand.Text() }

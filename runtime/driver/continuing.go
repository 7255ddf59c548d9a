package driver

import (
	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/event"
)

// Continuing is a Stream that can take over from another, as when a file is truncated and its writer goes on.
type Continuing interface {
	Stream
	// UseEncoding replaces the spec's encoding. It must come before Resume.
	UseEncoding(e charset.Encoding)
	// Preamble gives the Position.Preamble at the end of all that has been read, whether delivered or not.
	Preamble() string
	// PassOver makes the stream skip the records that end at or before an offset. The driver's reader must not give
	// bytes from both sides of the offset in one Read.
	PassOver(offset int64)
	// FlushWith is Flush for a stream whose text goes on in another, which starts with sequel. The lines that wait are
	// sent together with the lines of sequel that continue them. It gives the size of the latter, which no Position of
	// this stream counts.
	FlushWith(sequel string) (borrowed int)
	// DelayProgress keeps the stream from reporting any delivery of what it reads from now on, until resume is called.
	DelayProgress() (resume func())
	// SetOrigin changes the origin of the records that are not sent yet, and routes them again. If routing discards
	// that origin, it reports false and changes nothing.
	SetOrigin(origin event.Origin) bool
}

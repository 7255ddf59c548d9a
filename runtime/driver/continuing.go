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
	// Preamble is that of a Position behind all that has been read, delivered or not.
	Preamble() string
	// PassOver has the stream send no record that ends by an offset. No read may give bytes from both sides of that.
	PassOver(offset int64)
	// FlushWith is Flush for a stream whose text goes on in another, which starts with sequel. The lines that wait are
	// sent together with the lines of sequel that continue them. It gives the size of the latter, which no Position of
	// this stream counts.
	FlushWith(sequel string) (borrowed int)
	// DelayProgress keeps the stream from reporting any delivery of what it reads from now on, until resume is called.
	DelayProgress() (resume func())
	// SetOrigin describes the records that are not sent yet, and routes them anew. If routing discards that origin,
	// it reports false and changes nothing.
	SetOrigin(origin event.Origin) bool
}

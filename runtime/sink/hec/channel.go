package hec

import (
	"net/http"
	"net/http/cookiejar"
	"slices"

	"github.com/google/uuid"
)

// channel is a HEC channel: the name under which Splunk numbers requests for acknowledgement.
//
// Each indexer behind a balancer numbers a channel's requests by itself, and starts from 0 again after a restart. So a
// poll that reaches the wrong indexer could confirm another request with the same id. To rule that out, a channel
// carries one request at a time, and remembers its confirmed ids. An id that is new to the channel exists at only one
// indexer.
type channel struct {
	name string
	// cookies lead the polls to the indexer that took the request, if the balancer is sticky.
	cookies http.CookieJar
	// confirmed has the ids of its earlier requests.
	confirmed []int64
}

func (c *channel) hasSeen(id int64) bool { return slices.Contains(c.confirmed, id) }

const (
	// usesPerChannel bounds channel.confirmed. A channel is dropped after that many requests.
	usesPerChannel = 256
	// channels.reserve starts at firstReserve, and may grow to largestReserve.
	firstReserve   = 64
	largestReserve = 16 << 10
)

// channels has a connection's idle channels. They are reused because an indexer limits the number of channels, and
// older versions of Splunk never forget one.
type channels struct {
	idle []*channel
	// reserve is how many must be idle before one is used again.
	reserve int
}

func (p *channels) take() *channel {
	if len(p.idle) < p.reserve {
		cookies, _ := cookiejar.New(nil) // it never fails
		return &channel{name: uuid.NewString(), cookies: cookies}
	}
	oldest := p.idle[0]
	p.idle = p.idle[1:]
	return oldest
}

func (p *channels) putBack(c *channel) {
	if len(c.confirmed) < usesPerChannel {
		p.idle = append(p.idle, c)
	}
}

// startAfresh is called when a channel is given an id that it has seen before, so that its request must be repeated.
// The other idle channels are likely to meet the same, so it drops them. It also doubles the reserve, so that reuse is
// rarer.
func (p *channels) startAfresh() {
	p.idle = nil
	p.reserve = min(2*p.reserve, largestReserve)
}

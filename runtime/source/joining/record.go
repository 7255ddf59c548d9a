package joining

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
	"github.com/pipec-dev/pipec/runtime/lex"
)

// recordCost is about what a record takes besides its text.
const recordCost = 512

// record is a message with the lines that have continued it so far.
type record struct {
	key key
	// number orders the records by their first lines.
	number int64
	format multiline.Format
	state  multiline.State
	due    time.Time
	first  driver.Message
	// line is the first message without its line end. joined is nil until a second has come, and then has them all.
	line   string
	joined []byte
	// size is that of the text as JSON.
	size int
}

func newRecord(k key, number int64, f multiline.Format, message driver.Message, part format.Part) *record {
	r := &record{key: k, number: number, format: f, first: message, line: part.Line}
	r.state, _ = r.follow(0, part.Message)
	return r
}

// follow runs the rule over a message's lines. It gives the state after the last, and whether the first continues what
// came before.
func (r *record) follow(state multiline.State, message string) (_ multiline.State, continues bool) {
	line, rest, _ := strings.Cut(message, "\n")
	state, continues = r.format.Rule.Next(state, line)
	for line := range strings.Lines(rest) {
		state, _ = r.format.Rule.Next(state, strings.TrimRight(line, "\r\n"))
	}
	return state, continues
}

// take adds a part, if it continues the record and leaves that no larger than a size.
func (r *record) take(part format.Part, largest int) (isTaken bool) {
	state, continues := r.follow(r.state, part.Message)
	if !continues {
		return false
	}
	// A format that reads line by line takes the headers off by itself.
	addition := part.Line
	if r.format.ReadsWhole() {
		addition = part.Message
	}
	if r.joined == nil {
		r.size = lex.QuotedSize(r.line)
	}
	size := r.size + lex.QuotedSize(addition)
	if size > largest {
		return false
	}
	if r.joined == nil {
		r.joined = append(r.joined, r.line...)
	}
	r.joined = append(r.joined, '\n')
	r.joined = append(r.joined, addition...)
	r.size = size
	r.state = state
	return true
}

func (r *record) memory() int { return recordCost + len(r.first.Payload) + cap(r.joined) }

// message gives the record as one message. Nothing may be added afterwards.
func (r *record) message() driver.Message {
	whole := r.first
	if r.joined != nil {
		whole.Payload = lex.View(r.joined)
	}
	return whole
}

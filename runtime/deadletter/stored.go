package deadletter

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Stored is a letter that has been read back from the state folder.
type Stored struct {
	Component, Reason string
	Origin            event.Origin
	Line              int64
	SourceType        string
	// Text has Count records.
	Text      string
	Count     int
	IsDecoded bool
	// Way.Arrived is always set: Parse fills it in from the letter's time.
	Way Way
}

// Why a line cannot be sent in again.
var (
	ErrNoLetter = errors.New("the line is no dead letter, or was cut short")
	ErrNoWay    = errors.New("it does not say how its record entered: an earlier version wrote it, or it was written for a sink")
	ErrCut      = errors.New("it has only a part of its record")
	ErrMiscount = errors.New("its count does not fit its lines")
)

// line is a letter as the file has it.
type line struct {
	Time       time.Time       `json:"time"`
	Component  string          `json:"component"`
	Reason     string          `json:"reason"`
	Origin     json.RawMessage `json:"origin"`
	SourceType string          `json:"source_type"`
	Meta       json.RawMessage `json:"meta"`
	IsDecoded  bool            `json:"decoded"`
	Count      int             `json:"count"`
	Raw        string          `json:"raw"`
	RawBase64  string          `json:"raw_base64"`
	Way        Way             `json:"replay"`
}

// Parse reads a line of the file. With an error, the letter still has its Component and Count as far as they are known.
func Parse(w *event.Workspace, text []byte) (Stored, error) {
	defer w.Release(w.Mark())
	var read line
	err := json.Unmarshal(text, &read)
	if err != nil || read.Component == "" {
		return Stored{Count: 1}, ErrNoLetter
	}
	s := Stored{
		Component: read.Component, Reason: read.Reason, SourceType: read.SourceType,
		Count: max(read.Count, 1), IsDecoded: read.IsDecoded, Way: read.Way,
	}
	bytes, err := base64.StdEncoding.DecodeString(read.RawBase64)
	s.Text = cmp.Or(read.Raw, lex.View(bytes))
	switch {
	case err != nil:
		return s, ErrNoLetter
	case s.Way.At == "":
		return s, ErrNoWay
	case s.Way.IsCut:
		return s, ErrCut
	case (strings.Count(s.Text, "\n")+1)%s.Count != 0:
		return s, ErrMiscount
	}
	if s.Way.Arrived.IsZero() {
		s.Way.Arrived = read.Time
	}
	s.readOrigin(w, compactObject(w, read.Origin))
	s.Origin.Meta = value.JSON(compactObject(w, read.Meta))
	return s, nil
}

// compactObject gives an object in an event's form, since a person may have edited it. Anything else gives an empty one.
func compactObject(w *event.Workspace, raw json.RawMessage) string {
	var e event.Event
	if len(raw) == 0 || raw[0] != '{' {
		return "{}"
	}
	_, err := w.Scan(&e, lex.View(raw))
	if err != nil {
		return "{}"
	}
	return strings.Clone(e.JSON)
}

// readOrigin undoes Composer.describeOrigin.
func (s *Stored) readOrigin(w *event.Workspace, origin string) {
	var place []string
	for key, member := range lex.Members(origin) {
		switch lex.KeyText(key) {
		case "source":
			s.Origin.Source = strings.Clone(w.Format(value.JSON(member)))
		case "offset":
			s.Origin.Offset, _ = strconv.ParseInt(member, 10, 64) // it only tells a person where to look
			s.Origin.HasOffset = true
		case "line":
			s.Line, _ = strconv.ParseInt(member, 10, 64) // as above
		default:
			place = append(place, string(lex.AppendQuoted(nil, lex.KeyText(key)))+":"+member)
		}
	}
	if place != nil {
		s.Origin.Place = "{" + strings.Join(place, ",") + "}"
	}
}

// Records yields each record with its line. Of several, only the first one's is known, and the others have 0.
func (s *Stored) Records() iter.Seq2[int64, string] {
	return func(yield func(int64, string) bool) {
		linesEach := (strings.Count(s.Text, "\n") + 1) / s.Count
		rest := s.Text
		number := s.Line
		for range s.Count - 1 {
			end := 0
			for range linesEach {
				end += strings.IndexByte(rest[end:], '\n') + 1
			}
			if !yield(number, rest[:end-1]) {
				return
			}
			rest = rest[end:]
			number = 0
		}
		yield(number, rest)
	}
}

// Payload gives the $raw of one of the records.
func (s *Stored) Payload(record string) string {
	if s.Way.PayloadIsRecord {
		return record
	}
	return s.Way.Payload
}

// Package container is the format of the files in which container runtimes keep a program's output: that of the
// Container Runtime Interface (CRI), and Docker's json-file.
package container

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Format is the container format.
type Format struct{}

// The values of a part's Stream.
const (
	stdout = iota
	stderr
)

var streamNames = [...]string{stdout: "stdout", stderr: "stderr"}

const notContainer = `not a line of a container's log: it is neither CRI's "TIME STREAM F text" nor Docker's JSON with log, stream and time`

// IsText implements format.Text.
func (Format) IsText() {}

// WrapsLines implements format.Wrapping.
func (Format) WrapsLines() bool { return true }

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return multiline.Format{Of: f}.NewFramer(w)
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	format.DecodeWhole(f, text, line, out)
}

// Split implements format.Joinable.
func (Format) Split(w *event.Workspace, line string, part *format.Part) (fault string) {
	var ok bool
	if strings.HasPrefix(line, "{") {
		ok = splitDocker(w, line, part)
	} else {
		ok = splitCRI(line, part)
	}
	if !ok || !looksLikeTime(part.Time) {
		return notContainer
	}
	return ""
}

// looksLikeTime is enough to tell a runtime's RFC 3339 from the start of any other line.
func looksLikeTime(text string) bool {
	return len(text) >= len("2006-01-02T15:04:05Z") && text[4] == '-' && text[10] == 'T' && text[13] == ':'
}

func streamOf(name string) (stream uint64, ok bool) {
	if name == "stderr" {
		return stderr, true
	}
	return stdout, name == "stdout"
}

// splitCRI reads the time, the stream, the tags and the text, with a space after each of the first three. Of the tags,
// which colons separate, the first is P for a partial line or F for a full one.
// See https://github.com/kubernetes/design-proposals-archive/blob/main/node/kubelet-cri-logging.md.
func splitCRI(line string, part *format.Part) (ok bool) {
	const streamSize = len("stdout")
	end := strings.IndexByte(line, ' ')
	rest := line[end+1:]
	if end < 0 || len(rest) < len("stdout F") || rest[streamSize] != ' ' {
		return false
	}
	part.Time = line[:end]
	part.Stream, ok = streamOf(rest[:streamSize])
	tags, message, _ := strings.Cut(rest[streamSize+1:], " ")
	part.Message = message
	part.IsCut = strings.HasPrefix(tags, "P")
	return ok && (part.IsCut || strings.HasPrefix(tags, "F")) && (len(tags) == 1 || tags[1] == ':')
}

// splitDocker reads {"log": …, "stream": …, "time": …}. The log of a partial line lacks the line feed.
func splitDocker(w *event.Workspace, line string, part *format.Part) (ok bool) {
	var object event.Event
	end, err := w.Scan(&object, line)
	if err != nil || !format.IsBlank(line[end:]) {
		return false
	}
	var hasLog, hasStream bool
	for key, field := range lex.Members(object.JSON) {
		text, isText := w.Text(value.JSON(field))
		switch key {
		case `"log"`:
			message, isWhole := strings.CutSuffix(text, "\n")
			if isWhole {
				message = strings.TrimSuffix(message, "\r")
			}
			part.Message = message
			part.IsCut = !isWhole
			hasLog = isText
		case `"stream"`:
			part.Stream, hasStream = streamOf(text)
		case `"time"`:
			part.Time = text
		case `"attrs"`:
			part.Attributes = field
		}
	}
	return hasLog && hasStream
}

// AdoptJoined implements format.Joinable.
func (Format) AdoptJoined(w *event.Workspace, e *event.Event, first *format.Part, message string) (fault string) {
	buffer := w.Buffer()
	json := append(*buffer, `{"time":`...)
	json = lex.AppendQuoted(json, first.Time)
	json = append(json, `,"stream":"`...)
	json = append(json, streamNames[first.Stream]...)
	json = append(json, `","message":`...)
	json = lex.AppendQuoted(json, message)
	if first.Attributes != "" {
		json = append(json, `,"attrs":`...)
		json = append(json, first.Attributes...)
	}
	json = append(json, w.Annex...)
	*buffer = append(json, '}')
	w.Adopt(e, value.Finish(buffer))
	return ""
}

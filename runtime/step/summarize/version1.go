package summarize

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// In version 1, each window had a file of text: the version, a header, and sections of groups. Each section ends in
// a mark with its checksum, and counts only if that is there.
const (
	versionLine1 = "pipec summary 1\n"
	openMark     = "open "
	closedMark   = "closed "
)

type header1 struct {
	definition
	End int64 `json:"end_ns,omitempty"`
}

// readVersion1 reads what it can of a window. It gives no window if the header is lost.
func readVersion1(path string, shards int) (w *window, isDamaged bool, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, false, err
	}
	text := lex.View(content)
	if strings.HasPrefix(text, "pipec summary ") && !strings.HasPrefix(text, versionLine1) && !strings.HasPrefix(versionLine1, text) {
		return nil, false, fmt.Errorf("%s has a format that this program does not know", path)
	}
	lines := strings.SplitN(text, "\n", 3)
	var h header1
	if len(lines) < 3 {
		return nil, true, nil
	}
	headerErr := json.Unmarshal([]byte(lines[1]), &h)
	isReadable := headerErr == nil && h.isKnown()
	if !isReadable {
		return nil, true, nil
	}
	w = newWindow(&h.definition, windowKey{End: h.End / 1000}, shards)
	c := unlimited()
	for isFirst := true; text != ""; isFirst = false {
		s := cutSection(text)
		text = s.rest
		// The first section was renamed into place, so no crash explains a fault in it. A later one that is cut
		// was never acknowledged.
		isDamaged = isDamaged || !s.isIntact && (isFirst || text != "")
		if !s.isIntact && !isFirst {
			continue
		}
		for line := range strings.Lines(s.lines) {
			if strings.HasPrefix(line, "[") {
				isLoaded := w.loadGroup(&c, line)
				isDamaged = isDamaged || !isLoaded
				c.Release(0)
			}
		}
		if s.isClosed {
			w.stage = closing
		}
	}
	w.events.Store(w.created.Load()) // version 1 has no count of events, but each group has at least one
	return w, isDamaged, nil
}

type section1 struct {
	lines, rest        string
	isClosed, isIntact bool
}

// cutSection gives the lines before the next mark, and those after it.
func cutSection(text string) section1 {
	end := 0
	for line := range strings.Lines(text) {
		for _, mark := range []string{openMark, closedMark} {
			if strings.HasPrefix(line, mark) {
				whole := fmt.Sprintf("%s%08x\n", mark, crc32.ChecksumIEEE([]byte(text[:end])))
				return section1{text[:end], text[end+len(line):], mark == closedMark, line == whole}
			}
		}
		end += len(line)
	}
	return section1{lines: text}
}

package csv

import (
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/format"
)

// titlePatience is how long lines of one cell each wait for a wider header below them. After that they are no title,
// but the header and the rows of a file with one column.
const titlePatience = 5 * time.Second

var _ format.Holding = (*framer)(nil)

// titleWait is the state of a framer that cannot yet tell a title from a file with one column.
type titleWait struct {
	// due is when the wait ends. It is zero if the framer is not waiting.
	due time.Time
	// size is that of the lines for which due was set.
	size int
	// isOver says that Expire has found due passed, and that no Cut has used this yet.
	isOver bool
}

// Due implements format.Holding.
func (f *framer) Due() time.Time { return f.wait.due }

// Expire implements format.Holding.
func (f *framer) Expire(now time.Time) {
	f.wait.isOver = !f.wait.due.IsZero() && !now.Before(f.wait.due)
}

// restart notes whole lines in which no header can be found yet. Only lines that could be a header and a row of one
// column have a time limit, which starts anew with each further line.
func (w *titleWait) restart(lines string) {
	if !isOneColumn(lines) {
		*w = titleWait{}
	} else if len(lines) != w.size {
		*w = titleWait{due: time.Now().Add(titlePatience), size: len(lines)}
	}
}

// isOneColumn reports whether at least two lines are not blank, and none has several cells.
func isOneColumn(lines string) bool {
	count := 0
	for line := range strings.Lines(lines) {
		for _, separator := range []byte(usualSeparators) {
			cells, _, _ := Split(nil, line, separator)
			if len(cells) > 1 {
				return false
			}
		}
		if !format.IsBlank(line) {
			count++
		}
	}
	return count >= 2 && !strings.Contains(lines, "sep=")
}

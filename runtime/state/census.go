package state

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/pipec-dev/pipec/runtime/internal/frame"
	"github.com/pipec-dev/pipec/runtime/internal/segment"
)

// countEvents counts the acknowledged events in some state on disk. It reads the files itself, since the program may no
// longer link the package that wrote them. A file that cannot be read counts as at least one event.
func countEvents(held found) (events int64) {
	for _, path := range held.files {
		count, err := countFile(path, held.files)
		if err != nil {
			count = max(count, 1)
		}
		events += count
	}
	return events
}

func countFile(path string, siblings []string) (int64, error) {
	switch filepath.Ext(path) {
	case SegmentEnding:
		return countSegment(path, siblings)
	case StagedEnding, RowsEnding:
		lines, err := countLines(path, "")
		return max(lines-1, 0), err // the first is the label
	case WindowsEnding:
		return countWindows(path)
	case WindowEnding:
		return countLines(path, "[") // it has no count of events, but each group has at least one
	}
	return 0, nil
}

func countSegment(path string, siblings []string) (events int64, err error) {
	var delivered segment.Place
	if cursor := filepath.Join(filepath.Dir(path), CursorName); slices.Contains(siblings, cursor) {
		text, _ := os.ReadFile(cursor) // without it, nothing counts as delivered
		delivered = segment.ParseCursor(text)
	}
	number, _ := segment.NumberOf(filepath.Base(path))
	if number < delivered.Segment {
		return 0, nil
	}
	content, err := os.ReadFile(path)
	start := int64(len(segment.VersionLine))
	if number == delivered.Segment {
		start = max(start, delivered.Offset)
	}
	damaged, _ := frame.Each(content[min(start, int64(len(content))):], func(content []byte) {
		records, _ := segment.Parse(content)
		events += int64(len(records))
	})
	return events + int64(damaged), err
}

// countLines counts the whole lines that have a prefix.
func countLines(path, prefix string) (lines int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	text := bufio.NewReader(file)
	for {
		line, err := text.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return lines, nil
		}
		if err != nil {
			return lines, err
		}
		if bytes.HasPrefix(line, []byte(prefix)) {
			lines++
		}
	}
}

// NewWindowsJournal returns a journal of summarize. Each of its sections starts with the number of events that the
// windows hold by then, as a varint.
func NewWindowsJournal(path string) *Journal { return NewJournal(path, "windows", 2) }

func countWindows(path string) (events int64, err error) {
	damaged, _, err := NewWindowsJournal(path).read(func(section []byte) bool {
		reader := frame.Reader{Rest: section}
		events = int64(reader.Number())
		return true
	})
	if damaged > 0 {
		err = fmt.Errorf("%s is damaged", path)
	}
	return events, err
}

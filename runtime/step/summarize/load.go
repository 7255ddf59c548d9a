package summarize

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

var (
	errVersion = errors.New("it has a format that this program does not know")
	errDamaged = errors.New("it is damaged or cut short")
)

// readCheckpoint reads a window as of its last whole section.
func readCheckpoint(path string, log *slog.Logger) (*window, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := lex.View(content)
	if !strings.HasPrefix(text, versionLine) && !strings.HasPrefix(versionLine, text) {
		return nil, errVersion
	}
	// The first section was renamed into place, so no crash explains a fault in it.
	section, rest, closed, intact := cutSection(text)
	if !intact {
		return nil, errDamaged
	}
	opening, section, _ := strings.Cut(section[len(versionLine):], "\n")
	var h header
	if json.Unmarshal([]byte(opening), &h) != nil || slices.ContainsFunc(h.Aggregates, func(a Aggregate) bool { return a.Func > Distinct }) {
		return nil, errVersion
	}
	w := &window{definition: &h.definition, end: h.End, file: checkpointFile{path: path}}
	w.resumes.Store(true)
	c := value.Context{Limits: value.Limits{EventSize: math.MaxInt, Depth: math.MaxInt}}
	for intact {
		for line := range strings.Lines(section) {
			if !w.loadGroup(&c, line) {
				return nil, errDamaged
			}
			c.Release(0)
		}
		if w.file.closed = closed; rest == "" {
			return w, nil
		}
		section, rest, closed, intact = cutSection(rest)
	}
	if rest != "" {
		return nil, errDamaged
	}
	log.Warn("a checkpoint ends in an unfinished write, which is left out", "file", path)
	return w, nil
}

// cutSection gives the lines before the next mark, and those after it.
func cutSection(text string) (section, rest string, closed, intact bool) {
	end := 0
	for line := range strings.Lines(text) {
		if closed = strings.HasPrefix(line, closedMark); closed || strings.HasPrefix(line, openMark) {
			section = text[:end]
			return section, text[end+len(line):], closed, line == markLine(closed, crc32.ChecksumIEEE([]byte(section)))
		}
		end += len(line)
	}
	return "", "", false, false
}

// loadGroup reads what appendGroup wrote, and reports whether it has that shape.
func (w *window) loadGroup(c *value.Context, line string) bool {
	parts := slices.Collect(c.Sniff(line).Elements())
	if len(parts) != 2+2*len(w.Aggregates) || parts[1].Kind() != value.KindList || parts[1].Count() != len(w.By) {
		return false
	}
	id := digest.Of(c, slices.Collect(parts[1].Elements())...)
	shard := &w.shards[shardOf(id)]
	g := shard.groups[id]
	if g == nil {
		cells := make([]cell, len(w.Aggregates))
		g = &group{by: strings.Clone(c.Encode(parts[1])), cells: cells, durable: cells}
		g.rank, _ = parts[0].Int64()
		shard.add(id, g)
		w.created.Store(max(w.created.Load(), g.rank))
		w.size.Add(int64(groupCost + len(g.by) + cellsSize(cells)))
	}
	for i, aggregate := range w.Aggregates {
		cl, f, state := &g.cells[i], aggregate.Func, parts[3+2*i]
		arguments := state.Elements()
		if !f.keepsSet() {
			// A cell that has seen only its own state has that state.
			cl.count, cl.number, arguments = 0, value.Null(), slices.Values([]value.Value{state})
		}
		for argument := range arguments {
			mark := c.Mark()
			ch := cl.plan(c, f, argument)
			w.size.Add(int64(cl.growth(f, &ch)))
			cl.apply(f, &ch)
			c.Release(mark)
		}
		cl.count, _ = parts[2+2*i].Int64()
	}
	return c.TakeFailure() == ""
}

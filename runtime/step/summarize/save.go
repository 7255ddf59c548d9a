package summarize

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/renameio/v2"

	"github.com/pipec-dev/pipec/runtime/internal/durable"
)

// A checkpoint is lines of text: the version, a header, and sections of groups. Each section ends in a
// mark with its checksum, and counts only if that is there.
const (
	versionLine = "pipec summary 1\n"
	openMark    = "open "
	closedMark  = "closed "
)

// rewriteSlack keeps a small checkpoint from being rewritten all the time.
const rewriteSlack = 1 << 20

type header struct {
	definition
	End int64 `json:"end_ns,omitempty"`
}

type checkpointFile struct {
	path   string
	closed bool
	// size is the file's, and wholeSize that of its first section; both 0 until this process writes it.
	size, wholeSize int64
}

// save appends the groups that have changed. It rewrites the file once that has doubled, so the cost
// follows the changes, however large the window is.
func (w *window) save(locks *[shardCount]paddedMutex) error {
	write := w.appendChanges
	if w.file.size == 0 || w.file.size > 2*w.file.wholeSize+rewriteSlack {
		write = w.rewrite
	}
	if err := write(locks); err != nil {
		w.file.size = 0 // the changes are forgotten, so the next try writes everything
		return fmt.Errorf("cannot write the checkpoint %s: %w", w.file.path, err)
	}
	return nil
}

func (w *window) appendChanges(locks *[shardCount]paddedMutex) error {
	file, err := os.OpenFile(w.file.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	size, err := w.writeSection(file, nil, locks)
	w.file.size += size
	return errors.Join(err, file.Sync(), file.Close())
}

func (w *window) rewrite(locks *[shardCount]paddedMutex) error {
	opening, err := json.Marshal(header{*w.definition, w.end})
	if err != nil {
		return err
	}
	dir := filepath.Dir(w.file.path)
	file, err := renameio.NewPendingFile(w.file.path, renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // the next start removes what is left
	if w.file.size, err = w.writeSection(file, fmt.Appendf(nil, "%s%s\n", versionLine, opening), locks); err != nil {
		return err
	}
	w.file.wholeSize = w.file.size
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return errors.Join(durable.SyncFolder(dir), durable.SyncFolder(filepath.Dir(dir)))
}

// writeSection writes all groups after an opening, or without one those that have changed. It holds a
// lock only to encode one shard, never to write.
func (w *window) writeSection(out io.Writer, opening []byte, locks *[shardCount]paddedMutex) (size int64, err error) {
	const writeSize = 256 << 10
	text, checksum := opening, uint32(0)
	for i := range w.shards {
		start := len(text)
		if i == 0 {
			start = 0
		}
		locks[i].Lock()
		text = w.appendShard(text, &w.shards[i], opening != nil)
		locks[i].Unlock()
		checksum = crc32.Update(checksum, crc32.IEEETable, text[start:])
		if len(text) >= writeSize {
			if _, err := out.Write(text); err != nil {
				return 0, err
			}
			size, text = size+int64(len(text)), text[:0]
		}
	}
	n, err := out.Write(append(text, markLine(w.file.closed, checksum)...))
	return size + int64(n), err
}

func markLine(closed bool, checksum uint32) string {
	mark := openMark
	if closed {
		mark = closedMark
	}
	return fmt.Sprintf("%s%08x\n", mark, checksum)
}

func (w *window) appendShard(dst []byte, s *shard, whole bool) []byte {
	for _, g := range s.unsaved {
		if g.unsaved = false; !whole {
			dst = w.appendGroup(dst, g, false)
		}
	}
	s.unsaved = s.unsaved[:0]
	if !whole {
		return dst
	}
	for _, g := range s.groups {
		if g.durable != nil {
			dst = w.appendGroup(dst, g, true)
		}
	}
	return dst
}

// appendGroup writes [rank, by, count, state, count, state, ...]. Unless whole, a set's state has only
// its new members.
func (w *window) appendGroup(dst []byte, g *group, whole bool) []byte {
	dst = append(append(strconv.AppendInt(append(dst, '['), g.rank, 10), ','), g.by...)
	for i := range g.durable {
		cl := &g.durable[i]
		dst = append(strconv.AppendInt(append(dst, ','), cl.count, 10), ',')
		switch kept := cl.copies; {
		case kept == nil:
			dst = cl.number.AppendJSON(dst)
		case !w.Aggregates[i].Func.keepsSet():
			dst = append(dst, kept.json...)
		default:
			if whole {
				kept.saved = 0
			}
			dst, kept.saved = appendList(dst, cl.json()[kept.saved:]), len(kept.json)
		}
	}
	return append(dst, "]\n"...)
}

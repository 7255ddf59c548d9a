package s3

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/internal/appendfile"
	"github.com/pipec-dev/pipec/runtime/internal/packing"
)

const (
	stagedVersion = 1
	stagedEnding  = ".staged"
)

// staged is an object on its way. Its file has a label on the first line, and then the plain lines: they
// are compressed in one piece at the upload, since some readers stop after a gzip member.
type staged struct {
	prefix string
	file   appendfile.File
	size   int64
	timer  *time.Timer
}

type label struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
}

func (s *Sink) stage(prefix string) (*staged, error) {
	name := fmt.Sprintf("%s-%.16s", time.Now().UTC().Format("20060102T150405Z"), rand.Text())
	o := &staged{prefix: prefix, file: appendfile.File{Path: filepath.Join(s.dir, name+stagedEnding), Mode: 0o600, Mend: appendfile.EndLine, Pending: &s.pending}}
	key := prefix + name + ".ndjson"
	if codec := packing.Choose(s.config.Compression, ""); codec != nil {
		key += codec.Ending
	}
	line, _ := json.Marshal(label{stagedVersion, key}) // it always encodes
	return o, o.file.Append(append(line, '\n'))
}

// recoverStaged finds what an earlier run could not upload.
func (s *Sink) recoverStaged() error {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), stagedEnding) {
			s.sealed = append(s.sealed, &staged{file: appendfile.File{Path: filepath.Join(s.dir, entry.Name())}, size: info.Size()})
			s.backlog += info.Size()
		}
	}
	return err
}

func (s *Sink) uploadUntilClosed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.sealed) > 0 || !s.closing {
		if len(s.sealed) == 0 {
			s.changed.Wait()
			continue
		}
		o := s.sealed[0]
		s.sealed = s.sealed[1:]
		s.mu.Unlock()
		if err := s.upload(o.file.Path); err != nil {
			s.component.Fail(err)
		}
		s.mu.Lock()
		s.backlog -= o.size
		s.changed.Broadcast()
	}
}

// upload keeps the key across tries and restarts, so that a repeat replaces the object with itself.
func (s *Sink) upload(path string) error {
	packed, err := os.CreateTemp(s.dir, "upload-")
	if err != nil {
		return err
	}
	defer packed.Close()
	if err := os.Remove(packed.Name()); err != nil {
		return err
	}
	key, err := pack(packed, path)
	if err == nil && key != "" {
		size, _ := packed.Seek(0, io.SeekEnd)
		err = s.component.Retry(context.Background(), func() error {
			ctx, cancel := context.WithTimeout(context.Background(), time.Minute+time.Duration(size>>17)*time.Second)
			defer cancel()
			_, err := s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.config.Bucket, Key: &key, Body: io.NewSectionReader(packed, 0, size)})
			return err
		})
	}
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// pack writes a staged file's whole lines, and gives its key, or "" if it has none. A cut line was never
// acknowledged.
func pack(dst io.Writer, path string) (key string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, 1<<20)
	first, err := lines.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	var l label
	if json.Unmarshal(first, &l) != nil || l.Version != stagedVersion {
		return "", fmt.Errorf("%s has a format that this program does not know", path)
	}
	buffered := bufio.NewWriterSize(dst, 1<<20)
	out := compressor(buffered, l.Key)
	for line, err := lines.ReadBytes('\n'); !errors.Is(err, io.EOF); line, err = lines.ReadBytes('\n') {
		if err == nil {
			_, err = out.Write(line)
		}
		if key = l.Key; err != nil {
			return "", err
		}
	}
	return key, errors.Join(out.Close(), buffered.Flush())
}

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

func compressor(dst io.Writer, key string) io.WriteCloser {
	switch packing.Choose("", key) {
	case packing.Gzip:
		return gzip.NewWriter(dst)
	case packing.Zstd:
		encoder, _ := zstd.NewWriter(dst, zstd.WithEncoderConcurrency(1)) // the option is valid
		return encoder
	}
	return plain{dst}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// floorVariable makes this command run a floor, so that it has a process of its own.
const floorVariable = "BENCH_FLOOR"

// copyWorkload is the floor of a step: the same program without it.
const copyWorkload = "copy"

// floor does the least that a job takes, and does not validate. It looks into JSON only if its protocol needs the fields.
type floor func(context.Context) error

var floors = map[string]floor{
	"read and write": copyThrough(asItIs),
	"gunzip":         copyThrough(func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }),
	"unzstd":         copyThrough(func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }),
	"zstd":           compressToStore,
	"json.Marshal":   encodeLines(quoteLine),
	"bytes.Fields":   encodeLines(joinFields),
	"encoding/csv":   readCSV,
	"HTTP server":    serveBodies,
	"TCP server":     serveConnections,
	"gRPC server":    serveCalls,
	"journalctl":     exportJournal,
	"HTTP client":    postLines(func(dst, line []byte) []byte { return append(dst, line...) }),
	"HEC client":     postLines(wrapForHEC),
	"gzip client":    postCompressed,
	"base64 client":  postLines(wrapForSecOps),
	"bulk client":    postLines(wrapForBulk),
	"push client":    postLines(wrapForLoki),
	"OTLP client":    exportLogs,
	"TCP client":     streamLines,
	"franz-go":       copyRecords,
	"Receive":        receiveMessages,
	"Publish":        publishLines,
	"GetObject":      downloadObjects,
	"PutObject":      uploadObject,
	"parquet-go":     writeOneColumn,
}

const blockSize = 512 << 10

type unpacker func(io.Reader) (io.Reader, error)

func asItIs(r io.Reader) (io.Reader, error) { return r, nil }

func appendTo(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

func copyThrough(unpack unpacker) floor {
	return func(context.Context) error {
		out, err := appendTo("out.ndjson")
		return errors.Join(err, copyInputs(out, unpack), out.Sync())
	}
}

func copyInputs(out io.Writer, unpack unpacker) error {
	paths, err := filepath.Glob(os.Getenv("IN"))
	block := make([]byte, blockSize)
	for i := 0; i < len(paths) && err == nil; i++ {
		var file *os.File
		file, err = os.Open(paths[i])
		if err != nil {
			break
		}
		var text io.Reader
		text, err = unpack(file)
		if err == nil {
			// The wrappers keep the kernel from copying by itself, which no reader of events could use.
			_, err = io.CopyBuffer(struct{ io.Writer }{out}, struct{ io.Reader }{text}, block)
		}
		err = errors.Join(err, file.Close())
	}
	return err
}

func compressToStore(context.Context) error {
	folderErr := os.MkdirAll("store/day/hour", 0o700)
	out, fileErr := appendTo("store/day/hour/all.zst")
	writer, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	if err := errors.Join(folderErr, fileErr, err); err != nil {
		return err
	}
	return errors.Join(copyInputs(writer, asItIs), writer.Close())
}

func eachLine(take func(line []byte) error) error {
	file, err := os.Open(os.Getenv("IN"))
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, blockSize), blockSize)
	for err == nil && lines.Scan() {
		if lines.Bytes()[0] != '#' {
			err = take(lines.Bytes())
		}
	}
	return errors.Join(err, lines.Err())
}

type lineEncoder func(dst, line []byte) []byte

func inBlocks(encode lineEncoder, flush func(block []byte) error) error {
	var block []byte
	err := eachLine(func(line []byte) (err error) {
		block = append(encode(block, line), '\n')
		if len(block) >= blockSize {
			err = flush(block)
			block = block[:0]
		}
		return err
	})
	return errors.Join(err, flush(block))
}

func encodeLines(encode lineEncoder) floor {
	return func(context.Context) error {
		out, err := appendTo("out.ndjson")
		return errors.Join(err, inBlocks(encode, func(block []byte) error {
			_, err := out.Write(block)
			return err
		}))
	}
}

func quoteLine(dst, line []byte) []byte {
	quoted, _ := json.Marshal(string(line)) // a string always encodes
	return append(dst, quoted...)
}

func joinFields(dst, line []byte) []byte {
	for field := range bytes.FieldsSeq(line) {
		dst = append(append(dst, field...), ',')
	}
	return dst
}

func readCSV(context.Context) error {
	file, inErr := os.Open(os.Getenv("IN"))
	out, outErr := appendTo("out.ndjson")
	reader, writer := csv.NewReader(bufio.NewReaderSize(file, blockSize)), bufio.NewWriterSize(out, blockSize)
	reader.ReuseRecord = true
	_, headerErr := reader.Read()
	for row, err := reader.Read(); err == nil; row, err = reader.Read() {
		for _, cell := range row {
			_, _ = writer.WriteString(cell) // Flush gives the error
		}
		_ = writer.WriteByte('\n')
	}
	return errors.Join(inErr, outErr, headerErr, writer.Flush())
}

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

// floors has each floor by its name in the table. Like the programs, they find their input and their peer in the
// environment variables IN, LISTEN and PEER.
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
	"HTTP client":    postLines(appendLine),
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

// copyThrough gives a floor that unpacks the input into the output file.
func copyThrough(unpack unpacker) floor {
	return func(context.Context) error {
		out, err := appendTo(outputFile)
		if err != nil {
			return err
		}
		err = copyInputs(out, unpack)
		if err != nil {
			return err
		}
		return out.Sync()
	}
}

func copyInputs(out io.Writer, unpack unpacker) error {
	paths, err := filepath.Glob(os.Getenv("IN"))
	if err != nil {
		return err
	}
	block := make([]byte, blockSize)
	for _, path := range paths {
		err = copyFile(out, path, unpack, block)
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(out io.Writer, path string, unpack unpacker, block []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := unpack(file)
	if err != nil {
		return err
	}
	return copyByBlock(out, text, block)
}

// copyByBlock copies through this process's memory, as any program that looks at events must. The wrappers hide
// ReadFrom and WriteTo, with which io.CopyBuffer would leave the whole copy to the kernel.
func copyByBlock(out io.Writer, in io.Reader, block []byte) error {
	_, err := io.CopyBuffer(struct{ io.Writer }{out}, struct{ io.Reader }{in}, block)
	return err
}

// compressInputs copies the input into a compressor, and closes that.
func compressInputs(compressor io.WriteCloser) error {
	err := copyInputs(compressor, asItIs)
	if err != nil {
		return err
	}
	return compressor.Close()
}

func compressToStore(context.Context) error {
	const window = 1 << 20
	err := os.MkdirAll("store/day/hour", 0o700)
	if err != nil {
		return err
	}
	out, err := appendTo("store/day/hour/all.zst")
	if err != nil {
		return err
	}
	writer, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return err
	}
	return compressInputs(writer)
}

// eachLine calls take for each line of the input, except for the header lines that start with #.
func eachLine(take func(line []byte) error) error {
	file, err := os.Open(os.Getenv("IN"))
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, blockSize), blockSize)
	for lines.Scan() {
		line := lines.Bytes()
		if line[0] == '#' {
			continue
		}
		err = take(line)
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

// lineEncoder appends a line to dst, in the form that a destination wants.
type lineEncoder func(dst, line []byte) []byte

func appendLine(dst, line []byte) []byte { return append(dst, line...) }

// inBlocks encodes the input's lines, and hands them to flush in blocks of about blockSize.
func inBlocks(encode lineEncoder, flush func(block []byte) error) error {
	var block []byte
	err := eachLine(func(line []byte) error {
		block = append(encode(block, line), '\n')
		if len(block) < blockSize {
			return nil
		}
		err := flush(block)
		block = block[:0]
		return err
	})
	if err != nil {
		return err
	}
	return flush(block)
}

func writeLines(out io.Writer, encode lineEncoder) error {
	return inBlocks(encode, func(block []byte) error {
		_, err := out.Write(block)
		return err
	})
}

// encodeLines gives a floor that encodes each line into the output file.
func encodeLines(encode lineEncoder) floor {
	return func(context.Context) error {
		out, err := appendTo(outputFile)
		if err != nil {
			return err
		}
		return writeLines(out, encode)
	}
}

func quoteLine(dst, line []byte) []byte {
	quoted, _ := json.Marshal(string(line)) // a string always encodes
	return append(dst, quoted...)
}

func joinFields(dst, line []byte) []byte {
	for field := range bytes.FieldsSeq(line) {
		dst = append(dst, field...)
		dst = append(dst, ',')
	}
	return dst
}

func readCSV(context.Context) error {
	file, err := os.Open(os.Getenv("IN"))
	if err != nil {
		return err
	}
	out, err := appendTo(outputFile)
	if err != nil {
		return err
	}
	reader := csv.NewReader(bufio.NewReaderSize(file, blockSize))
	reader.ReuseRecord = true
	writer := bufio.NewWriterSize(out, blockSize)
	_, err = reader.Read() // the header
	if err != nil {
		return err
	}
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return writer.Flush()
		}
		if err != nil {
			return err
		}
		for _, cell := range row {
			_, _ = writer.WriteString(cell) // Flush gives the error
		}
		_ = writer.WriteByte('\n')
	}
}

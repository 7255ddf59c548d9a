// Package parquetfile turns events into a Parquet file, whose columns follow their checked type. What no column can
// hold exactly goes into the column _rest, as a JSON object with the event's own nesting.
//
// The format is specified at https://github.com/apache/parquet-format, in README.md ("Nested Encoding") and in
// LogicalTypes.md.
package parquetfile

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/pipec-dev/pipec/runtime/column"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
)

const (
	// groupSize is how much JSON makes a row group, which stays in memory, compressed, until it is whole.
	groupSize = 32 << 20
	// pageSize is how many bytes a column gathers before they are compressed. Even with one more batch, a page fits in
	// one zstd block, so the encoder needs no history buffer.
	pageSize = 80 << 10
	// allPagesSize bounds the page buffers of all columns together. With many columns, pages are smaller than pageSize.
	allPagesSize = 16 << 20
	// The rows go to the library once they have batchSize bytes of JSON or batchCells values.
	batchSize, batchCells = 32 << 10, 128 << 10
	readSize              = 256 << 10
)

// fastZstd takes half the CPU of the usual level. On columns of logs, the files are 1% larger.
var fastZstd = &zstd.Codec{Level: zstd.SpeedFastest}

// codecs has the values of the key compression, and the default.
var codecs = map[string]compress.Codec{"": fastZstd, "zstd": fastZstd, "gzip": &parquet.Gzip, "none": &parquet.Uncompressed}

// Write encodes events, one on each line, as a whole file. The same input gives the same bytes.
func Write(dst io.Writer, lines io.Reader, event column.Column, compression string) error {
	rows, schema := newRows(event)
	file := parquet.NewWriter(dst, options(schema, compression)...)
	reader := bufio.NewScanner(lines)
	reader.Buffer(make([]byte, readSize), math.MaxInt)
	reader.Split(cutBatch)
	validator := newValidator()
	inGroup := 0
	for reader.Scan() {
		batch := lex.View(reader.Bytes())
		err := addBatch(file.ColumnWriters(), rows, validator, batch)
		if err != nil {
			return err
		}
		inGroup += len(batch)
		if inGroup < groupSize {
			continue
		}
		inGroup = 0
		err = file.Flush()
		if err != nil {
			return err
		}
	}
	err := reader.Err()
	if err != nil {
		return err
	}
	return file.Close()
}

// cutBatch is a bufio.SplitFunc for the whole lines that first reach batchSize.
func cutBatch(text []byte, isAtEnd bool) (size int, batch []byte, err error) {
	reach := min(batchSize, len(text))
	lineEnd := bytes.IndexByte(text[reach:], '\n')
	switch {
	case lineEnd >= 0:
		size = reach + lineEnd + 1
	case isAtEnd && len(text) > 0:
		size = len(text)
	default:
		return 0, nil, nil
	}
	return size, text[:size], nil
}

// addBatch writes some lines, and keeps nothing of them.
func addBatch(columns []*parquet.ColumnWriter, r *rows, v validator, batch string) error {
	for line := range strings.Lines(batch) {
		r.add(v.eventOf(strings.TrimSuffix(line, "\n")))
		if r.cells < batchCells {
			continue
		}
		err := r.moveTo(columns)
		if err != nil {
			return err
		}
	}
	return r.moveTo(columns)
}

// options choose the oldest encodings, which every reader knows.
func options(schema *parquet.Schema, compression string) []parquet.WriterOption {
	all := []parquet.WriterOption{
		schema, parquet.Compression(codecs[compression]), parquet.PageBufferSize(min(pageSize, allPagesSize/len(schema.Columns()))),
		parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.DataPageStatistics(false),
	}
	// The least and the greatest text of each row group would stay in memory for the footer, however long they are.
	for _, path := range schema.Columns() {
		leaf, _ := schema.Lookup(path...)
		if leaf.Node.Type().Kind() == parquet.ByteArray {
			all = append(all, parquet.SkipPageBounds(path...))
		}
	}
	return all
}

// validator guards against lines that were damaged on disk, since package lex trusts its input.
type validator struct{ scanner *scan.Scanner }

// maxDepth is far beyond the depth of any event.
const maxDepth = 100_000

func newValidator() validator { return validator{scan.NewScanner(scan.NewTable(nil), maxDepth)} }

// eventOf gives a line as a compact JSON object. One that is no object becomes the text of a field _damaged.
func (v validator) eventOf(line string) string {
	length, quirks, err := v.scanner.Scan(line, nil)
	if err != nil || length != len(line) || line[0] != '{' {
		return `{"_damaged":` + string(lex.AppendQuoted(nil, line)) + "}"
	}
	if quirks != 0 {
		return lex.View(scan.Tidy(nil, line, quirks))
	}
	return line
}

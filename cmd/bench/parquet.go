package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

// parquetLake has the columns that the format declares. The other fields go to _rest.
func parquetLake() workload {
	return workload{
		name: "parquet sink", floor: "parquet-go", source: fileSource + `, format: "suricata"`,
		sink: `driver: "parquet", path: "lake"`, stage: countRows,
	}
}

func countRows(s *scene) error {
	s.delivered = func() (rows int) {
		paths, _ := filepath.Glob(filepath.Join(s.Dir, "lake/*.parquet"))
		for _, path := range paths {
			rows += rowsOf(path)
		}
		return rows
	}
	return nil
}

// rowsOf gives 0 after an error, which shows in the count.
func rowsOf(path string) int {
	file, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	opened, err := parquet.OpenFile(file, size)
	if err != nil {
		return 0
	}
	return int(opened.NumRows())
}

// writeOneColumn has the library write each line as it is, with the compression of the sink. Unlike the sink,
// it writes straight to the final file.
func writeOneColumn(context.Context) error {
	err := os.Mkdir("lake", 0o700)
	if err != nil {
		return err
	}
	out, err := appendTo("lake/all.parquet")
	if err != nil {
		return err
	}
	schema := parquet.NewSchema("event", parquet.Group{"line": parquet.String()})
	codec := &zstd.Codec{Level: zstd.SpeedFastest}
	const rowsPerGroup = 60_000
	file := parquet.NewWriter(out, schema,
		parquet.Compression(codec), parquet.DefaultEncoding(&parquet.Plain), parquet.MaxRowsPerRowGroup(rowsPerGroup))
	row := []parquet.Row{{{}}}
	err = eachLine(func(line []byte) error {
		row[0][0] = parquet.ByteArrayValue(line)
		_, err := file.WriteRows(row)
		return err
	})
	closeErr := file.Close()
	syncErr := out.Sync()
	return errors.Join(err, closeErr, syncErr)
}

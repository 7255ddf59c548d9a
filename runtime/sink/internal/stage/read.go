package stage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// ParquetEnding is the KeyEnding of Parquet.
const ParquetEnding = ".parquet"

// The two versions of a staged file have the same layout. Version 2 only marks lines that must become Parquet, so that
// an older program refuses the file, and does not upload NDJSON under a key that ends in .parquet.
const (
	linesVersion   = 1
	parquetVersion = 2
)

// label is the first line of a staged file.
type label struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
}

func labelLine(key string) []byte {
	l := label{Version: linesVersion, Key: key}
	if strings.HasSuffix(key, ParquetEnding) {
		l.Version = parquetVersion
	}
	line, _ := json.Marshal(l) // it always encodes
	return append(line, '\n')
}

// Read calls use with the key and the whole lines of a staged file, unless it has none. It leaves out a last line that
// a crash has cut, which was never acknowledged.
func Read(path string, use func(key string, lines io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	first, err := bufio.NewReader(file).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	var l label
	err = json.Unmarshal(first, &l)
	if err != nil || l.Version != linesVersion && l.Version != parquetVersion {
		return fmt.Errorf("%s has a format that this program does not know", path)
	}
	start := int64(len(first))
	end, err := endOfLastLine(file)
	if err != nil || end == start {
		return err
	}
	return use(l.Key, io.NewSectionReader(file, start, end-start))
}

func endOfLastLine(file *os.File) (int64, error) {
	end, err := file.Seek(0, io.SeekEnd)
	block := make([]byte, 4<<10)
	for err == nil && end > 0 {
		start := max(end-int64(len(block)), 0)
		_, err = file.ReadAt(block[:end-start], start)
		if last := bytes.LastIndexByte(block[:end-start], '\n'); last >= 0 {
			return start + int64(last) + 1, err
		}
		end = start
	}
	return 0, err
}

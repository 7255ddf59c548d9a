package main

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/jsonlite"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// exportLogs is the floor of the otlp sink. Like the sink, it makes each field a typed attribute, and does not
// compress. It goes from tokens straight to protobuf, with no tree and no checks.
func exportLogs(ctx context.Context) error {
	var records, request []byte
	observed := uint64(time.Now().UnixNano())
	flush := func() error {
		request = appendExportRequest(request[:0], records)
		records = records[:0]
		return post(ctx, "/v1/logs", "application/x-protobuf", request)
	}
	err := eachLine(func(line []byte) error {
		records = appendLogRecord(records, lex.View(line), observed)
		if len(records) < blockSize {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func appendExportRequest(dst, records []byte) []byte {
	size := protowire.SizeTag(resourceScopeLogs) + protowire.SizeBytes(len(records))
	dst = protowire.AppendTag(dst, requestResourceLogs, protowire.BytesType)
	dst = protowire.AppendVarint(dst, uint64(size))
	return embedded(dst, resourceScopeLogs, records)
}

func appendLogRecord(dst []byte, line string, observed uint64) []byte {
	dst, start := beginField(dst, scopeRecords)
	dst = protowire.AppendFixed64(appendTag(dst, recordObservedTime, protowire.Fixed64Type), observed)
	tokens := jsonlite.Tokenize(line)
	tokens.Next() // the opening brace
	return endField(appendKeyValues(dst, recordAttributes, tokens), start)
}

// appendKeyValues appends the members of a JSON object, whose opening brace has been read.
func appendKeyValues(dst []byte, number protowire.Number, tokens *jsonlite.Tokenizer) []byte {
	for {
		key, ok := tokens.Next()
		if !ok || key == "}" {
			return dst
		}
		if key == "," {
			continue
		}
		tokens.Next() // the colon
		first, _ := tokens.Next()
		var start int
		dst, start = beginField(dst, number)
		dst = appendUnquoted(dst, pairKey, key)
		dst = appendAnyValue(dst, pairValue, first, tokens)
		dst = endField(dst, start)
	}
}

// appendArrayValues appends the elements of a JSON array, whose opening bracket has been read.
func appendArrayValues(dst []byte, tokens *jsonlite.Tokenizer) []byte {
	for {
		first, ok := tokens.Next()
		if !ok || first == "]" {
			return dst
		}
		if first != "," {
			dst = appendAnyValue(dst, listValues, first, tokens)
		}
	}
}

// appendAnyValue appends a JSON value, whose first token has been read.
func appendAnyValue(dst []byte, number protowire.Number, first string, tokens *jsonlite.Tokenizer) []byte {
	dst, start := beginField(dst, number)
	var inner int
	switch first[0] {
	case '"':
		dst = appendUnquoted(dst, valueString, first)
	case '{':
		dst, inner = beginField(dst, valuePairs)
		dst = endField(appendKeyValues(dst, listValues, tokens), inner)
	case '[':
		dst, inner = beginField(dst, valueArray)
		dst = endField(appendArrayValues(dst, tokens), inner)
	case 't', 'f':
		dst = protowire.AppendVarint(appendTag(dst, valueBool, protowire.VarintType), protowire.EncodeBool(first[0] == 't'))
	case 'n':
	default:
		dst = appendNumberValue(dst, first)
	}
	return endField(dst, start)
}

func appendNumberValue(dst []byte, token string) []byte {
	integer, err := strconv.Atoi(token)
	if err == nil {
		return protowire.AppendVarint(appendTag(dst, valueInt, protowire.VarintType), uint64(integer))
	}
	double, _ := strconv.ParseFloat(token, 64) // the data is valid
	return protowire.AppendFixed64(appendTag(dst, valueDouble, protowire.Fixed64Type), math.Float64bits(double))
}

func appendUnquoted(dst []byte, number protowire.Number, quoted string) []byte {
	dst, start := beginField(dst, number)
	if strings.IndexByte(quoted, '\\') < 0 {
		return endField(append(dst, quoted[1:len(quoted)-1]...), start)
	}
	dst, _ = jsonlite.AppendUnquote(dst, quoted) // the data is valid
	return endField(dst, start)
}

// appendTag is for a number below 16, whose tag is one byte.
func appendTag(dst []byte, number protowire.Number, kind protowire.Type) []byte {
	return append(dst, byte(protowire.EncodeTag(number, kind)))
}

// beginField appends a tag and one byte of room for a length. The caller appends the content, and then calls
// endField with start.
func beginField(dst []byte, number protowire.Number) (_ []byte, start int) {
	dst = append(appendTag(dst, number, protowire.BytesType), 0)
	return dst, len(dst)
}

// endField fills in the length of the content from start on. It moves the content if one byte is too little.
func endField(dst []byte, start int) []byte {
	size := len(dst) - start
	const longestOneByteVarint = 0x7f
	if size <= longestOneByteVarint {
		dst[start-1] = byte(size)
		return dst
	}
	var room [binary.MaxVarintLen64]byte
	return slices.Replace(dst, start-1, start, protowire.AppendVarint(room[:0], uint64(size))...)
}

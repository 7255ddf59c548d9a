package table

import (
	"math"
	"strconv"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// AppendText is the Convert of a column that has no escapes of its own.
func AppendText(dst []byte, cell string) ([]byte, bool) { return lex.AppendQuoted(dst, cell), true }

// AppendInteger is the Convert of whole numbers.
func AppendInteger(dst []byte, cell string) ([]byte, bool) {
	signed, err := strconv.ParseInt(cell, 10, 64)
	if err == nil {
		return strconv.AppendInt(dst, signed, 10), true
	}
	n, err := strconv.ParseUint(cell, 10, 64)
	return strconv.AppendUint(dst, n, 10), err == nil
}

// AppendDecimal is the Convert of any number. It keeps the digits, and gives null for what JSON cannot hold.
func AppendDecimal(dst []byte, cell string) ([]byte, bool) {
	if end, status := lex.Number(cell+" ", 0); status == lex.Clean && end == len(cell) {
		return append(dst, cell...), true
	}
	f, err := strconv.ParseFloat(cell, 64)
	if math.IsInf(f, 0) || math.IsNaN(f) || cell == "-nan" {
		return append(dst, "null"...), true
	}
	return value.Float(f).AppendJSON(dst), err == nil
}

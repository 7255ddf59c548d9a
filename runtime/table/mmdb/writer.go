package mmdb

import (
	"encoding/base64"
	"math"
	"math/big"
	"strconv"

	"github.com/oschwald/maxminddb-golang/v2/mmdbdata"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// writer turns a record into JSON. The limits stop one whose pointers go in a circle, or multiply it.
type writer struct {
	json   []byte
	limits value.Limits
	depth  int
}

// UnmarshalMaxMindDBCursor implements mmdbdata.CursorUnmarshaler. It appends one value, and gives the cursor after it.
func (w *writer) UnmarshalMaxMindDBCursor(at mmdbdata.Cursor) (mmdbdata.Cursor, error) {
	kind, err := at.Kind()
	if err != nil || w.depth > w.limits.Depth || len(w.json) > w.limits.EventSize {
		return at, errDamaged
	}
	switch kind {
	case mmdbdata.KindMap:
		return w.record(at)
	case mmdbdata.KindSlice:
		return w.list(at)
	default:
		return w.scalar(at, kind)
	}
}

func (w *writer) record(at mmdbdata.Cursor) (mmdbdata.Cursor, error) {
	fields, err := at.Map()
	if err != nil {
		return at, err
	}
	w.open('{')
	var next mmdbdata.Cursor
	for {
		key, field, hasMore := fields.Next(next)
		if !hasMore {
			break
		}
		w.json = lex.AppendQuoted(lex.Separate(w.json), lex.View(key))
		w.json = append(w.json, ':')
		next, err = w.UnmarshalMaxMindDBCursor(field)
		if err != nil {
			return at, err
		}
	}
	w.close('}')
	return fields.End()
}

func (w *writer) list(at mmdbdata.Cursor) (mmdbdata.Cursor, error) {
	elements, err := at.Slice()
	if err != nil {
		return at, err
	}
	w.open('[')
	var next mmdbdata.Cursor
	for {
		_, element, hasMore := elements.Next(next)
		if !hasMore {
			break
		}
		w.json = lex.Separate(w.json)
		next, err = w.UnmarshalMaxMindDBCursor(element)
		if err != nil {
			return at, err
		}
	}
	w.close(']')
	return elements.End()
}

func (w *writer) open(bracket byte) {
	w.depth++
	w.json = append(w.json, bracket)
}

func (w *writer) close(bracket byte) {
	w.depth--
	w.json = append(w.json, bracket)
}

func (w *writer) scalar(at mmdbdata.Cursor, kind mmdbdata.Kind) (mmdbdata.Cursor, error) {
	switch kind {
	case mmdbdata.KindString:
		text, next, err := at.ReadString()
		w.json = lex.AppendQuoted(w.json, text)
		return next, err
	case mmdbdata.KindBytes:
		bytes, next, err := at.ReadBytes()
		w.json = lex.AppendQuoted(w.json, base64.StdEncoding.EncodeToString(bytes))
		return next, err
	case mmdbdata.KindBool:
		b, next, err := at.ReadBool()
		w.json = strconv.AppendBool(w.json, b)
		return next, err
	case mmdbdata.KindFloat32:
		f, next, err := at.ReadFloat32()
		w.float(float64(f), 32)
		return next, err
	case mmdbdata.KindFloat64:
		f, next, err := at.ReadFloat64()
		w.float(f, 64)
		return next, err
	case mmdbdata.KindInt32:
		n, next, err := at.ReadInt32()
		w.json = lex.AppendInt(w.json, int64(n))
		return next, err
	case mmdbdata.KindUint128:
		high, low, next, err := at.ReadUint128()
		n := new(big.Int).SetUint64(high)
		n.Lsh(n, 64)
		n.Or(n, new(big.Int).SetUint64(low))
		w.json = n.Append(w.json, 10)
		return next, err
	default:
		n, next, err := at.ReadUint()
		w.json = strconv.AppendUint(w.json, n, 10)
		return next, err
	}
}

// float writes a number, or null for an infinity or a NaN, which JSON cannot hold.
func (w *writer) float(f float64, bits int) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		w.json = append(w.json, "null"...)
		return
	}
	w.json = strconv.AppendFloat(w.json, f, 'f', -1, bits)
}

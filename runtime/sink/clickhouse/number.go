package clickhouse

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// numeral gives the text of a number, also of one in a string.
func numeral(json string) (text string, isNumber bool) {
	if json[0] != '"' {
		return json, json[0] == '-' || json[0] >= '0' && json[0] <= '9'
	}
	if json == `""` {
		return "", false
	}
	end, status := lex.Number(json, 1)
	return json[1:end], status&lex.Failed == 0 && end == len(json)-1
}

// exactly gives a number's value. It refuses one so long, or with such an exponent, that no column could hold it.
func exactly(json string) (_ *big.Rat, ok bool) {
	const longest, longestExponent = 400, len("e+308")
	text, isNumber := numeral(json)
	exponent := strings.IndexAny(text, "eE")
	if !isNumber || len(text) > longest || exponent >= 0 && len(text)-exponent > longestExponent {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// integer gives a type such as UInt16.
func integer(name string) scalar {
	sign, width, _ := strings.Cut(name, "Int")
	bits, _ := strconv.Atoi(width) // scalarFor has listed the names
	// The type holds the numbers from lowest up to, but without, beyond.
	lowest := new(big.Int)
	beyond := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	if sign != "U" {
		beyond.Rsh(beyond, 1)
		lowest.Neg(beyond)
	}
	quickBits := min(bits, 64)
	return func(_ *value.Context, dst []byte, json string) ([]byte, bool) {
		var err error
		if sign == "U" {
			_, err = strconv.ParseUint(json, 10, quickBits)
		} else {
			_, err = strconv.ParseInt(json, 10, quickBits)
		}
		switch {
		case err == nil:
			return append(dst, json...), true
		// UInt8 is the boolean of servers that have no Bool.
		case name == "UInt8" && json == "true":
			return append(dst, '1'), true
		case name == "UInt8" && json == "false":
			return append(dst, '0'), true
		}
		n, ok := exactly(json)
		if !ok || !n.IsInt() || n.Num().Cmp(lowest) < 0 || n.Num().Cmp(beyond) >= 0 {
			return dst, false
		}
		return n.Num().Append(dst, 10), true
	}
}

// float gives a type that rounds fractions. It refuses an integer that it would round, since that may be an id.
func float(bits int) scalar {
	// Any float holds an integer of so many digits.
	const safeDigits = 7
	return func(_ *value.Context, dst []byte, json string) ([]byte, bool) {
		text, isNumber := numeral(json)
		f, err := strconv.ParseFloat(text, bits)
		if !isNumber || err != nil {
			return dst, false
		}
		if len(text) > safeDigits && !strings.ContainsAny(text, ".eE") {
			start := len(dst)
			dst = strconv.AppendFloat(dst, f, 'f', 0, 64)
			return dst, string(dst[start:]) == text
		}
		return append(dst, text...), true
	}
}

// decimal gives a type with so many digits, of which scale follow the point.
func decimal(precision, scale int) scalar {
	unit := new(big.Rat).SetInt(powerOfTen(scale))
	beyond := powerOfTen(precision)
	return func(_ *value.Context, dst []byte, json string) ([]byte, bool) {
		n, ok := exactly(json)
		if !ok {
			return dst, false
		}
		units := new(big.Rat).Mul(n, unit)
		return append(dst, n.FloatString(scale)...), units.IsInt() && units.Num().CmpAbs(beyond) < 0
	}
}

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

package instant

import "slices"

// The Unix times at which the years 0, 1 and 10000 start.
const (
	startOfYear0     = -62167219200
	startOfYear1     = -62135596800
	startOfYear10000 = 253402300800
)

// Writable reports whether RFC 3339 can spell a Unix time, which takes a year of four digits.
func Writable(unix int64) bool { return startOfYear0 <= unix && unix < startOfYear10000 }

// digitPairs has the two digits of each number below 100. Any byte is a valid index, which saves a bounds check.
var digitPairs = func() (pairs [256][2]byte) {
	for n := range byte(100) {
		pairs[n] = [2]byte{'0' + n/10, '0' + n%10}
	}
	return pairs
}()

func putPair(dst []byte, n uint32) { *(*[2]byte)(dst) = digitPairs[uint8(n)] }

// AppendJSON appends a Writable time, in the parts that Split gives, as a JSON string that is
// spelled as time.RFC3339Nano spells it in UTC.
func AppendJSON(dst []byte, year, month, day, seconds, nanosecond int) []byte {
	const (
		blank    = `"0000-00-00T00:00:00.000000000Z"`
		fraction = len(`"0000-00-00T00:00:00`)
	)
	start := len(dst)
	dst = slices.Grow(dst, len(blank))
	text := (*[len(blank)]byte)(dst[start : start+len(blank)])
	copy(text[:], blank)

	putPair(text[1:], uint32(year)/100)
	putPair(text[3:], uint32(year)%100)
	putPair(text[6:], uint32(month))
	putPair(text[9:], uint32(day))
	putPair(text[12:], uint32(seconds)/3600)
	putPair(text[15:], uint32(seconds)/60%60)
	putPair(text[18:], uint32(seconds)%60)

	end := fraction
	if nanosecond != 0 {
		n := uint32(nanosecond)
		putPair(text[21:], n/1e7)
		putPair(text[23:], n/1e5%100)
		putPair(text[25:], n/1e3%100)
		putPair(text[27:], n/10%100)
		text[29] = '0' + byte(n%10)
		end += len(".000000000")
		for text[end-1] == '0' {
			end--
		}
	}
	text[end] = 'Z'
	text[end+1] = '"'
	return dst[:start+end+2]
}

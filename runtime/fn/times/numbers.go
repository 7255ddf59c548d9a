package times

import "github.com/pipec-dev/pipec/runtime/internal/instant"

// Compiled formats call the functions here and in names.go. Those for a field of fixed width take exactly its bytes.
// The others take all the text that is left, and give back what follows the field. All give Invalid for a spelling
// that they do not know, and otherwise the same result as the general reader in reading.go.

// TwoDigits reads a number from least to most.
func TwoDigits(text string, least, most int32) int32 {
	ones := text[1] - '0'
	// A first byte that is no digit makes 100 or more.
	n := int32(text[0]-'0')*10 + int32(ones)
	if ones > 9 || n < least || n > most {
		return Invalid
	}
	return n
}

// FourDigits reads %Y.
func FourDigits(text string) int32 {
	a, b, c, d := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0'
	if a > 9 || b > 9 || c > 9 || d > 9 {
		return Invalid
	}
	return int32(a)*1000 + int32(b)*100 + int32(c)*10 + int32(d)
}

// ShortYear reads %y, as a year from 1969 to 2068.
func ShortYear(text string) int32 {
	year := TwoDigits(text, 0, 99)
	if year == Invalid {
		return Invalid
	}
	return nearestYear(year)
}

// nearestYear gives the year from 1969 to 2068 that ends in two digits.
func nearestYear(lastDigits int32) int32 { return 1969 + (lastDigits+31)%100 }

// DayOfYear reads the three digits of %j, and sets the month and the day in the year that f has.
func (f *Fields) DayOfYear(text string) (rest string) {
	number, rest := digits(text, 3)
	if f.Year == Invalid || len(text)-len(rest) < 3 || number < 1 {
		f.Day = Invalid
		return rest
	}
	year, month, day, _ := instant.Split(instant.Midnight(int(f.Year), 1, int(number)))
	f.Month = int32(month)
	f.Day = int32(day)
	if year != int(f.Year) {
		f.Day = Invalid
	}
	return rest
}

// Hour12 reads the two digits of %I, as an hour before noon.
func Hour12(text string) int32 {
	hour := TwoDigits(text, 1, 12)
	if hour == 12 {
		return 0
	}
	return hour
}

// digits reads as many digits as there are, up to limit. Without any it gives Invalid.
func digits(text string, limit int) (n int64, rest string) {
	i := 0
	for ; i < len(text) && i < limit && text[i]-'0' <= 9; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	if i == 0 {
		return Invalid, text
	}
	return n, text[i:]
}

// Padded reads a number from least to most, of one or two digits, that a space may precede, such as %e or %-m.
func Padded(text string, least, most int32) (n int32, rest string) {
	if text != "" && text[0] == ' ' {
		text = text[1:]
	}
	number, rest := digits(text, 2)
	if int32(number) < least || int32(number) > most {
		return Invalid, rest
	}
	return int32(number), rest
}

// PaddedHour12 reads %l, as an hour before noon.
func PaddedHour12(text string) (hour int32, rest string) {
	hour, rest = Padded(text, 1, 12)
	if hour == 12 {
		return 0, rest
	}
	return hour, rest
}

// lastDigitWorth has the nanoseconds that the last digit of a fraction stands for, by the number of digits.
var lastDigitWorth = [...]int64{1, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1}

// Fraction reads the digits after a second's point, and drops those after the ninth.
func Fraction(text string) (nanosecond int32, rest string) {
	n, rest := digits(text, 9)
	nanosecond = int32(n * lastDigitWorth[len(text)-len(rest)])
	for rest != "" && rest[0]-'0' <= 9 {
		rest = rest[1:]
	}
	return nanosecond, rest
}

// Epoch reads %s, from 1970 until the year 5138. It sets the date and Offset, and puts the whole time of day in Second.
func (f *Fields) Epoch(text string) (rest string) {
	unix, rest := digits(text, 12)
	if unix < 0 || len(text)-len(rest) == 12 {
		f.Year = Invalid
		return rest
	}
	year, month, day, seconds := instant.Split(unix)
	f.Date = Date{int32(year), int32(month), int32(day)}
	f.Second = int32(seconds)
	f.Offset = 0
	return rest
}

// Offset reads %z: Z, +0100, +01:00, or +01 at the end of the text.
func Offset(text string) (seconds int32, rest string) {
	switch {
	case text != "" && text[0] == 'Z':
		return 0, text[1:]
	case len(text) >= 5 && text[3] != ':':
		return signedOffset(text[0], TwoDigits(text[1:3], 0, 23), TwoDigits(text[3:5], 0, 59)), text[5:]
	case len(text) == 3:
		return signedOffset(text[0], TwoDigits(text[1:3], 0, 23), 0), ""
	case len(text) > 6 && text[6] == ':':
		return Invalid, text // seconds may follow
	}
	return ColonOffset(text)
}

// ColonOffset reads %:z: Z or +01:00.
func ColonOffset(text string) (seconds int32, rest string) {
	switch {
	case text != "" && text[0] == 'Z':
		return 0, text[1:]
	case len(text) >= 6 && text[3] == ':':
		return signedOffset(text[0], TwoDigits(text[1:3], 0, 23), TwoDigits(text[4:6], 0, 59)), text[6:]
	}
	return Invalid, text
}

func signedOffset(sign byte, hours, minutes int32) int32 {
	switch {
	case hours == Invalid || minutes == Invalid:
		return Invalid
	case sign == '+':
		return hours*3600 + minutes*60
	case sign == '-':
		return -hours*3600 - minutes*60
	}
	return Invalid
}

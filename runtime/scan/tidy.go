package scan

import (
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Tidy appends a value that Scan accepted, without its quirks: no whitespace, U+FFFD for each byte of
// invalid UTF-8, and a repeated key once, in its first place with its last value.
func Tidy(dst []byte, text string, quirks Quirks) []byte {
	if quirks&doubtfulKeys == 0 {
		return compact(dst, text, quirks)
	}
	json := lex.View(compact(make([]byte, 0, len(text)), text, quirks))
	var d deduplicator
	d.survey(json, 0)
	dst, _ = d.write(dst, json, 0)
	return dst
}

func compact(dst []byte, text string, quirks Quirks) []byte {
	start := 0
	for i := 0; i < len(text); {
		switch b := text[i]; {
		case b <= ' ':
			dst = append(dst, text[start:i]...)
			i = lex.SkipSpace(text, i)
			start = i
		case b == '"':
			end := lex.StringEnd(text, i)
			if quirks&badUTF8 != 0 && !utf8.ValidString(text[i:end]) {
				dst = append(dst, text[start:i]...)
				for _, r := range text[i:end] {
					dst = utf8.AppendRune(dst, r)
				}
				start = end
			}
			i = end
		default:
			i++
		}
	}
	return append(dst, text[start:]...)
}

// deduplicator removes repeated keys in two linear passes, survey and write, however deep the repeats lie.
type deduplicator struct {
	// replacement maps the start of a repeated key's first value to that of its last.
	replacement map[int]int
	// end maps the start of every value of a repeated key to its end, so that it can be skipped.
	end map[int]int
}

// survey notes the repeats in the value at i, and gives its end.
func (d *deduplicator) survey(json string, i int) int {
	opener := json[i]
	if opener != '{' && opener != '[' {
		return lex.ValueEnd(json, i)
	}
	type extent struct{ start, end int }
	first := map[string]extent{}
	for i++; json[i] != closerOf(opener); {
		if json[i] == ',' {
			i++
		}
		if opener == '[' {
			i = d.survey(json, i)
			continue
		}
		start := lex.StringEnd(json, i) + 1
		key := lex.KeyText(json[i : start-1])
		i = d.survey(json, start)
		earlier, repeated := first[key]
		if !repeated {
			first[key] = extent{start, i}
			continue
		}
		if d.end == nil {
			d.replacement = map[int]int{}
			d.end = map[int]int{}
		}
		d.replacement[earlier.start] = start
		d.end[earlier.start] = earlier.end
		d.end[start] = i
	}
	return i + 1
}

// write appends the value at i, and gives its end.
func (d *deduplicator) write(dst []byte, json string, i int) ([]byte, int) {
	opener := json[i]
	if d.end == nil || opener != '{' && opener != '[' {
		end := lex.ValueEnd(json, i)
		return append(dst, json[i:end]...), end
	}
	dst = append(dst, opener)
	for i++; json[i] != closerOf(opener); {
		if json[i] == ',' {
			i++
		}
		if opener == '[' {
			dst, i = d.write(lex.Separate(dst), json, i)
			continue
		}
		start := lex.StringEnd(json, i) + 1
		key := json[i : start-1]
		end, repeated := d.end[start]
		if !repeated {
			dst, i = d.write(lex.AppendKey(dst, key), json, start)
			continue
		}
		if last, isFirst := d.replacement[start]; isFirst {
			dst, _ = d.write(lex.AppendKey(dst, key), json, last)
		}
		i = end
	}
	return append(dst, closerOf(opener)), i + 1
}

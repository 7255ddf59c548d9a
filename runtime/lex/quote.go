package lex

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// unescaped gives the byte that a backslash and one character stand for, or 0 if JSON has no such escape.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// ShortEscape gives the byte that a backslash and this character stand for, or 0 if JSON has no such escape.
func ShortEscape(character byte) byte { return unescaped[character] }

// shortEscapes gives the character that is written after a backslash for a byte, or 0 if there is none.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// View gives the bytes as a string without copying. The string changes when they do, so whoever keeps
// it beyond the life of the buffer must clone it.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes is the opposite of View, for a callee that only reads.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// appendEscaped is AppendQuoted for any text.
func appendEscaped(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for whole := s; s != ""; {
		if len(s) >= 8 {
			// Appending all eight bytes and then shortening dst is quicker than a copy of the right length.
			word := Word(s)
			size := len(dst)
			dst = binary.LittleEndian.AppendUint64(dst, word)
			found := MarkSpecial(word)
			if found == 0 {
				s = s[8:]
				continue
			}
			plain := FirstMarked(found)
			dst = dst[:size+plain]
			s = s[plain:]
		} else if last := len(whole) - 8; last >= 0 && MarkSpecial(Word(whole[last:])) == 0 {
			// The last eight bytes need no escapes, so they are written as one word, over those already written.
			dst = binary.LittleEndian.AppendUint64(dst[:len(dst)+len(s)-8], Word(whole[last:]))
			break
		}
		switch b := s[0]; {
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(s)
			dst = utf8.AppendRune(dst, r)
			s = s[size:]
		case shortEscapes[b] != 0:
			dst = append(dst, '\\', shortEscapes[b])
			s = s[1:]
		case b >= ' ':
			dst = append(dst, b)
			s = s[1:]
		default:
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
			s = s[1:]
		}
	}
	return append(dst, '"')
}

// QuotedSize gives how many bytes AppendQuoted would append.
func QuotedSize(s string) int {
	size := len(`""`)
	for _, r := range s {
		switch {
		case r >= utf8.RuneSelf:
			size += utf8.RuneLen(r)
		case shortEscapes[r] != 0:
			size += len(`\n`)
		case r < ' ':
			size += len(`\u0000`)
		default:
			size++
		}
	}
	return size
}

// HasCodeEscape reports whether JSON may have a \u escape. Without one, only quotes, slashes and control
// characters can be written as anything but themselves.
func HasCodeEscape(json string) bool { return strings.Contains(json, `\u`) }

// AppendUnescaped appends the text that the body of a valid JSON string stands for.
func AppendUnescaped(dst []byte, body string) []byte {
	for {
		i := strings.IndexByte(body, '\\')
		if i < 0 {
			return append(dst, body...)
		}
		dst = append(dst, body[:i]...)
		if body[i+1] != 'u' {
			dst = append(dst, unescaped[body[i+1]])
			body = body[i+2:]
			continue
		}
		r := codeUnit(body[i:])
		body = body[i+6:]
		if utf16.IsSurrogate(r) && strings.HasPrefix(body, `\u`) {
			if pair := utf16.DecodeRune(r, codeUnit(body)); pair != utf8.RuneError {
				r = pair
				body = body[6:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
}

// codeUnit gives the number in the \uXXXX that escape starts with.
func codeUnit(escape string) rune {
	unit, _ := strconv.ParseUint(escape[2:6], 16, 16) // validated before
	return rune(unit)
}

// KeyText gives the text of a quoted key. It allocates only for a key with escapes.
func KeyText(quoted string) string {
	body := quoted[1 : len(quoted)-1]
	if strings.IndexByte(body, '\\') < 0 {
		return body
	}
	return View(AppendUnescaped(nil, body))
}

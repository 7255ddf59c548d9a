package parse

import (
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Audit is parse_audit. It takes one record of the Linux audit log: [node=N] type=T msg=audit(TIME:SERIAL): pairs.
func Audit(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_audit", v)
	if !ok {
		return value.Null()
	}
	head, rest, _ := strings.Cut(c.ValidText(text), "audit(")
	stamp, body, isClosed := strings.Cut(rest, ")")
	seconds, serial, hasSerial := strings.Cut(stamp, ":")
	// The kernel's own log has "audit: " before the type, and no "msg=".
	head = strings.TrimSuffix(strings.TrimPrefix(head, "audit: "), "msg=")
	node, kind, hasType := strings.Cut(head, "type=")
	hasNode := strings.HasPrefix(node, "node=")
	if !isClosed || !hasSerial || !hasType || (node != "" && !hasNode) {
		return c.Fail("parse_audit: the text does not start with type=… msg=audit(TIME:SERIAL)")
	}
	kind = strings.TrimSpace(kind)

	record := newPairs(c)
	if hasNode {
		record.put("node", value.String(strings.TrimSpace(node[len("node="):])))
	}
	record.put("type", value.String(kind))
	record.put("time", value.String(seconds))
	record.put("serial", value.String(serial))
	reader := auditReader{context: c, rest: strings.TrimPrefix(body, ":"), hasArguments: kind == "EXECVE" || kind == "1309"}
	reader.readPairs(&record, "")
	return record.done()
}

// auditReader reads the pairs behind a record's header.
type auditReader struct {
	context *value.Context
	rest    string
	// hasArguments is set where a0, a1 and so on are a program's arguments. Elsewhere they are numbers.
	hasArguments bool
}

// readPairs reads up to the word that ends with closer, or to the end if closer is empty.
// The words that are no pairs go into the field text.
func (r *auditReader) readPairs(record *pairs, closer string) {
	var words []string
	for isClosed := false; !isClosed && r.skipSpace(); {
		end := auditWordEnd(r.rest)
		key, text, isPair := strings.Cut(r.rest[:end], "=")
		afterKey := r.rest[min(len(key)+1, end):]
		// Old versions of PAM write (hostname=?, addr=?, terminal=cron res=success).
		key = strings.TrimPrefix(key, "(")
		switch {
		case isPair && strings.HasPrefix(text, `"`):
			// There are no escapes: a value with a quote in it is written in hexadecimal.
			text, r.rest, _ = strings.Cut(afterKey[1:], `"`)
			record.put(key, value.String(text))
		case closer == "" && key == "msg" && strings.HasPrefix(text, "'"):
			record.put(key, r.readGroup(afterKey[1:], "'"))
		case closer == "" && text == "{":
			record.put(key, r.readGroup(afterKey[1:], "}"))
		default:
			word := r.rest[:end]
			// Some shippers remove the 0x1D, which leaves res=success'UID="root".
			if closer != "" && strings.Contains(text, closer) {
				word = word[:end-len(text)+strings.Index(text, closer)+1]
			}
			r.rest = r.rest[len(word):]
			isClosed = closer != "" && strings.HasSuffix(word, closer)
			word = strings.TrimSuffix(word, closer)
			if isPair {
				r.putBare(record, key, word[end-len(text):])
			} else if word != "" {
				words = append(words, word)
			}
		}
	}
	if len(words) > 0 {
		record.put("text", value.String(strings.Join(words, " ")))
	}
}

// readGroup gives the record of the pairs at the start of text.
func (r *auditReader) readGroup(text, closer string) value.Value {
	r.rest = text
	group := newPairs(r.context)
	r.readPairs(&group, closer)
	return group.done()
}

// skipSpace reports whether a word follows. Control characters count as space, as does the 0x1D that stands
// before the names of the enriched format.
func (r *auditReader) skipSpace() bool {
	for r.rest != "" && r.rest[0] <= ' ' {
		r.rest = r.rest[1:]
	}
	return r.rest != ""
}

func auditWordEnd(text string) int {
	for i := range len(text) {
		if text[i] <= ' ' {
			return i
		}
	}
	return len(text)
}

// putBare adds a value that has no quotes, unless it is a placeholder such as ? or (null).
func (r *auditReader) putBare(record *pairs, key, text string) {
	text = strings.TrimSuffix(text, ",")
	if strings.HasSuffix(text, ")") && !strings.Contains(text, "(") {
		text = text[:len(text)-1]
	}
	if text == "?" || text == "(null)" || text == "(none)" {
		return
	}
	if r.mayBeHex(key) {
		text = r.decoded(key, text)
	}
	record.put(key, value.String(text))
}

// mayBeHex reports whether the field holds text that a user chose, which is written in quotes or else in hexadecimal.
func (r *auditReader) mayBeHex(key string) bool {
	switch key {
	case "acct", "cmd", "comm", "cwd", "data", "dir", "exe", "file", "grp", "key", "name", "new_group", "ocomm",
		"path", "proctitle", "profile", "root_dir", "sw", "vm", "watch":
		return true
	}
	return r.hasArguments && strings.HasPrefix(key, "a") && strings.Trim(key[1:], "0123456789[]") == ""
}

// decoded gives the text that hexadecimal digits encode. If that is not valid UTF-8, it gives the digits themselves.
func (r *auditReader) decoded(key, digits string) string {
	buffer := r.context.Buffer()
	text, err := hex.AppendDecode(*buffer, []byte(digits))
	*buffer = text
	if err != nil || !utf8.Valid(text) {
		return digits
	}
	for i, b := range text {
		switch {
		case b == 0 && key == "proctitle": // between arguments
			text[i] = ' '
		case b == 1 && key == "key": // between the keys of several rules
			text[i] = ','
		}
	}
	return lex.View(text)
}

package parse

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

const extensionKey = "extension"

var cefHeader = [...]string{"cef_version", "device_vendor", "device_product", "device_version", "signature_id", "name", "severity"}

// escapes gives what each byte stands for after a backslash, or 0 if the two stand for themselves.
type escapes [256]byte

var (
	headerEscapes    = escapes{'|': '|', '\\': '\\'}
	extensionEscapes = escapes{'|': '|', '\\': '\\', '=': '=', 'n': '\n', 'r': '\r'}
)

func (e *escapes) decode(c *value.Context, text string) value.Value {
	if strings.IndexByte(text, '\\') < 0 {
		return value.String(text)
	}
	buffer := c.Buffer()
	out := *buffer
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '\\' && i+1 < len(text) && e[text[i+1]] != 0 {
			i++
			b = e[text[i]]
		}
		out = append(out, b)
	}
	*buffer = out
	return value.String(lex.View(out))
}

// indexUnescaped is strings.IndexByte from a place, but passes over what a backslash escapes.
func indexUnescaped(text string, from int, wanted byte) int {
	for {
		distance := strings.IndexByte(text[from:], wanted)
		if distance < 0 {
			return -1
		}
		found := from + distance
		backslashes := 0
		for backslashes < distance && text[found-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return found
		}
		from = found + 1
	}
}

// cefMessage is a message cut into its parts, which still have their escapes.
type cefMessage struct {
	header    [len(cefHeader)]string
	extension string
}

// cut fills m from text. It fails, and reports false, if text has no header.
// What stands before "CEF:", such as a syslog header, is left out.
func (m *cefMessage) cut(c *value.Context, text string) bool {
	_, text, _ = strings.Cut(text, "CEF:")
	for i := range m.header {
		end := indexUnescaped(text, 0, '|')
		if end < 0 && i < len(m.header)-1 {
			c.Fail("parse_cef: the text has no CEF header of seven fields")
			return false
		}
		if end < 0 {
			end = len(text)
		}
		m.header[i] = text[:end]
		text = text[min(end+1, len(text)):]
	}
	m.extension = text
	return true
}

func (m *cefMessage) headerField(c *value.Context, i int) value.Value {
	return headerEscapes.decode(c, strings.TrimSpace(m.header[i]))
}

// pairs yields each key of the extension, and its value with the escapes still in it. A value ends only at
// the next key, since values have spaces, and often a = that is not escaped. Some devices put tabs between pairs.
func (m *cefMessage) pairs(yield func(key, escaped string) bool) {
	text := m.extension
	key, valueStart := "", 0
	for from := 0; ; {
		// An escaped = needs no test: the backslash before it is no part of a key.
		distance := strings.IndexByte(text[from:], '=')
		if distance < 0 {
			break
		}
		equals := from + distance
		from = equals + 1
		start := equals
		for start > 0 && isKeyByte[text[start-1]] {
			start--
		}
		if start == equals || start > 0 && text[start-1] != ' ' && text[start-1] != '\t' {
			continue
		}
		if key != "" {
			wantsMore := yield(key, text[valueStart:start-1])
			if !wantsMore {
				return
			}
		}
		key, valueStart = text[start:equals], from
	}
	if key != "" {
		yield(key, strings.TrimRight(text[valueStart:], " \r\n"))
	}
}

var isKeyByte = func() (table [256]bool) {
	for _, b := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-[]" {
		table[b] = true
	}
	return table
}()

func (m *cefMessage) extensionRecord(c *value.Context) value.Value {
	record := newPairs(c)
	for key, escaped := range m.pairs {
		record.put(key, extensionEscapes.decode(c, escaped))
	}
	return record.done()
}

// CEF is parse_cef.
func CEF(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_cef", v)
	if !ok {
		return value.Null()
	}
	var message cefMessage
	ok = message.cut(c, text)
	if !ok {
		return value.Null()
	}
	record := c.NewRecord()
	for i, name := range cefHeader {
		record.Put(name, message.headerField(c, i))
	}
	record.Put(extensionKey, message.extensionRecord(c))
	return record.Done()
}

// CEFPicker gives some fields of parse_cef's result without building it. It serves one goroutine.
type CEFPicker struct {
	parts value.Parts
	// header has the slot of each header field, and wholeExtension that of the extension as a record.
	header         [len(cefHeader)]int
	wholeExtension int
	extension      keySlots
}

// NewCEFPicker returns a picker for distinct paths of one or two keys.
func NewCEFPicker(wanted []scan.Path) *CEFPicker {
	p := &CEFPicker{parts: value.NewParts(len(wanted)), extension: newKeySlots(wanted, extensionKey)}
	top := newKeySlots(wanted)
	for i, name := range cefHeader {
		p.header[i] = top.of(name)
	}
	p.wholeExtension = top.of(extensionKey)
	return p
}

// Pick gives a value for each wanted path, good until the next Pick. It fails as CEF does.
func (p *CEFPicker) Pick(c *value.Context, v value.Value) []value.Value {
	p.parts.Reset(c)
	text, ok := c.Need("parse_cef", v)
	if !ok {
		return p.parts.Values
	}
	var message cefMessage
	ok = message.cut(c, c.ValidText(text))
	if !ok {
		return p.parts.Values
	}
	for i, slot := range p.header {
		if slot != unwanted {
			p.parts.Values[slot] = message.headerField(c, i)
		}
	}
	if p.wholeExtension != unwanted {
		p.parts.Values[p.wholeExtension] = message.extensionRecord(c)
	}
	if p.extension.isEmpty() {
		return p.parts.Values
	}
	hasRepeat := false
	for key, escaped := range message.pairs {
		slot := p.extension.of(key)
		if slot != unwanted {
			hasRepeat = hasRepeat || p.parts.Values[slot].Exists()
			p.parts.Values[slot] = extensionEscapes.decode(c, escaped)
		}
	}
	if hasRepeat {
		p.extension.fillLists(c, p.parts.Values, message.extensionRecord(c))
	}
	return p.parts.Values
}

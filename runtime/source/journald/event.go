package journald

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// unit gives the unit that an entry is from, or that systemd speaks of in it. Any process can write the fields
// without an underscore, so those count only from a trusted one.
func (e *entry) unit() string {
	about := ""
	if e.get("_PID") == "1" {
		about = e.get("UNIT")
	}
	if about == "" && e.get("_UID") == "0" {
		about = e.get("COREDUMP_UNIT")
	}
	if about != "" {
		return about
	}
	return e.get("_SYSTEMD_UNIT")
}

// unitFilter has globs of the units that are wanted. If it is empty, all entries are.
type unitFilter []string

var unitKinds = []string{".service", ".socket", ".device", ".mount", ".automount", ".swap", ".target", ".path", ".timer", ".slice", ".scope"}

// newUnitFilter takes a plain name for a service's, as systemctl does.
func newUnitFilter(units []string) (filter unitFilter, err error) {
	for _, unit := range units {
		glob := strings.ReplaceAll(unit, `\`, `\\`) // names have escapes such as \x2d
		if !strings.ContainsAny(unit, "*?[") && !slices.Contains(unitKinds, path.Ext(unit)) {
			glob += ".service"
		}
		_, err = path.Match(glob, "")
		if err != nil {
			return nil, fmt.Errorf("units has %q: %w", unit, err)
		}
		filter = append(filter, glob)
	}
	return filter, nil
}

func (f unitFilter) wants(unit string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(glob string) bool {
		matches, _ := path.Match(glob, unit) // the glob is valid
		return matches && unit != ""
	})
}

// appendRouting adds the members that are also the driver's fields to an unfinished object.
func (e *entry) appendRouting(json []byte, unit string) []byte {
	json = appendText(json, `"unit"`, unit)
	json = appendText(json, `"identifier"`, e.get("SYSLOG_IDENTIFIER"))
	priority := e.get("PRIORITY")
	if len(priority) == 1 && priority[0] >= '0' && priority[0] <= '7' {
		json = append(lex.AppendKey(json, `"priority"`), priority...)
	}
	return json
}

func appendText(json []byte, quotedKey, text string) []byte {
	if text == "" {
		return json
	}
	return lex.AppendQuoted(lex.AppendKey(json, quotedKey), text)
}

// appendEvent appends an entry's event. It sorts the entry's fields.
func (e *entry) appendEvent(json []byte, unit string) []byte {
	json = append(json, `{"time":"`...)
	json = time.UnixMicro(e.microseconds).UTC().AppendFormat(json, time.RFC3339Nano)
	json = append(json, `","message":`...)
	json = lex.AppendQuoted(json, e.get("MESSAGE"))
	json = appendText(json, `"host"`, e.get("_HOSTNAME"))
	json = e.appendRouting(json, unit)
	json = append(json, `,"fields":{`...)
	slices.SortStableFunc(e.fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	for rest := e.fields; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].name == rest[0].name {
			count++
		}
		json = appendField(json, rest[:count])
		rest = rest[count:]
	}
	return append(json, "}}"...)
}

// appendField adds the fields of one name: a list if there are several.
func appendField(json []byte, same []field) []byte {
	first := same[0]
	if first.name == "MESSAGE" && len(same) == 1 && lex.IsUTF8(first.content) {
		return json // the event's message has all of it
	}
	json = append(lex.AppendQuoted(lex.Separate(json), first.name), ':')
	if len(same) == 1 {
		return appendContent(json, first.content)
	}
	json = append(json, '[')
	for _, f := range same {
		json = appendContent(lex.Separate(json), f.content)
	}
	return append(json, ']')
}

func appendContent(json []byte, content string) []byte {
	if lex.IsUTF8(content) {
		return lex.AppendQuoted(json, content)
	}
	json = append(json, `{"base64":"`...)
	json = base64.StdEncoding.AppendEncode(json, lex.Bytes(content))
	return append(json, `"}`...)
}

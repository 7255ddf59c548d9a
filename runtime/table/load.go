package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/gaissmai/bart"

	"github.com/pipec-dev/pipec/runtime/charset"
	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/fn/core"
	"github.com/pipec-dev/pipec/runtime/fn/ip"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/csv"
	"github.com/pipec-dev/pipec/runtime/format/json"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/unpack"
	"github.com/pipec-dev/pipec/runtime/value"
)

// rows is one version of a table, with each row as JSON. Of a repeated key, the last row counts.
type rows struct {
	// exact is nil if the keys are networks.
	exact map[string]string
	// numbers has the rows whose key is a number in another spelling than its shortest, such as 1.0, by that value.
	numbers  map[value.Value]string
	networks bart.Table[string]
	// count is the number of distinct keys, and repeats that of the rows whose key an earlier row has.
	count, repeats int
	// isBlank says that the file has no text but white space, not even a header. A failed export often leaves that.
	isBlank bool
	// database, if it is set, takes the place of all the other fields.
	database Database
}

// forNumber gives the row whose key equals a number, however either is spelled.
func (r *rows) forNumber(c *value.Context, key value.Value) string {
	number, _ := key.Number()
	if !number.IsInteger() && !strings.ContainsAny(c.Encode(key), ".eE") {
		// An integer beyond 64 bits goes by its digits, since its float is that of its neighbours too.
		return r.exact[c.Encode(key)]
	}
	row, isFound := r.numbers[number]
	if isFound {
		return row
	}
	return r.exact[c.Encode(number)]
}

// loader is the format.Output that builds rows.
type loader struct {
	*rows
	key       string
	workspace event.Workspace
	event     event.Event
	// arena is the block that keep is filling.
	arena []byte
	err   error
}

func load(config Config, limits driver.Limits) (*rows, error) {
	file, err := os.Open(config.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(unpack.NewReader(file))
	if err != nil {
		return nil, err
	}
	if config.OpenDatabase != nil {
		database, err := config.OpenDatabase(content)
		return &rows{database: database}, err
	}
	text, err := decode(config.Encoding, lex.View(content))
	if err != nil {
		return nil, err
	}
	l := &loader{rows: &rows{numbers: map[value.Value]string{}}, key: config.Key}
	l.workspace.Table = scan.NewTable([]scan.Path{{config.Key}})
	l.workspace.Limits = value.Limits{EventSize: limits.EventSize, Depth: limits.Depth}
	if config.Match != "cidr" {
		l.exact = make(map[string]string, strings.Count(text, "\n"))
	}
	start := strings.TrimLeft(text, format.ByteOrderMark+" \t\r\n")
	l.isBlank = start == ""
	if strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		json.Format{}.Decode(text, 1, l)
	} else {
		csv.Format{}.Decode(text, 1, l)
	}
	return l.rows, l.err
}

// decode refuses a file with bytes that are not text, since a key that has them would never be found.
func decode(encoding charset.Encoding, content string) (string, error) {
	text, isDecoded := charset.Decode(encoding, content)
	text = format.TrimStart(text)
	switch {
	case charset.HasNUL(text):
		return "", errors.New(format.HasNUL)
	case !utf8.ValidString(text):
		return "", errors.New(`it is not UTF-8: set encoding to its own, such as "windows-1252", or save it as "CSV UTF-8"`)
	case isDecoded && charset.CountReplaced(text) > 0:
		return "", errors.New("it has bytes that are not valid in the table's encoding")
	}
	return text, nil
}

func (l *loader) Workspace() *event.Workspace { return &l.workspace }

func (l *loader) Event() *event.Event { return &l.event }

func (l *loader) Reject(_ string, line int64, reason string) {
	l.workspace.Release(event.Mark{})
	if l.err == nil {
		l.err = fmt.Errorf("line %d: %s", line, reason)
	}
}

// keep copies text into a block that many rows share, which saves an allocation for each. The blocks grow with the table.
func (l *loader) keep(text string) string {
	const smallestBlock, largestBlock = 4 << 10, 1 << 20
	if len(text) > cap(l.arena)-len(l.arena) {
		size := min(2*cap(l.arena)+smallestBlock, largestBlock)
		l.arena = make([]byte, 0, max(len(text), size))
	}
	l.arena = append(l.arena, text...)
	return lex.View(l.arena[len(l.arena)-len(text):])
}

// Accept leaves out a row whose key is blank.
func (l *loader) Accept(_ string, line int64) {
	defer l.workspace.Release(event.Mark{})
	key, _ := l.workspace.Label(l.event.Get(0))
	var isRepeat bool
	key = strings.TrimSpace(key)
	switch {
	case l.err != nil:
		return
	case !l.event.Get(0).Exists():
		l.Reject("", line, fmt.Sprintf("there is no column %q, only %s", l.key, l.workspace.Encode(core.Keys(&l.workspace.Context, l.event.This()))))
		return
	case key == "":
		return
	case l.exact != nil:
		isRepeat = l.addExact(l.keep(key), l.keep(l.event.JSON))
	default:
		network, ok := ip.Network(key)
		if !ok {
			l.Reject("", line, fmt.Sprintf("the value in column %q is neither a network nor an address", l.key))
			return
		}
		l.networks.Insert(network, l.keep(l.event.JSON))
		isRepeat = l.networks.Size() == l.count
	}
	if isRepeat {
		l.repeats++
	} else {
		l.count++
	}
}

// addExact keeps a row under its key's text, and if that spells a number, under the number too.
func (l *loader) addExact(key, row string) (isRepeat bool) {
	before := len(l.exact)
	l.exact[key] = row
	end, status := lex.Number(key+" ", 0)
	if status != lex.Clean || end != len(key) {
		return len(l.exact) == before
	}
	number, _ := value.JSON(key).Number()
	switch {
	case math.IsInf(number.Float64(), 0):
	case l.workspace.Encode(number) == key:
		delete(l.numbers, number) // the last row counts
	default:
		l.numbers[number] = row
	}
	return len(l.exact) == before
}

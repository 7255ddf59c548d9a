// Package ready has the fixtures of the OCSF parsers in this folder, for tests and the benchmark.
package ready

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

//go:embed testdata/ocsf
var files embed.FS

// Fixture is sample input for one parser.
type Fixture struct {
	// Parser is the NAME of ready.ocsf.NAME.
	Parser  string
	Records []Record
}

// Record is a line of input that gives an event, or several if it is an envelope.
type Record struct {
	// Header has the lines that stand between the record before and this one, each with its line end.
	Header string
	Text   string
}

// Fixtures gives all of them, sorted by parser.
func Fixtures() []Fixture {
	names, _ := fs.Glob(files, "testdata/ocsf/*.log") // the pattern is valid
	var all []Fixture
	for _, name := range names {
		content, _ := files.ReadFile(name) // it is embedded
		all = append(all, Fixture{Parser: strings.TrimSuffix(path.Base(name), ".log"), Records: records(string(content))})
	}
	return all
}

func records(content string) []Record {
	var all []Record
	var header string
	for line := range strings.Lines(content) {
		if isHeader(line) {
			header += line
			continue
		}
		all = append(all, Record{Header: header, Text: strings.TrimRight(line, "\r\n")})
		header = ""
	}
	return all
}

// flowColumns matches the line that names the columns of a flow log.
var flowColumns = regexp.MustCompile(`^[a-z -]*\b(srcaddr|interface-id)\b[a-z -]*\s*$`)

func isHeader(line string) bool {
	return strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "" || flowColumns.MatchString(line)
}

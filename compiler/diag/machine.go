package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

type jsonPlace struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

type jsonDiagnostic struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	jsonPlace
	Help  string      `json:"help"`
	Notes []jsonPlace `json:"notes,omitempty"`
	Fix   []jsonEdit  `json:"fix,omitempty"`
}

type jsonEdit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
	Text      string `json:"text"`
}

// WriteJSON writes one object on a line for each diagnostic.
func (l List) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, d := range l {
		line := jsonDiagnostic{Severity: d.Severity, Code: d.Code, jsonPlace: jsonPlace{d.Pos.File, d.Pos.Line, d.Pos.Column, d.Message}, Help: d.Help}
		for _, note := range d.Notes {
			line.Notes = append(line.Notes, jsonPlace{note.Pos.File, note.Pos.Line, note.Pos.Column, note.Message})
		}
		for _, edit := range d.Fix {
			line.Fix = append(line.Fix, jsonEdit{edit.Start.File, edit.Start.Line, edit.Start.Column, edit.End.Line, edit.End.Column, edit.Text})
		}
		err := encoder.Encode(line)
		if err != nil {
			return err
		}
	}
	return nil
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// WriteGitHub writes annotations for a GitHub Actions workflow.
func (l List) WriteGitHub(w io.Writer) error {
	for _, d := range l {
		text := d.Message
		for _, note := range d.Notes {
			text += fmt.Sprintf("\nnote: %s: %s", note.Pos, note.Message)
		}
		if d.Help != "" {
			text += "\nhelp: " + d.Help
		}
		_, err := fmt.Fprintf(w, "::%s file=%s,line=%d,col=%d,title=%s::%s\n",
			d.Severity, escapeProperty(d.Pos.File), d.Pos.Line, d.Pos.Column, d.Code, escapeData(text))
		if err != nil {
			return err
		}
	}
	return nil
}

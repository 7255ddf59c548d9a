package expr

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

var optionalText = types.Of(model.String | model.Null)

// checkPairSyntax checks the separator and the assign of parse_kv.
func (t *typer) checkPairSyntax(args []value) {
	marks := []string{"", "="}
	for i, arg := range args {
		marks[i], _ = arg.constantText()
		if marks[i] == "" {
			t.errorf(diag.TypeMismatch, arg.at, "the separator and the assign of parse_kv cannot be empty").Help =
				"write what stands between the pairs, and then what follows a key, as in parse_kv(s, ' ', ':')"
			return
		}
	}
	separator, assign := marks[0], marks[1]
	if separator != "" && strings.Contains(assign, separator) {
		t.errorf(diag.TypeMismatch, args[0].at, "the separator %q would also split %q, so parse_kv finds no pair", separator, assign).Help =
			"write what stands between the pairs first, and then what follows a key, as in parse_kv(s, ',', '=')"
	}
}

// cells gives the result of parse_csv. A row may have fewer cells than there are names.
func (t *typer) cells(args []value) *types.Type {
	const namesAt = 2
	if len(args) <= namesAt {
		return types.ListOf(types.Of(model.String))
	}
	names := args[namesAt]
	record := types.Closed(&types.Cause{
		Reason: "parse_csv is given no such name",
		Note:   diag.Note{Pos: t.pos(names.at), Message: "the names are here"},
	})
	literal, _ := names.constant()
	elements, _ := types.Elements(literal)
	areTexts := true
	for _, element := range elements {
		name, isText := types.Unquote(element)
		areTexts = areTexts && isText
		if record.Knows(name) {
			t.errorf(diag.TypeMismatch, names.at, "parse_csv has the name %q twice", name).Help = "rename one, or write '' to skip its cell"
			return types.Unknown
		}
		if name != "" {
			record = record.With(name, optionalText)
		}
	}
	if !areTexts || record.Names() == nil {
		t.errorf(diag.TypeMismatch, names.at, "the names of parse_csv must be a list of quoted strings, with one that is not empty").Help =
			"write parse_csv(s, ',', ['time', '', 'user']), where '' skips a cell"
		return types.Unknown
	}
	return record
}

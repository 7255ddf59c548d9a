package ir

import (
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/grok"
	"github.com/pipec-dev/pipec/compiler/model"
)

// capturesOf takes an operand that is a call of parse_grok, alone or before `?? {}`. It gives a call that has the
// same fields, and their keys in order. For any other operand the keys are nil.
func capturesOf(node model.Node) (call model.Node, keys []string) {
	fallback, _ := node.(model.Binary)
	right, _ := fallback.Right.(model.Const)
	record, isRecord := fallback.Right.(model.RecordOf)
	isQuiet := fallback.Op == "??" && (right.JSON == "{}" || isRecord && len(record.Keys) == 0)
	if isQuiet {
		node = fallback.Left
	}
	parse, _ := node.(model.Call)
	if parse.Name != "parse_grok" || isQuiet && canFail(parse.Args[0]) {
		return nil, nil
	}
	if isQuiet {
		parse.Name = function.GrokOrNull.Name
	}
	return parse, grok.FromNode(parse.Args[1]).Keys()
}

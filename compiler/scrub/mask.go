package scrub

import (
	"regexp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
)

// maskText matches the JSON of the constants that people put in the place of a secret.
var maskText = regexp.MustCompile(`(?i)\*\*\*|###|xxx|redacted|^\W+(masked|hidden|scrubbed|censored)\W+$`)

// masks reports whether a step computes a hash or a text such as *** for a field or a local. The steps may put that in
// the place of a secret in more ways than can be followed, so all that they overwrite then counts as hidden.
func masks(step model.Step) bool {
	switch step.(type) {
	case *model.Set, *model.Let, *model.Merge:
		return slices.ContainsFunc(nodesOf(expressionsOf(step)), isMask)
	}
	return false
}

func isMask(node model.Node) bool {
	switch node := node.(type) {
	case model.Const:
		return maskText.MatchString(node.JSON)
	case model.Call:
		return expr.RowOf(node).Hashes
	}
	return false
}

package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

var hashFunctions = []string{"hmac_sha256", "sha256", "sha1", "md5"}

// refuseClearCopies reports a field that a map hashes, since unmapped would have it in clear.
func (t *typer) refuseClearCopies(step *model.OCSF, event *types.Type) {
	for _, entry := range step.Map {
		for _, path := range hashedFields(entry.Value.Root, false) {
			isShown := slices.ContainsFunc(step.Map, func(other model.Assignment) bool { return mayCopy(other.Value.Root, path) })
			if isShown || path[0].Key == tag || event.Get(path).Gone != nil {
				continue
			}
			name := types.PathText(path)
			t.errorf(diag.Schema, entry.Value.Source.Pos, "the map hashes %s, but unmapped would keep it in clear", name).Help = fmt.Sprintf(
				"hash it in a step before, {set: %[1]q: %[2]q}, and map %[1]q\nif it is no secret, compute the hash in a let step, and map the local", name, entry.Value.Source.Value)
			break
		}
	}
}

// hashedFields gives the fields of the event that an expression reads inside a hash function.
func hashedFields(node model.Node, isHashed bool) (paths []model.Path) {
	switch node := node.(type) {
	case model.Field:
		if isHashed && node.Root == model.Event && len(node.Path) > 0 {
			return []model.Path{node.Path}
		}
	case model.Call:
		isHashed = isHashed || slices.Contains(hashFunctions, node.Name)
		// A function such as map hands the elements of its list to a predicate that may hash them.
		isHashed = isHashed || slices.ContainsFunc(node.Args, hashesElements)
	}
	for _, part := range expr.Operands(node) {
		paths = append(paths, hashedFields(part, isHashed)...)
	}
	return paths
}

// hashesElements reports whether an argument is a predicate that gives a hash, or a record with one.
func hashesElements(argument model.Node) bool {
	predicate, isPredicate := argument.(model.Predicate)
	return isPredicate && givesHash(predicate.Body)
}

func givesHash(node model.Node) bool {
	switch node := node.(type) {
	case model.Call:
		return slices.Contains(hashFunctions, node.Name) || slices.ContainsFunc(node.Args, givesHash)
	case model.RecordOf:
		return slices.ContainsFunc(node.Values, givesHash)
	}
	return false
}

// mayCopy reports whether an expression may give a field as it is, which shows that the field is no secret.
func mayCopy(node model.Node, path model.Path) bool {
	switch node := node.(type) {
	case model.Field:
		return node.Root == model.Event && slices.Equal(node.Path, path)
	case model.Binary:
		return node.Op == "??" && (mayCopy(node.Left, path) || mayCopy(node.Right, path))
	}
	return false
}

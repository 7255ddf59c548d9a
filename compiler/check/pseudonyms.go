package check

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// An ocsf step puts every field that its map does not copy into unmapped. So a map that takes the hash of a field
// would send the field itself too. This file finds those fields, also where the hash is computed in an earlier step.

// origin is a field of the event that a value is computed from.
type origin struct {
	path model.Path
	// isHashed says that the field passes through a hash function on its way into the value.
	isHashed bool
}

// derivation says that a local or a field, the holder, has been computed from a field that the event may still have.
type derivation struct {
	holder model.Field
	origin
	// isOneOfSeveral says that other fields or locals went into the holder too.
	isOneOfSeveral bool
}

// derivations has all the origins of the locals, and only the hashed origins of the event's fields.
// Streams share the elements, which are never modified.
type derivations []*derivation

// refuseClearCopies reports each entry of a map that takes the hash of a field which unmapped would keep in clear.
// A value that the map also copies as it is counts as no secret.
func (t *typer) refuseClearCopies(step *model.OCSF, s stream) {
	isCopied := func(field model.Field) bool {
		return slices.ContainsFunc(step.Map, func(entry model.Assignment) bool { return mayCopy(entry.Value.Root, field) })
	}
	isLeaked := func(from origin) bool {
		return from.isHashed && from.path[0].Key != sourceTypeKey && s.Event.Get(from.path).Gone == nil && !isCopied(model.Field{Path: from.path})
	}
	for _, entry := range step.Map {
		origins := s.derivations.originsOf(entry.Value.Root, false, isCopied)
		i := slices.IndexFunc(origins, isLeaked)
		if i < 0 {
			continue
		}
		name := types.PathText(origins[i].path)
		mistake := t.errorf(diag.Schema, entry.Value.Source.Pos, "the map takes a hash of %[1]s, but unmapped would keep %[1]s in clear", name)
		mistake.Help = fmt.Sprintf("compute the hash in a step before, with let or set, and then {drop: [%[1]q]}\n"+
			"if it is no secret, say so with {set: %[1]q: %[1]q} in place of the drop", name)
	}
}

// originsOf gives the fields of the event that an expression is computed from. isHashed says that the expression is
// itself inside a hash function. A field or a local for which isPublic is true has no origins.
func (known derivations) originsOf(node model.Node, isHashed bool, isPublic func(model.Field) bool) (origins []origin) {
	switch node := node.(type) {
	case model.Field:
		if isHashed && isPublic(node) {
			return nil
		}
		if node.Root == model.Event && len(node.Path) > 0 {
			origins = append(origins, origin{node.Path, isHashed})
		}
		for _, from := range known.held(node) {
			origins = append(origins, origin{from.path, isHashed || from.isHashed})
		}
	case model.Call:
		// A function such as map hands the elements of its list to a predicate that may hash them.
		isHashed = isHashed || expr.RowOf(node).Hashes || slices.ContainsFunc(node.Args, hashesElements)
	}
	for _, operand := range expr.Operands(node) {
		for _, from := range known.originsOf(operand, isHashed, isPublic) {
			if !slices.ContainsFunc(origins, from.equals) {
				origins = append(origins, from)
			}
		}
	}
	return origins
}

// held gives the origins of the value in a local or a field. Where it reads a part of a value that was computed from
// several fields, nobody can tell which of those the part came from, so only the hashed ones count.
func (known derivations) held(field model.Field) (origins []origin) {
	for _, each := range known {
		holder := each.holder
		overlaps := holder.Root == field.Root && (field.Path.HasPrefix(holder.Path) || holder.Path.HasPrefix(field.Path))
		isUncertain := each.isOneOfSeveral && len(field.Path) > len(holder.Path)
		if overlaps && (each.isHashed || !isUncertain) {
			origins = append(origins, each.origin)
		}
	}
	return origins
}

func (o origin) equals(other origin) bool {
	return o.isHashed == other.isHashed && slices.Equal(o.path, other.path)
}

func nothingIsPublic(model.Field) bool { return false }

// after gives the derivations that hold after the changes of one step.
func (known derivations) after(changes []change) derivations {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.value == nil })
	next := slices.DeleteFunc(slices.Clone(known), func(earlier *derivation) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return c.root == earlier.holder.Root && earlier.holder.Path.HasPrefix(c.path) })
	})
	for _, c := range changes {
		for _, from := range known.originsOf(c.value, false, nothingIsPublic) {
			if from.isHashed || c.root == model.Local {
				next = append(next, &derivation{model.Field{Root: c.root, Path: c.path}, from, readsSeveral(c.value)})
			}
		}
	}
	// The clear value is now also wherever the step has copied or moved it.
	var copies derivations
	for _, each := range next {
		for _, c := range changes {
			copied, isField := c.value.(model.Field)
			if isField && c.root == model.Event && copied.Root == model.Event && each.path.HasPrefix(copied.Path) && !slices.Equal(copied.Path, c.path) {
				moved := slices.Concat(c.path, each.path[len(copied.Path):])
				copies = append(copies, &derivation{each.holder, origin{moved, each.isHashed}, each.isOneOfSeveral})
			}
		}
	}
	next = slices.DeleteFunc(next, func(each *derivation) bool {
		return slices.ContainsFunc(changes, func(c change) bool { return known.settles(c, each.path) })
	})
	return append(next, copies...)
}

// readsSeveral reports whether an expression reads more than one field or local.
func readsSeveral(node model.Node) bool {
	read := map[string]bool{}
	return expr.Contains(node, func(part model.Node) bool {
		field, isField := part.(model.Field)
		if isField && field.Root != model.Element {
			read[expr.Canonical(field)] = true
		}
		return len(read) > 1
	})
}

// settles reports whether a change ends the worry about a clear field. It does if it overwrites the field with
// something that does not show its value, or assigns the field to itself, by which a spec says that it is no secret.
func (known derivations) settles(c change, clear model.Path) bool {
	if c.root != model.Event || !clear.HasPrefix(c.path) {
		return false
	}
	field, isField := c.value.(model.Field)
	if isField && field.Root == model.Event && slices.Equal(field.Path, c.path) {
		return true
	}
	return !slices.ContainsFunc(known.originsOf(c.value, false, nothingIsPublic), origin{path: clear}.equals)
}

// stillIn forgets the fields that a step has removed, since a later step may bring another field of the same name.
func (known derivations) stillIn(event *types.Type) derivations {
	return slices.DeleteFunc(slices.Clone(known), func(each *derivation) bool { return event.Get(each.path).Gone != nil })
}

// withoutLocals gives the derivations that outlast a parser or a pipeline.
func (known derivations) withoutLocals() derivations {
	return slices.DeleteFunc(slices.Clone(known), func(each *derivation) bool { return each.holder.Root == model.Local })
}

// joinDerivations gives the derivations of any of the streams, each once.
func joinDerivations(streams []stream) (all derivations) {
	seen := map[*derivation]bool{}
	for _, s := range streams {
		for _, each := range s.derivations {
			if !seen[each] {
				all = append(all, each)
			}
			seen[each] = true
		}
	}
	return all
}

// hashesElements reports whether an argument is a predicate that gives a hash, or a record with one.
func hashesElements(argument model.Node) bool {
	predicate, isPredicate := argument.(model.Predicate)
	return isPredicate && givesHash(predicate.Body)
}

func givesHash(node model.Node) bool {
	switch node := node.(type) {
	case model.Call:
		return expr.RowOf(node).Hashes || slices.ContainsFunc(node.Args, givesHash)
	case model.RecordOf:
		return slices.ContainsFunc(node.Values, givesHash)
	}
	return false
}

// mayCopy reports whether an expression may give a field or a local unchanged.
func mayCopy(node model.Node, field model.Field) bool {
	switch node := node.(type) {
	case model.Field:
		return node.Root == field.Root && slices.Equal(node.Path, field.Path)
	case model.Binary:
		return node.Op == "??" && (mayCopy(node.Left, field) || mayCopy(node.Right, field))
	}
	return false
}

package expr

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// locals are the local variables that have been defined so far in a scope.
type locals struct {
	// types is a record with a field for each, by its ID. It is nil while there are none.
	types  *types.Type
	latest *definition
}

// definition is one local, in a linked list from the latest to the earliest. Scopes share the tail of the list.
type definition struct {
	*model.Binding
	// end says why the local cannot be read any more, such as EndsWithBranch. It is empty while the local can be read.
	end     string
	earlier *definition
}

func (l locals) withType(id string, typ *types.Type) locals {
	if l.types == nil {
		l.types = types.OpenRecord
	}
	l.types = l.types.With(id, typ)
	return l
}

// find prefers a local that can be read to one that has ended. It gives nil if none has the name.
func (l locals) find(name string) (found *definition) {
	for d := l.latest; d != nil; d = d.earlier {
		if d.Name.Value == name && d.end == "" {
			return d
		}
		if d.Name.Value == name && found == nil {
			found = d
		}
	}
	return found
}

func (l locals) names() (names []string) {
	for d := l.latest; d != nil; d = d.earlier {
		if d.end == "" && !slices.Contains(names, "$"+d.Name.Value) {
			names = append(names, "$"+d.Name.Value)
		}
	}
	slices.Reverse(names)
	return names
}

// WithLocal gives the scope after a local has been defined.
func (s Scope) WithLocal(binding *model.Binding, typ *types.Type) Scope {
	s.locals = s.locals.withType(binding.ID, typ)
	s.locals.latest = &definition{Binding: binding, earlier: s.locals.latest}
	return s
}

// HasLocal reports whether $name can be read.
func (s Scope) HasLocal(name string) bool {
	found := s.locals.find(name)
	return found != nil && found.end == ""
}

// The reasons why a local can no longer be read.
const (
	EndsWithBranch  = "it ends with its branch"
	EndsAtSummarize = "it ends at summarize"
)

// WithLocalsOf gives s with the locals of an earlier scope in place of its own. The locals that the inner scopes have
// defined since then are remembered as ended, for a good message: end completes the sentence "$x cannot be here: ".
func (s Scope) WithLocalsOf(earlier Scope, end string, inner ...Scope) Scope {
	s.locals = earlier.locals
	for _, scope := range inner {
		for d := scope.locals.latest; d != nil && d != earlier.locals.latest; d = d.earlier {
			s.locals.latest = &definition{Binding: d.Binding, end: end, earlier: s.locals.latest}
		}
	}
	return s
}

// local reads $name.
func (t *typer) local(name string, at span, scope Scope) value {
	found := scope.locals.find(name[len("$"):])
	switch {
	case found != nil && found.end == "":
		t.Uses.readLocal(found.Binding)
		return value{node: found.Field(), typ: scope.locals.types.Field(found.ID), at: at}
	case found != nil:
		t.Uses.readLocal(found.Binding)
		mistake := t.errorf(diag.UnknownName, at, "%s cannot be here: %s", name, found.end)
		mistake.Help = "define it outside the branch, with c ? a : b for a choice; or keep the value in a field, with set"
		if found.end == EndsAtSummarize {
			mistake.Help = fmt.Sprintf("keep it in the summary, with an aggregate such as %s: \"first(%s)\"", found.Name.Value, name)
		}
		mistake.Notes = []diag.Note{{Pos: found.Name.Pos, Message: "it is defined here"}}
	case scope.isLost:
	default:
		t.advise(t.errorf(diag.UnknownName, at, "there is no %s", name), t.localAdvice(name, at, scope))
	}
	return invalid(at)
}

func (t *typer) localAdvice(name string, at span, scope Scope) advice {
	bare := name[len("$"):]
	_, isParameter := t.parameters[bare]
	known := append(scope.locals.names(), "$meta", "$raw")
	nearest, isNear := diag.Nearest(name, known)
	switch {
	case isParameter:
		return advice{changes: t.replace(at, bare), more: "a parameter has no $: write " + bare}
	case isNear:
		return advice{changes: t.correct(at, name, nearest, nearest), more: fmt.Sprintf("did you mean %s?", nearest)}
	case t.parameters != nil:
		return advice{help: "a function cannot see the locals of its caller: pass it as an argument"}
	}
	return advice{help: fmt.Sprintf("define it in an earlier step, with {let: {%s: …}}; here there are %s\nto read a field of that name, write this[%q]",
		bare, types.ShowValues(known, ", "), name)}
}

// refuseForgottenSign reports a local that is read without its $: a bare name that is a local, and no known field.
func (t *typer) refuseForgottenSign(name string, at span, scope Scope) (isRefused bool) {
	if !scope.HasLocal(name) || scope.Event.Knows(name) || scope.Event == types.Unknown || t.isDefinedFromField(name, scope) {
		return false
	}
	t.Uses.readLocal(scope.locals.find(name).Binding)
	mistake := t.errorf(diag.UnknownField, at, "%s would be read as a field, but it is the name of a local", name)
	t.advise(mistake, advice{changes: t.replace(at, "$"+name), more: fmt.Sprintf("write $%[1]s\nfor a field of that name, write this.%[1]s", name)})
	return true
}

// isDefinedFromField is true of `let: user: "lower(user)"`, which shows that the event has a field of the local's name.
func (t *typer) isDefinedFromField(name string, scope Scope) bool {
	return Contains(scope.locals.find(name).Value.Root, func(node model.Node) bool {
		field, _ := node.(model.Field)
		return field.Root == model.Event && len(field.Path) > 0 && field.Path[0].Key == name
	})
}

package emit

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

// draft has the names of an event.Draft and its slots.
type draft struct {
	name  string
	slots []string
	// byPath has the name of each slot by its quoted keys, and paths has the entries of the list that NewDraft takes.
	byPath map[string]string
	paths  []jen.Code
	// mappers has the name of the ocsf.Mapper of each ocsf step that reads the draft.
	mappers            map[*ir.Mapping]string
	mapperDeclarations []jen.Code
}

func (s *scope) onDraft(method string, args ...jen.Code) *jen.Statement {
	return jen.Id(s.currentDraft().name).Dot(method).Call(args...)
}

func (s *scope) currentDraft() *draft {
	if s.draft == nil {
		s.draft = &draft{name: s.local(s.role, "draft"), byPath: map[string]string{}, mappers: map[*ir.Mapping]string{}}
	}
	return s.draft
}

// slot gives the constant for a path in the current draft.
func (s *scope) slot(path model.Path) jen.Code {
	d := s.currentDraft()
	id := fmt.Sprintf("%q", path.Keys())
	if d.byPath[id] == "" {
		name := s.local(append([]string{s.role, "slot"}, path.Keys()...)...)
		d.byPath[id] = name
		d.slots = append(d.slots, name)
		d.paths = append(d.paths, keyed(name, jen.Values(literals(path.Keys())...)))
	}
	return jen.Id(d.byPath[id])
}

func (s *scope) declareDraft() {
	paths := jen.Nil()
	if len(s.draft.slots) > 0 {
		s.setup = append(s.setup, enumeration(s.draft.slots, jen.Qual(eventPackage, "Slot")))
		paths = jen.Index().Qual(scanPackage, "Path").Add(lines(s.draft.paths...))
	}
	s.setup = append(s.setup, jen.Id(s.draft.name).Op(":=").Add(onWorker("NewDraft", paths)))
	s.setup = append(s.setup, s.draft.mapperDeclarations...)
}

// enumeration numbers some constants from 0.
func enumeration(names []string, goType jen.Code) jen.Code {
	constants := []jen.Code{jen.Id(names[0]).Add(goType).Op("=").Iota()}
	for _, name := range names[1:] {
		constants = append(constants, jen.Id(name))
	}
	return jen.Const().Defs(constants...)
}

// pick declares the worker's picker for a Pick, with a constant for the index of each wanted part, and gives its call.
func (s *scope) pick(pick *ir.Pick) jen.Code {
	row, _ := function.Lookup(pick.Function)
	picksColumns := row.Picker.Depth == 0
	var names []string
	var entries []jen.Code
	for _, path := range pick.Wanted {
		words := path.Keys()
		entry := jen.Values(literals(words)...)
		switch {
		case picksColumns:
			words = []string{"column", strconv.Itoa(path[0].Index)}
			entry = jen.Lit(path[0].Index)
		case row.Picker.GivesWhole && len(words) == 0:
			words = []string{"whole"}
		case row.Picker.GivesWhole && words[0] == "":
			words = []string{"matched"}
		}
		name := s.local(append([]string{s.nameOf(pick.Local)}, words...)...)
		names = append(names, name)
		entries = append(entries, keyed(name, entry))
	}
	s.pickIndexes[pick] = names
	s.setup = append(s.setup, enumeration(names, jen.Null()))

	wanted := jen.Index().Qual(scanPackage, "Path")
	if picksColumns {
		wanted = jen.Index().Int()
	}
	arguments := append([]jen.Code{wanted.Add(lines(entries...))}, s.arguments(row.Params[1:], pick.Settings)...)
	picker := s.keep(s.qual(row.Package, row.Picker.Constructor).Call(arguments...), s.nameOf(pick.Local), "picker")
	return jen.Id(picker).Dot("Pick").Call(s.context(), s.value(pick.Text))
}

package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

const ocsfFolder = "step/ocsf"

func (s *scope) give(give *ir.Give) jen.Code {
	mapper := jen.Id(s.mapper(give.Mapping))
	index := jen.Lit(give.Attribute)
	name := comment("%s", dotted(give.Mapping.Attributes[give.Attribute].Path))
	if give.From != nil {
		return mapper.Dot("Copy").Call(index, s.slot(give.From)).Add(name)
	}
	return mapper.Dot("Set").Call(index, s.value(give.Value)).Add(name)
}

func dotted(path model.Path) string { return strings.Join(path.Keys(), ".") }

// mapper names the worker's ocsf.Mapper for a step. It is declared after the draft that it reads.
func (s *scope) mapper(mapping *ir.Mapping) string {
	d := s.currentDraft()
	step := mapping.Step
	if d.mappers[mapping] != "" {
		return d.mappers[mapping]
	}
	name := s.local("to", step.Class.Value)
	d.mappers[mapping] = name

	settings := []jen.Code{keyed("Class", jen.Lit(step.Class.Value))}
	switch {
	case step.OrBaseEvent:
		settings = append(settings, keyed("OrBaseEvent", jen.True()))
	case step.Known != nil:
		settings = append(settings, keyed("Form", s.qual(ocsfFolder, "Known")))
	case !step.HasMap:
		settings = append(settings, keyed("Form", s.qual(ocsfFolder, "Open")))
	}
	if step.HasUnmapped {
		settings = append(settings, keyed("HasUnmapped", jen.True()))
	}
	if mapping.TimeOrNow {
		settings = append(settings, keyed("TimeOrNow", jen.True()))
	}
	var attributes []jen.Code
	for _, attribute := range mapping.Attributes {
		attributes = append(attributes, s.mapped(attribute))
	}
	settings = append(settings,
		keyed("Tag", s.slot(model.Path{{Key: "source_type"}})),
		keyed("Attributes", jen.Index().Add(s.qual(ocsfFolder, "Attribute"), lines(attributes...))))
	plan := s.qual(ocsfFolder, "Plan").Add(lines(settings...))
	mapper := s.qual(ocsfFolder, "NewMapper").Call(jen.Op("&").Id("w").Dot("Workspace"), jen.Id(d.name), plan)
	d.mapperDeclarations = append(d.mapperDeclarations, jen.Id(name).Op(":=").Add(mapper))
	return name
}

func (s *scope) mapped(attribute ir.Mapped) jen.Code {
	settings := []jen.Code{keyed("Path", jen.Lit(dotted(attribute.Path)))}
	if attribute.Constant != "" {
		settings = append(settings, keyed("Constant", raw(attribute.Constant)))
	}
	if attribute.From != nil {
		settings = append(settings, keyed("Copies", jen.True()), keyed("From", s.slot(attribute.From)))
	}
	if attribute.IsProved {
		settings = append(settings, keyed("IsProved", jen.True()))
	}
	return jen.Values(settings...)
}

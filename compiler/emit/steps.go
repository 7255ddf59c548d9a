package emit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/scrub"
)

// step writes a step that has code of its own in the runtime. args are its operands, printed.
func (s *scope) step(b *block, step model.Step, operands []model.Node, args []jen.Code) {
	switch step := step.(type) {
	case *model.Merge:
		b.add(onWorker("Merge", jen.Id("e"), args[0]))
	case *model.Sample:
		s.sample(b, step, args)
	case *model.Deduplicate:
		s.deduplicate(b, step, operands, args)
	case *model.Redact:
		s.redact(b, step)
	case *model.Probe:
		b.add(s.qual("trial", "Probe").Call(append([]jen.Code{jen.Lit(step.Number), jen.Id("e")}, args...)...))
	}
}

func (s *scope) selection(paths []model.Path) jen.Code {
	tree := jen.Op("&").Qual(valuePackage, "Selection").Add(selectionBody(paths))
	return s.constant(fmt.Sprintf("selection %#v", paths), tree, "selection")
}

// selectionBody gives the body of a value.Selection literal, which is the paths as a tree.
func selectionBody(paths []model.Path) jen.Code {
	children := map[model.Segment][]model.Path{}
	ends := false
	for _, path := range paths {
		if len(path) == 0 {
			ends = true
			continue
		}
		children[path[0]] = append(children[path[0]], path[1:])
	}
	var fields, indexes, members []jen.Code
	if ends && len(children) > 0 {
		members = append(members, keyed("Ends", jen.True()))
	}
	segments := slices.SortedFunc(maps.Keys(children), func(a, b model.Segment) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Index, b.Index))
	})
	for _, segment := range segments {
		body := selectionBody(children[segment])
		switch segment.Kind {
		case model.Key:
			fields = append(fields, jen.Lit(segment.Key).Op(":").Add(body))
		case model.Index:
			indexes = append(indexes, jen.Lit(segment.Index).Op(":").Add(body))
		case model.Every:
			members = append(members, keyed("Every", jen.Op("&").Qual(valuePackage, "Selection").Add(body)))
		}
	}
	if fields != nil {
		members = append(members, keyed("Fields", jen.Map(jen.String()).Op("*").Qual(valuePackage, "Selection").Values(fields...)))
	}
	if indexes != nil {
		members = append(members, keyed("Indexes", jen.Map(jen.Int()).Op("*").Qual(valuePackage, "Selection").Values(indexes...)))
	}
	return jen.Values(members...)
}

func (s *scope) sample(b *block, step *model.Sample, args []jen.Code) {
	var keeps jen.Code
	if step.By != nil {
		keeps = s.qual("step/sample", "KeepsKey").Call(s.context(), integer(step.Rate), args[0])
	} else {
		keeps = jen.Id(s.keep(s.qual("step/sample", "NewCounter").Call(integer(step.Rate)), "sampler")).Dot("Keeps").Call()
	}
	b.add(jen.If(jen.Op("!").Add(keeps)).Block(b.leave))
}

func (s *scope) deduplicate(b *block, step *model.Deduplicate, operands []model.Node, args []jen.Code) {
	method := "IsRepeat"
	arguments := append([]jen.Code{jen.Id("e")}, args...)
	var settings []jen.Code
	if step.Within != 0 {
		settings = append(settings, keyed("Within", duration(step.Within)))
	}
	if step.Time != nil {
		method = "IsRepeatAt"
		settings = append(settings, keyed("ByEventTime", jen.True()))
		operands = operands[1:]
	}
	fields := s.spanFields(operands)
	if fields != nil {
		settings = append(settings, keyed("Fields", jen.Index().Qual(scanPackage, "Field").Values(fields...)))
	}
	settings = append(settings, keyed("Limit", integer(step.Limit)), keyed("MaxKeys", integer(step.MaxKeys)), keyed("ID", s.stepID(step)))
	const folder = "step/deduplicate"
	shared := s.constant(fmt.Sprintf("deduplicate %p", step), s.qual(folder, "New").Call(s.qual(folder, "Config").Add(lines(settings...))), "deduplication")
	seen := s.keep(shared.Dot("Seen").Call(jen.Id("w")), "seen")
	b.add(jen.If(jen.Id(seen).Dot(method).Call(arguments...)).Block(b.leave))
	s.reading.counts = true
}

// spanFields gives the fields that some operands read by their spans, or nil if any is something else.
func (s *scope) spanFields(operands []model.Node) (fields []jen.Code) {
	for _, operand := range operands {
		read, isField := operand.(model.Field)
		keys, rest := read.Path.SplitKeys()
		if !isField || read.Root != model.Event || len(keys) == 0 || len(rest) > 0 {
			return nil
		}
		fields = append(fields, s.field(keys))
	}
	return fields
}

// redact also rewrites $raw and $meta, if the spec reads them anywhere, since they would otherwise leak what the step
// hides.
func (s *scope) redact(b *block, step *model.Redact) {
	workspace := jen.Op("&").Id("w").Dot("Workspace")
	if scrub.Reads(s.plan.Spec, model.Raw) {
		b.add(onWorker("RedactRaw", s.redaction(step), jen.Id("e")))
	}
	if scrub.Reads(s.plan.Spec, model.Meta) {
		redactor := s.keep(s.qual("scrub", "NewMetaRedactor").Call(s.redaction(step)), "meta", "redactor")
		b.add(jen.Id(redactor).Dot("Apply").Call(workspace, jen.Id("e")))
	}
	b.add(jen.Add(s.redaction(step)).Dot("Apply").Call(workspace, jen.Id("e")))
}

package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
)

// eventType names the value.Type for the unproved part of a topic's #event.
func (g *generator) eventType(topic *model.Topic, unproved *model.Shape) jen.Code {
	members := g.typeMembers(unproved)
	for _, field := range unproved.Fields {
		g.field(model.Path{{Key: field.Name}}) // so that the check finds it by its span
	}
	if constrains(unproved.Rest) {
		var proved []string
		for _, field := range topic.Event.Fields {
			if !slices.ContainsFunc(unproved.Fields, func(f model.ShapeField) bool { return f.Name == field.Name }) {
				proved = append(proved, field.Name)
			}
		}
		members = append(members, keyed("Proved", jen.Index().String().Values(literals(proved)...)))
	}
	code := jen.Op("&").Qual(valuePackage, "Type").Add(lines(members...))
	return g.constant(fmt.Sprintf("type %#v", code), code, "type", topic.Name)
}

// constrains reports whether any value can break a shape.
func constrains(shape *model.Shape) bool {
	return shape != nil && (shape.Kinds != model.Any || len(shape.Enum)+len(shape.Bounds)+len(shape.Fields) > 0 || constrains(shape.Element))
}

func (g *generator) typeOf(shape *model.Shape) *jen.Statement {
	if len(shape.Fields) > 0 {
		return jen.Qual(valuePackage, "Type").Add(lines(g.typeMembers(shape)...))
	}
	return jen.Qual(valuePackage, "Type").Values(g.typeMembers(shape)...)
}

func (g *generator) typeMembers(shape *model.Shape) []jen.Code {
	members := []jen.Code{keyed("Kinds", kinds(shape.Kinds))}
	if shape.Kinds&model.Number == model.Int {
		members = append(members, keyed("Whole", jen.True()))
	}
	if len(shape.Enum) > 0 {
		members = append(members, keyed("Enum", constants(shape.Enum)))
	}
	var bounds, fields []jen.Code
	for _, bound := range shape.Bounds {
		settings := []jen.Code{keyed("Op", jen.Lit(bound.Op)), keyed("Operand", constant(bound.Operand))}
		if source, _ := model.TextOf(model.Const{JSON: bound.Operand}); bound.Op == "=~" || bound.Op == "!~" {
			settings = append(settings, keyed("Pattern", g.pattern(source)))
		}
		bounds = append(bounds, jen.Values(settings...))
	}
	if bounds != nil {
		members = append(members, keyed("Bounds", jen.Index().Qual(valuePackage, "Bound").Values(bounds...)))
	}
	if constrains(shape.Element) {
		members = append(members, keyed("Element", jen.Op("&").Add(g.typeOf(shape.Element))))
	}
	for _, field := range shape.Fields {
		settings := []jen.Code{keyed("Name", jen.Lit(field.Name))}
		if field.Optional {
			settings = append(settings, keyed("Optional", jen.True()))
		}
		fields = append(fields, jen.Values(append(settings, keyed("Type", g.typeOf(field.Shape)))...))
	}
	if fields != nil {
		members = append(members, keyed("Fields", jen.Index().Qual(valuePackage, "FieldType").Add(lines(fields...))))
	}
	if constrains(shape.Rest) {
		members = append(members, keyed("Rest", jen.Op("&").Add(g.typeOf(shape.Rest))))
	}
	return members
}

func kinds(set model.Kinds) jen.Code {
	var names []jen.Code
	for _, kind := range []struct {
		kinds model.Kinds
		name  string
	}{{model.Null, "Null"}, {model.Bool, "Bool"}, {model.Number, "Number"}, {model.String, "String"}, {model.List, "List"}, {model.Record, "Record"}} {
		if set&kind.kinds != 0 {
			names = append(names, jen.Qual(valuePackage, "Kind"+kind.name))
		}
	}
	if names == nil {
		return jen.Lit(0)
	}
	return jen.Union(names...)
}

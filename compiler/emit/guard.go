package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
)

// eventType declares the value.Type that a publish checks events against: the part of the topic's #event that the
// checker could not prove.
func (g *generator) eventType(topic *model.Topic, unproved *model.Shape) jen.Code {
	unproved = unproved.Resolved()
	members := g.typeMembers(unproved)
	g.findTested(unproved)
	code := jen.Op("&").Qual(valuePackage, "Type").Add(lines(members...))
	return g.constant(fmt.Sprintf("type %#v", code), code, "type", topic.Name)
}

// findTested has the scan find the top-level fields that a type check reads, so that the check need not search for
// them.
func (g *generator) findTested(record *model.Shape) {
	record = record.Resolved()
	for _, field := range record.Fields {
		g.field(model.Path{{Key: field.Name}})
	}
	for _, condition := range record.Conditions {
		g.findTested(condition.If)
		g.findTested(condition.Then)
	}
	for _, choice := range slices.Concat(record.Choices...) {
		g.findTested(choice)
	}
}

// namedType names the value.Type of a definition. An init function fills it in, since Go does not let a
// variable's initializer refer to the variable.
func (g *generator) namedType(shape *model.Shape) jen.Code {
	identity := fmt.Sprintf("named type %p", shape)
	isNew := g.constantNames[identity] == ""
	name := g.constant(identity, jen.New(jen.Qual(valuePackage, "Type")), "type", shape.Name)
	if isNew {
		fill := jen.Op("*").Add(name).Op("=").Add(g.typeOf(shape))
		g.functions = append(g.functions, jen.Func().Id("init").Params().Block(fill))
	}
	return name
}

func (g *generator) typeOf(shape *model.Shape) *jen.Statement {
	return jen.Qual(valuePackage, "Type").Add(g.typeBody(shape))
}

func (g *generator) typeBody(shape *model.Shape) jen.Code {
	if len(shape.Fields)+len(shape.Choices) > 0 {
		return lines(g.typeMembers(shape)...)
	}
	return jen.Values(g.typeMembers(shape)...)
}

func (g *generator) typeMembers(shape *model.Shape) []jen.Code {
	members := []jen.Code{keyed("Kinds", kinds(shape.Kinds))}
	if shape.Ref != nil {
		return append(members, keyed("Ref", g.namedType(shape.Ref)))
	}
	if shape.Kinds&model.Number == model.Int {
		members = append(members, keyed("Whole", jen.True()))
	}
	if len(shape.Enum) > 0 {
		members = append(members, keyed("Enum", constants(shape.Enum)))
	}
	members = appendSlice(members, "Bounds", "Bound", shape.Bounds, g.bound)
	members = appendSlice(members, "Sizes", "Bound", shape.Sizes, g.bound)
	members = appendSlice(members, "Forms", "Form", shape.Forms, typeForm)
	members = appendSlice(members, "Leading", "Type", shape.Leading, g.typeBody)
	if !shape.Element.IsAny() {
		members = append(members, keyed("Element", jen.Op("&").Add(g.typeOf(shape.Element))))
	}
	members = appendSlice(members, "Fields", "FieldType", shape.Fields, g.fieldType)
	if !shape.Rest.IsAny() {
		members = append(members, keyed("Rest", jen.Op("&").Add(g.typeOf(shape.Rest))))
	}
	members = appendSlice(members, "Patterns", "PatternType", shape.Patterns, g.patternType)
	if shape.Proved != nil {
		members = append(members, keyed("Proved", jen.Index().String().Values(literals(shape.Proved)...)))
	}
	members = appendSlice(members, "Conditions", "Condition", shape.Conditions, g.typeCondition)
	var groups []jen.Code
	for _, group := range shape.Choices {
		groups = append(groups, lines(codeOfEach(group, g.typeBody)...))
	}
	if groups != nil {
		members = append(members, keyed("Choices", jen.Index().Index().Qual(valuePackage, "Type").Values(groups...)))
	}
	return members
}

// appendSlice adds a member that is a slice of one of the value package's types, unless it is empty.
func appendSlice[T any](members []jen.Code, key, typeName string, parts []T, code func(T) jen.Code) []jen.Code {
	if len(parts) == 0 {
		return members
	}
	return append(members, keyed(key, jen.Index().Qual(valuePackage, typeName).Add(lines(codeOfEach(parts, code)...))))
}

func codeOfEach[T any](parts []T, code func(T) jen.Code) []jen.Code {
	codes := make([]jen.Code, len(parts))
	for i, part := range parts {
		codes[i] = code(part)
	}
	return codes
}

func (g *generator) bound(bound model.Bound) jen.Code {
	settings := []jen.Code{keyed("Op", jen.Lit(bound.Op)), keyed("Operand", constant(bound.Operand))}
	if bound.Op == "=~" || bound.Op == "!~" {
		source, _ := model.TextOf(model.Const{JSON: bound.Operand})
		settings = append(settings, keyed("Pattern", g.pattern(source)))
	}
	return jen.Values(settings...)
}

// formTests names the function of the value package that tests each form.
var formTests = map[model.Form]string{
	model.FormIP: "IsIP", model.FormIPv4: "IsIPv4", model.FormIPv6: "IsIPv6", model.FormCIDR: "IsCIDR",
	model.FormTime: "IsTimeText", model.FormUnique: "IsUnique",
}

func typeForm(form model.Form) jen.Code {
	return jen.Values(keyed("Name", jen.Lit(string(form))), keyed("Test", jen.Qual(valuePackage, formTests[form])))
}

func (g *generator) fieldType(field model.ShapeField) jen.Code {
	settings := []jen.Code{keyed("Name", jen.Lit(field.Name))}
	if field.Optional {
		settings = append(settings, keyed("Optional", jen.True()))
	}
	return jen.Values(append(settings, keyed("Type", g.typeOf(field.Shape)))...)
}

func (g *generator) patternType(pattern model.ShapePattern) jen.Code {
	return jen.Values(keyed("Key", g.typeOf(pattern.Key)), keyed("Type", g.typeOf(pattern.Shape)))
}

func (g *generator) typeCondition(condition model.ShapeCondition) jen.Code {
	return lines(keyed("If", g.typeOf(condition.If)), keyed("Then", g.typeOf(condition.Then)))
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

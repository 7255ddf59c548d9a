package cuetypes

import (
	"slices"
	"strconv"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
)

// Shapes gives the shape of each definition in Files, by its name. Reading them through CUE gives the same,
// but takes over a hundred times as long.
func Shapes(schema *ocsf.Schema) map[string]*model.Shape {
	records := slices.Concat(sorted(schema.Classes), sorted(schema.Objects))
	shapes := map[string]*model.Shape{}
	for _, record := range records {
		name := Definition(record.Name)
		shapes[name] = &model.Shape{Name: name, Kinds: model.Record, Conditions: conditions(record)}
	}
	attributes := map[*ocsf.Attribute]*model.Shape{}
	for _, attribute := range schema.Attributes {
		shape := valueShape(schema, attribute, shapes)
		if attribute.List {
			shape = &model.Shape{Kinds: model.List, Element: shape}
		}
		attributes[attribute] = shape
	}
	for _, record := range records {
		shape := shapes[Definition(record.Name)]
		for _, attribute := range record.Attributes {
			shape.Fields = append(shape.Fields, model.ShapeField{Name: attribute.Name, Optional: !attribute.Required(), Shape: attributes[attribute]})
		}
		if record.Open() {
			shape.Rest = anything()
		}
	}
	return shapes
}

var baseKinds = map[string]model.Kinds{
	"string_t": model.String, "integer_t": model.Int, "long_t": model.Int, "float_t": model.Number, "boolean_t": model.Bool,
}

func valueShape(schema *ocsf.Schema, attribute *ocsf.Attribute, named map[string]*model.Shape) *model.Shape {
	if attribute.Object != "" {
		return &model.Shape{Kinds: model.Record, Ref: named[Definition(attribute.Object)]}
	}
	typ := schema.Types[attribute.Type]
	if typ.Base == "json_t" {
		return ofKinds(model.Any)
	}
	shape := &model.Shape{Kinds: baseKinds[typ.Base], Enum: enum(schema, attribute)}
	if typ.Range != nil {
		shape.Bounds = []model.Bound{
			{Op: ">=", Operand: strconv.FormatInt(typ.Range[0], 10)},
			{Op: "<=", Operand: strconv.FormatInt(typ.Range[1], 10)},
		}
	}
	return shape
}

// conditions gives a record's at_least_one and just_one as shapes. They must match the CUE that the function
// constraints prints.
func conditions(record *ocsf.Record) []model.ShapeCondition {
	var all []model.ShapeCondition
	for _, group := range neededGroups(record) {
		first := having(group[0])
		first.Fields[0].Instead = group[1:]
		all = append(all, model.ShapeCondition{If: lacking(group[1:]...), Then: first})
	}
	for i := 1; i < len(record.JustOne); i++ {
		for _, earlier := range record.JustOne[:i] {
			all = append(all, model.ShapeCondition{If: having(earlier), Then: lacking(record.JustOne[i])})
		}
	}
	return all
}

// having gives the shape of the records in which a field is there, and not null.
func having(name string) *model.Shape {
	shape := ofKinds(model.Record)
	shape.Fields = []model.ShapeField{{Name: name, Shape: ofKinds(model.Any &^ model.Null)}}
	return shape
}

// lacking gives the shape of the records in which these fields are absent or null.
func lacking(names ...string) *model.Shape {
	shape := ofKinds(model.Record)
	for _, name := range names {
		shape.Fields = append(shape.Fields, model.ShapeField{Name: name, Optional: true, Shape: &model.Shape{Kinds: model.Null}})
	}
	return shape
}

// ofKinds gives the shape of all values of some kinds, among which are records.
func ofKinds(kinds model.Kinds) *model.Shape { return &model.Shape{Kinds: kinds, Rest: anything()} }

func anything() *model.Shape { return &model.Shape{Kinds: model.Any} }

package load

import (
	"cmp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// choiceOf gives the shape of `a | b | …`, which a value fits if it fits one of the choices.
func choiceOf(choices []*model.Shape) *model.Shape {
	all := new(model.Shape)
	var left, enums []*model.Shape
	for _, choice := range choices {
		all.Kinds |= choice.Kinds
		if isEnum(choice) {
			enums = append(enums, choice)
		} else if choice.Kinds&^model.Null != 0 {
			left = append(left, choice)
		}
	}
	if enums != nil {
		left = append(left, outline(enums))
	}
	switch {
	case left == nil:
		return all
	case slices.ContainsFunc(left, (*model.Shape).IsAny):
		return anyShape()
	case len(left) == 1:
		only := *left[0]
		only.Kinds = all.Kinds
		return &only
	}
	shape := outline(resolved(left))
	shape.Kinds = all.Kinds
	if slices.ContainsFunc(left, func(choice *model.Shape) bool { return !choice.OnlyKinds() }) {
		shape.Choices = [][]*model.Shape{left}
	}
	return shape
}

// isEnum reports whether a shape lists scalars, and has no validator or inner choice that might rule out some of them.
func isEnum(shape *model.Shape) bool {
	isNarrowed := len(shape.Bounds)+len(shape.Sizes)+len(shape.Forms)+len(shape.Choices) > 0
	return shape.Enum != nil && shape.Kinds&(model.List|model.Record) == 0 && !isNarrowed
}

func joinedEnums(shapes []*model.Shape) (values []string) {
	seen := map[string]bool{}
	for _, shape := range shapes {
		for _, value := range shape.Enum {
			if !seen[value] {
				values = append(values, value)
			}
			seen[value] = true
		}
	}
	return values
}

// resolved replaces each reference by the named type that it refers to, unless that type is still being read.
func resolved(shapes []*model.Shape) []*model.Shape {
	all := slices.Clone(shapes)
	for i, shape := range all {
		if isRead(shape) {
			all[i] = shape.Resolved()
		}
	}
	return all
}

// isRead reports whether the named types that a shape refers to are complete. readNamed sets a type's Name last.
func isRead(shape *model.Shape) bool {
	return shape.Ref == nil || shape.Ref.Name != "" && isRead(shape.Ref)
}

// outline merges the members of a choice into one shape, which all their values fit, and perhaps others too. That is
// what the checker knows of a choice. It does not look into named types, which keeps its cost linear.
func outline(shapes []*model.Shape) *model.Shape {
	if len(shapes) == 1 {
		only := *shapes[0]
		only.Choices = nil
		only.Conditions = nil
		return &only
	}
	if slices.ContainsFunc(shapes, (*model.Shape).IsAny) {
		return anyShape()
	}
	all := &model.Shape{Pos: shapes[0].Pos}
	var scalars, elements, records []*model.Shape
	for _, shape := range shapes {
		all.Kinds |= shape.Kinds
		if shape.Ref != nil {
			shape = &model.Shape{Kinds: shape.Kinds, Rest: anyShape()}
		}
		if shape.Kinds&types.Scalar != 0 {
			scalars = append(scalars, shape)
		}
		if shape.Kinds&model.List != 0 {
			elements = append(elements, shape.Leading...)
			elements = append(elements, cmp.Or(shape.Element, anyShape()))
		}
		if shape.Kinds&model.Record != 0 {
			records = append(records, shape)
		}
	}
	if shapes[0].Ref != nil && !slices.ContainsFunc(shapes, func(shape *model.Shape) bool { return shape.Ref != shapes[0].Ref }) {
		all.Ref = shapes[0].Ref
		return all
	}
	if !slices.ContainsFunc(scalars, func(shape *model.Shape) bool { return shape.Enum == nil }) {
		all.Enum = joinedEnums(scalars)
		all.Ordered = len(scalars) > 0 && scalars[0].Ordered && slices.Equal(all.Enum, scalars[0].Enum)
	}
	if elements != nil {
		all.Element = outline(elements)
	}
	outlineRecords(all, records)
	return all
}

// outlineRecords gives all the fields of all the records. A field is optional unless every record requires it.
func outlineRecords(all *model.Shape, records []*model.Shape) {
	var names []string
	var rests []*model.Shape
	declared := map[string][]*model.Shape{}
	required := map[string]int{}
	others := make([]*model.Shape, len(records))
	for i, record := range records {
		for _, field := range record.Fields {
			if declared[field.Name] == nil {
				names = append(names, field.Name)
			}
			declared[field.Name] = append(declared[field.Name], field.Shape)
			if !field.Optional {
				required[field.Name]++
			}
		}
		others[i] = record.Rest
		if record.Rest == nil && len(record.Patterns)+len(record.Conditions) > 0 {
			others[i] = anyShape()
		}
		if others[i] != nil {
			rests = append(rests, others[i])
		}
	}
	for _, name := range names {
		shapes := declared[name]
		for i, record := range records {
			if others[i] != nil && !slices.ContainsFunc(record.Fields, func(field model.ShapeField) bool { return field.Name == name }) {
				shapes = append(shapes, others[i])
			}
		}
		all.Fields = append(all.Fields, model.ShapeField{Name: name, Optional: required[name] < len(records), Shape: outline(shapes)})
	}
	if rests != nil {
		all.Rest = outline(rests)
	}
}

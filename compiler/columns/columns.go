// Package columns turns the checked type of a sink's events into columns.
package columns

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/column"
)

// Of gives the Record of an event. It may have no fields.
func Of(event *types.Type) column.Column {
	return recordOf(event.Only(model.Record))
}

func recordOf(record *types.Type) column.Column {
	c := column.Column{Kind: column.Record, IsOpen: !record.IsClosed()}
	for name := range record.Fields() {
		typ := record.Field(name)
		if !typ.May(model.Any &^ model.Null) {
			continue
		}
		field := columnOf(typ)
		field.Name = name
		c.Fields = append(c.Fields, field)
	}
	return c
}

func columnOf(typ *types.Type) column.Column {
	var c column.Column
	switch typ.Kinds &^ model.Null {
	case model.String:
		c.Kind = column.Text
		if typ.IsTime() {
			c.Kind = column.Time
		}
	case model.Int:
		c.Kind = column.Int
	case model.Float, model.Number:
		c.Kind = column.Float
	case model.Bool:
		c.Kind = column.Bool
	case model.List:
		c.Kind = column.List
		c.Element = new(columnOf(typ.Element()))
	case model.Record:
		record := recordOf(typ.Only(model.Record))
		if len(record.Fields) > 0 {
			c = record
		}
	}
	c.IsOptional = typ.MayBeNull()
	return c
}

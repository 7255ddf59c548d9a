package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/runtime/column"
)

// eventSetting gives the member of a sink's Config that has the type of its events, if it takes one.
func (g *generator) eventSetting(sink *model.Sink) []jen.Code {
	if g.isTrial || !sink.TakesColumns() {
		return nil
	}
	literal := g.qual("column", "Column").Add(g.columnBody(sink.Event))
	return []jen.Code{keyed("Event", g.constant(fmt.Sprintf("columns %#v", literal), literal, "columns of", sink.Name))}
}

// withEncoder gives the encoder of Parquet to a sink that has chosen that format, so that no other program links it.
func (g *generator) withEncoder(constructed jen.Code, sink *model.Sink) jen.Code {
	format, _ := model.Lookup(sink.Config, "format").(model.ConfigString)
	if g.isTrial || format.Value != "parquet" {
		return constructed
	}
	return jen.Add(constructed).Dot("WithParquet").Call(g.qual("parquetfile", "Write"))
}

var columnKinds = [...]string{
	column.Mixed: "Mixed", column.Text: "Text", column.Int: "Int", column.Float: "Float", column.Bool: "Bool",
	column.Time: "Time", column.Record: "Record", column.List: "List",
}

func (g *generator) columnBody(c column.Column) jen.Code {
	var members, fields []jen.Code
	if c.Name != "" {
		members = append(members, keyed("Name", jen.Lit(c.Name)))
	}
	members = append(members, keyed("Kind", g.qual("column", columnKinds[c.Kind])))
	if c.IsOptional {
		members = append(members, keyed("IsOptional", jen.True()))
	}
	if c.IsOpen {
		members = append(members, keyed("IsOpen", jen.True()))
	}
	if c.Element != nil {
		members = append(members, keyed("Element", jen.Op("&").Add(g.qual("column", "Column"), g.columnBody(*c.Element))))
	}
	for _, field := range c.Fields {
		fields = append(fields, g.columnBody(field))
	}
	if fields != nil {
		members = append(members, keyed("Fields", jen.Index().Add(g.qual("column", "Column"), lines(fields...))))
	}
	return jen.Values(members...)
}

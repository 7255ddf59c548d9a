package function

import "github.com/pipec-dev/pipec/compiler/model"

// NamedCSV is parse_csv with names, whose parts are picked by key and not by index. An expression cannot spell its name.
var NamedCSV = Function{
	Name: "parse_csv with names", Params: []Param{text("s"), csvSeparator, list("names"), csvMissing},
	Result: model.Record, Fails: true, Package: "fn/parse", Symbol: "CSV",
	Picker: &Picker{Constructor: "NewNamedCSVPicker", Depth: 1},
}

// NamedCSVOrNull is NamedCSV on the left of ??, where a failure gives null.
var NamedCSVOrNull = Function{
	Name: "parse_csv with names or null", Params: NamedCSV.Params,
	Result: model.Record | model.Null, Package: "fn/parse", Symbol: "CSVOrNull",
	Picker: &Picker{Constructor: "NewNamedCSVPickerOrNull", Depth: 1},
}

// SyslogOrNull is parse_syslog before `?? null`.
var SyslogOrNull = Function{
	Name: "parse_syslog or null", Params: []Param{text("s"), optional(checked(Zone, text("zone")))},
	Result: model.Record | model.Null, Package: "fn/syslog", Symbol: "ParseOrNull",
	Picker: &Picker{Constructor: "NewPickerOrNull", Depth: 1, GivesWhole: true},
}

// RunsAs gives the name of the row that runs a call with this many arguments.
func (f Function) RunsAs(arguments int) string {
	if f.Variant != nil && arguments >= f.VariantFrom {
		return f.Variant.Name
	}
	return f.Name
}

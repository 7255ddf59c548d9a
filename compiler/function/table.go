package function

import "github.com/pipec-dev/pipec/compiler/model"

const (
	corePackage  = "fn/core"
	textPackage  = "fn/text"
	regexPackage = "fn/regex"

	scalar = model.Bool | model.Number | model.String
)

var unit = Param{Name: "unit", Kinds: model.String, Form: Constant, Choices: []string{"s", "ms", "us", "ns"}}

func takes(name string, kinds model.Kinds) Param { return Param{Name: name, Kinds: kinds} }

func text(name string) Param { return takes(name, model.String) }

func constant(name string, form Form) Param {
	return Param{Name: name, Kinds: model.String, Form: form}
}

func predicate(name string, kinds model.Kinds) Param {
	return Param{Name: name, Kinds: kinds, Form: Predicate}
}

func optional(param Param) Param {
	param.Optional = true
	return param
}

var table = []Function{
	{
		Name: "has", Params: []Param{takes("field", model.Any)},
		Result: model.Bool, NeverNull: true, Package: corePackage, Symbol: "Has",
		Doc: "Whether the field is present, even if it is null.",
	},
	{
		Name: "len", Params: []Param{takes("x", model.String|model.List|model.Record)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Len",
		Doc: "The number of characters, elements or fields.",
	},
	{
		Name: "type_of", Params: []Param{takes("x", model.Any)},
		Result: model.String, NeverNull: true, Package: corePackage, Symbol: "TypeOf",
		Doc: "One of null, bool, int, float, string, list and record.",
	},
	{
		Name: "int", Params: []Param{takes("x", scalar)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Int",
		Doc: "Converts to an integer.",
	},
	{
		Name: "float", Params: []Param{takes("x", scalar)},
		Result: model.Number, Fails: true, Package: corePackage, Symbol: "Float",
		Doc: "Converts to a float.",
	},
	{
		Name: "string", Params: []Param{takes("x", model.Any)},
		Result: model.String, Package: corePackage, Symbol: "String",
		Doc: "A string as it is; any other value as its JSON text.",
	},
	{
		Name: "bool", Params: []Param{takes("x", scalar)},
		Result: model.Bool, Fails: true, Package: corePackage, Symbol: "Bool",
		Doc: "Converts to a boolean.",
	},
	{
		Name: "lower", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Lower",
		Doc: "The string in lower case.",
	},
	{
		Name: "upper", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Upper",
		Doc: "The string in upper case.",
	},
	{
		Name: "trim", Params: []Param{text("s"), optional(text("chars"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Trim",
		Doc: "Removes white space, or the given characters, from both ends.",
	},
	{
		Name: "split", Params: []Param{text("s"), text("sep")},
		Result: model.List, Holds: model.String, Fails: true, Package: textPackage, Symbol: "Split",
		Doc: "The pieces between the separators.",
	},
	{
		Name: "join", Params: []Param{takes("list", model.List), optional(text("sep"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Join",
		Doc: "The elements in one string, with the separator between them.",
	},
	{
		Name: "replace", Params: []Param{text("s"), text("old"), text("new")},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Replace",
		Doc: "Replaces every occurrence of old.",
	},
	{
		Name: "replace_regex", Params: []Param{text("s"), constant("pattern", Pattern), text("with")},
		Result: model.String, Fails: true, Package: regexPackage, Symbol: "Replace",
		Doc: "Replaces every match; $1 in with stands for a group.",
	},
	{
		Name: "slice", Params: []Param{takes("x", model.String|model.List), takes("start", model.Number), optional(takes("end", model.Number))},
		Result: model.String | model.List, Fails: true, Package: textPackage, Symbol: "Slice",
		Doc: "Part of a string or list; a negative index counts from the end.",
	},
	{
		Name: "abs", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Package: corePackage, Symbol: "Abs",
		Doc: "The absolute value.",
	},
	{
		Name: "round", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Round",
		Doc: "The nearest whole number.",
	},
	{
		Name: "floor", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Floor",
		Doc: "Rounds down.",
	},
	{
		Name: "ceil", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Ceil",
		Doc: "Rounds up.",
	},
	{
		Name: "keys", Params: []Param{takes("record", model.Record)},
		Result: model.List, Holds: model.String, Fails: true, Package: corePackage, Symbol: "Keys",
		Doc: "The names of the fields.",
	},
	{
		Name: "any", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "Any",
		Doc: "Whether the predicate is true for some element.",
	},
	{
		Name: "all", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "All",
		Doc: "Whether the predicate is true for every element.",
	},
	{
		Name: "filter", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.List, Fails: true, Package: corePackage, Symbol: "Filter",
		Doc: "The elements for which the predicate is true.",
	},
	{
		Name: "map", Params: []Param{takes("list", model.List), predicate("expression", model.Any)},
		Result: model.List, Fails: true, Package: corePackage, Symbol: "Map",
		Doc: "The value of the expression for each element.",
	},
	{
		Name: "parse_json", Params: []Param{text("s")},
		Result: model.Any, Fails: true, Package: corePackage, Symbol: "ParseJSON",
		Doc: "The value that the JSON text holds.",
	},
	{
		Name: "to_json", Params: []Param{takes("x", model.Any)},
		Result: model.String, Package: corePackage, Symbol: "ToJSON",
		Doc: "The value as JSON text.",
	},
	{
		Name: "parse_kv", Params: []Param{text("s")},
		Result: model.Record, Holds: model.String, Fails: true,
		Doc: "The key=value pairs as a record of strings.",
	},
	{
		Name: "parse_regex", Params: []Param{text("s"), constant("pattern", Pattern)},
		Result: model.Record | model.Null, Holds: model.String, Fails: true, Package: regexPackage, Symbol: "Parse",
		Doc: "The named groups of the first match, or null.",
	},
	{
		Name: "parse_csv", Params: []Param{text("s")},
		Result: model.List, Holds: model.String, Fails: true,
		Doc: "The values of one CSV line.",
	},
	{
		Name: "parse_syslog", Params: []Param{text("s")},
		Result: model.Record, Fails: true,
		Doc: "The parts of an RFC 5424 or 3164 message.",
	},
	{
		Name: "parse_cef", Params: []Param{text("s")},
		Result: model.Record, Fails: true,
		Doc: "The header and the extensions of a CEF message.",
	},
	{
		Name: "parse_url", Params: []Param{text("s")},
		Result: model.Record, Fails: true,
		Doc: "The parts of a URL.",
	},
	{
		Name:   "now",
		Result: model.String, NeverNull: true, Volatile: true,
		Doc: "The current time.",
	},
	{
		Name: "parse_time", Params: []Param{text("s"), optional(constant("format", Constant)), optional(text("zone"))},
		Result: model.String, Fails: true,
		Doc: "Reads a time: RFC 3339, or in a strftime format.",
	},
	{
		Name: "format_time", Params: []Param{text("t"), constant("format", Constant)},
		Result: model.String, Fails: true,
		Doc: "Writes a time in a strftime format.",
	},
	{
		Name: "from_epoch", Params: []Param{takes("n", model.Number), unit},
		Result: model.String, Fails: true,
		Doc: "The time that is n units after the start of 1970.",
	},
	{
		Name: "to_epoch", Params: []Param{text("t"), unit},
		Result: model.Int, Fails: true,
		Doc: "The number of units from the start of 1970 to the time.",
	},
	{
		Name: "in_cidr", Params: []Param{takes("ip", model.Any), takes("networks", model.String|model.List)},
		Result: model.Bool, NeverNull: true, Fails: true,
		Doc: "Whether the address is in the network, or in one of a list.",
	},
	{
		Name: "is_private_ip", Params: []Param{takes("ip", model.Any)},
		Result: model.Bool, NeverNull: true,
		Doc: "Whether the address is a private one.",
	},
	{
		Name: "sha256", Params: []Param{text("s")},
		Result: model.String, Fails: true,
		Doc: "The SHA-256 digest in hexadecimal.",
	},
	{
		Name: "hmac_sha256", Params: []Param{text("s"), constant("key", Secret)},
		Result: model.String, Fails: true,
		Doc: "The HMAC-SHA-256 digest in hexadecimal; key is a call of secret.",
	},
	{
		Name: "decode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true,
		Doc: "Decodes Base64.",
	},
	{
		Name: "encode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true,
		Doc: "Encodes as Base64.",
	},
	{
		Name:   "uuid",
		Result: model.String, NeverNull: true, Volatile: true,
		Doc: "A new random UUID.",
	},
	{
		Name: "secret", Params: []Param{constant("name", Constant)},
		Result: model.String, NeverNull: true,
		Doc: "The named secret. Valid only as a key.",
	},
	{
		Name: "lookup", Params: []Param{constant("table", Table), takes("key", scalar)},
		Result: model.Record | model.Null,
		Doc:    "The row of the table for the key, or null.",
	},
	{
		Name: "count", Params: []Param{optional(takes("x", model.Any))},
		Result: model.Int, NeverNull: true, Aggregate: true,
		Doc: "The number of events, or of those where x is not null.",
	},
	{
		Name: "count_distinct", Params: []Param{takes("x", model.Any)},
		Result: model.Int, NeverNull: true, Aggregate: true,
		Doc: "The number of different values.",
	},
	{
		Name: "sum", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Aggregate: true,
		Doc: "The total.",
	},
	{
		Name: "min", Params: []Param{takes("x", model.Number|model.String)},
		Result: model.Number | model.String, Fails: true, Aggregate: true,
		Doc: "The least value.",
	},
	{
		Name: "max", Params: []Param{takes("x", model.Number|model.String)},
		Result: model.Number | model.String, Fails: true, Aggregate: true,
		Doc: "The greatest value.",
	},
	{
		Name: "mean", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Aggregate: true,
		Doc: "The average.",
	},
	{
		Name: "first", Params: []Param{takes("x", model.Any)},
		Result: model.Any, Aggregate: true,
		Doc: "The first value.",
	},
	{
		Name: "last", Params: []Param{takes("x", model.Any)},
		Result: model.Any, Aggregate: true,
		Doc: "The last value.",
	},
	{
		Name: "distinct", Params: []Param{takes("x", model.Any)},
		Result: model.List, NeverNull: true, Aggregate: true,
		Doc: "The different values, as a list.",
	},
}

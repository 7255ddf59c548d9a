package function

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

const (
	corePackage  = "fn/core"
	textPackage  = "fn/text"
	regexPackage = "fn/regex"
	timesPackage = "fn/times"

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

func checked(check Check, param Param) Param {
	param.Check = check
	return param
}

func instant(name string) Param { return checked(Instant, text(name)) }

func optional(param Param) Param {
	param.Optional = true
	return param
}

var table = slices.Concat(functions, grokFunctions, aggregates)

var functions = []Function{
	{
		Name: "has", Params: []Param{checked(Field, takes("field", model.Any))},
		Result: model.Bool, NeverNull: true, SeesAbsence: true, Package: corePackage, Symbol: "Has",
		Doc:     "Whether the field is present, even if it is null.",
		Example: `has(({a: null}).a)`, Gives: `true`,
	},
	{
		Name: "len", Params: []Param{takes("x", model.String|model.List|model.Record)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Len",
		Doc:     "The number of characters, elements or fields.",
		Example: `len('né')`, Gives: `2`,
	},
	{
		Name: "type_of", Params: []Param{takes("x", model.Any)},
		Result: model.String, NeverNull: true, Package: corePackage, Symbol: "TypeOf",
		Doc:     "One of null, bool, int, float, string, list and record.",
		Example: `type_of(1.5)`, Gives: `"float"`,
	},
	{
		Name: "int", Params: []Param{checked(Numeral, takes("x", scalar))},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Int",
		Doc:     "Converts to an integer.",
		Example: `int('42')`, Gives: `42`,
	},
	{
		Name: "float", Params: []Param{checked(Numeral, takes("x", scalar))},
		Result: model.Number, Fails: true, Package: corePackage, Symbol: "Float",
		Doc:     "Converts to a float.",
		Example: `float('0.5')`, Gives: `0.5`,
	},
	{
		Name: "string", Params: []Param{takes("x", model.Any)},
		Result: model.String, Package: corePackage, Symbol: "String",
		Doc:     "A string as it is; any other value as its JSON text.",
		Example: `string([1, 'a'])`, Gives: `"[1,\"a\"]"`,
	},
	{
		Name: "bool", Params: []Param{takes("x", scalar)},
		Result: model.Bool, Fails: true, Package: corePackage, Symbol: "Bool",
		Doc:     "Converts to a boolean.",
		Example: `bool('yes')`, Gives: `true`,
	},
	{
		Name: "lower", Params: []Param{text("s")},
		Result: model.String, Meaning: types.LowerCase, Fails: true, Package: textPackage, Symbol: "Lower",
		Doc:     "The string in lower case.",
		Example: `lower('GET')`, Gives: `"get"`,
	},
	{
		Name: "upper", Params: []Param{text("s")},
		Result: model.String, Meaning: types.UpperCase, Fails: true, Package: textPackage, Symbol: "Upper",
		Doc:     "The string in upper case.",
		Example: `upper('tcp')`, Gives: `"TCP"`,
	},
	{
		Name: "trim", Params: []Param{text("s"), optional(text("chars"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Trim",
		Doc:     "Removes white space, or the given characters, from both ends.",
		Example: `trim('/a/', '/')`, Gives: `"a"`,
	},
	{
		Name: "split", Params: []Param{text("s"), text("sep")},
		Result: model.List, Holds: model.String, Fails: true, Package: textPackage, Symbol: "Split",
		Doc:     "The pieces between the separators.",
		Example: `split('a,b', ',')`, Gives: `["a","b"]`,
	},
	{
		Name: "join", Params: []Param{takes("list", model.List), optional(text("sep"))},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Join",
		Doc:     "The elements in one string, with the separator between them.",
		Example: `join(['a', 1], '-')`, Gives: `"a-1"`,
	},
	{
		Name: "replace", Params: []Param{text("s"), text("old"), text("new")},
		Result: model.String, Fails: true, Package: textPackage, Symbol: "Replace",
		Doc:     "Replaces every occurrence of old.",
		Example: `replace('a.b', '.', '_')`, Gives: `"a_b"`,
	},
	{
		Name: "replace_regex", Params: []Param{text("s"), constant("pattern", Pattern), checked(Replacement, text("with"))},
		Result: model.String, Fails: true, Package: regexPackage, Symbol: "Replace",
		Doc:     "Replaces every match; $1 in with stands for a group.",
		Example: `replace_regex('id=42', '([a-z]+)=.*', '$1')`, Gives: `"id"`,
	},
	{
		Name: "slice", Params: []Param{takes("x", model.String|model.List), takes("start", model.Number), optional(takes("end", model.Number))},
		Result: model.String | model.List, Fails: true, Package: textPackage, Symbol: "Slice",
		Doc:     "Part of a string or list; a negative index counts from the end.",
		Example: `slice('abcdef', 1, -1)`, Gives: `"bcde"`,
	},
	{
		Name: "abs", Params: []Param{takes("n", model.Number)},
		Result: model.Number, Fails: true, Package: corePackage, Symbol: "Abs",
		Doc:     "The absolute value.",
		Example: `abs(-2)`, Gives: `2`,
	},
	{
		Name: "round", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Round",
		Doc:     "The nearest whole number.",
		Example: `round(2.5)`, Gives: `3`,
	},
	{
		Name: "floor", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Floor",
		Doc:     "Rounds down.",
		Example: `floor(2.9)`, Gives: `2`,
	},
	{
		Name: "ceil", Params: []Param{takes("n", model.Number)},
		Result: model.Int, Fails: true, Package: corePackage, Symbol: "Ceil",
		Doc:     "Rounds up.",
		Example: `ceil(2.1)`, Gives: `3`,
	},
	{
		Name: "keys", Params: []Param{takes("record", model.Record)},
		Result: model.List, Holds: model.String, Fails: true, Package: corePackage, Symbol: "Keys",
		Doc:     "The names of the fields.",
		Example: `keys({a: 1, b: 2})`, Gives: `["a","b"]`,
	},
	{
		Name: "any", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "Any",
		Doc:     "Whether the predicate is true for some element.",
		Example: `any([1, 5], # > 4)`, Gives: `true`,
	},
	{
		Name: "all", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.Bool, NeverNull: true, Fails: true, Package: corePackage, Symbol: "All",
		Doc:     "Whether the predicate is true for every element.",
		Example: `all([1, 5], # > 4)`, Gives: `false`,
	},
	{
		Name: "filter", Params: []Param{takes("list", model.List), predicate("predicate", model.Bool)},
		Result: model.List, Fails: true, Package: corePackage, Symbol: "Filter",
		Doc:     "The elements for which the predicate is true.",
		Example: `filter([1, 5], # > 4)`, Gives: `[5]`,
	},
	{
		Name: "map", Params: []Param{takes("list", model.List), predicate("expression", model.Any)},
		Result: model.List, Fails: true, Package: corePackage, Symbol: "Map",
		Doc:     "The value of the expression for each element.",
		Example: `map([1, 5], # * 2)`, Gives: `[2,10]`,
	},
	{
		Name: "parse_json", Params: []Param{text("s")},
		Result: model.Any, Fails: true, Package: corePackage, Symbol: "ParseJSON",
		Picker:  &Picker{Constructor: "NewJSONPicker", Depth: 64},
		Doc:     "The value that the JSON text holds.",
		Example: `parse_json('{"a": [1]}')`, Gives: `{"a":[1]}`,
	},
	{
		Name: "to_json", Params: []Param{takes("x", model.Any)},
		Result: model.String, Package: corePackage, Symbol: "ToJSON",
		Doc:     "The value as JSON text.",
		Example: `to_json('a')`, Gives: `"\"a\""`,
	},
	{
		Name: "parse_kv", Params: []Param{text("s")},
		Result: model.Record, Fails: true, Package: "fn/parse", Symbol: "KV",
		Picker:  &Picker{Constructor: "NewKVPicker", Depth: 1},
		Doc:     "The key=value pairs, as strings. Values may be quoted, a repeated key gives a list, and words without a = are left out.",
		Example: `parse_kv('user=kim action="log in"')`, Gives: `{"user":"kim","action":"log in"}`,
	},
	{
		Name: "parse_regex", Params: []Param{text("s"), constant("pattern", Pattern)},
		Result: model.Record | model.Null, Holds: model.String, Fails: true, Package: regexPackage, Symbol: "Parse",
		Picker:  &Picker{Constructor: "NewPicker", Depth: 1, PicksGroups: true},
		Doc:     "The named groups of the first match, or null.",
		Example: `parse_regex('port 22', 'port (?P<port>[0-9]+)')`, Gives: `{"port":"22"}`,
	},
	{
		Name: "parse_csv", Params: []Param{text("s"), {Name: "separator", Kinds: model.String, Form: Constant, Optional: true, Choices: []string{",", ";", "\t", "|", " "}}},
		Result: model.List, Holds: model.String, Fails: true, Package: "fn/parse", Symbol: "CSV",
		Picker:  &Picker{Constructor: "NewCSVPicker"},
		Doc:     "The values of one CSV row. The separator is a comma, unless one is given.",
		Example: `parse_csv('a,"b,c"')`, Gives: `["a","b,c"]`,
	},
	{
		Name: "parse_syslog", Params: []Param{text("s"), optional(checked(Zone, text("zone")))},
		Result: model.Record, Fails: true, Package: "fn/syslog", Symbol: "Parse",
		Doc:     "The fields that the syslog format gives. The zone, by default the source's timezone or else UTC, applies to a time without an offset.",
		Example: `parse_syslog('<38>1 - web sshd - - - hi')`, Gives: `{"facility":"auth","severity":"info","host":"web","app":"sshd","message":"hi"}`,
	},
	{
		Name: "parse_cef", Params: []Param{text("s")},
		Result: model.Record, Fails: true, Package: "fn/parse", Symbol: "CEF",
		Picker:  &Picker{Constructor: "NewCEFPicker", Depth: 2},
		Doc:     "The header and the extension of a CEF message, as strings. Text before CEF: is left out.",
		Example: `parse_cef('CEF:0|V|P|1|7|Scan|5|msg=a b spt=1')`, Gives: `{"cef_version":"0","device_vendor":"V","device_product":"P","device_version":"1","signature_id":"7","name":"Scan","severity":"5","extension":{"msg":"a b","spt":"1"}}`,
	},
	{
		Name: "parse_url", Params: []Param{text("s")},
		Result: model.Record, Fails: true, Package: "fn/parse", Symbol: "URL",
		Doc:     "The scheme, user, host, port, path, query and fragment, as far as the URL has them. Without a scheme, the first segment is the host if it has a dot, a port or a user, and is no file name such as index.php.",
		Example: `parse_url('https://example.org:8443/a?q=b+c')`, Gives: `{"scheme":"https","host":"example.org","path":"/a","port":8443,"query":{"q":"b c"}}`,
	},
	{
		Name:   "now",
		Result: model.String, Meaning: types.Time, NeverNull: true, Volatile: true, Package: timesPackage, Symbol: "Now",
		Doc:     "The current time.",
		Example: `now() > '2026-01-01'`, Gives: `true`,
	},
	{
		Name: "parse_time", Params: []Param{text("s"), optional(constant("format", TimeFormat)), optional(checked(Zone, text("zone")))},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "Parse",
		Doc:     "Reads RFC 3339, or a strftime format. The zone, UTC by default, applies to text without an offset. Text without a year is in the last twelve months.",
		Example: `parse_time('01.07.2026 12:00', '%d.%m.%Y %H:%M', 'Europe/Berlin')`, Gives: `"2026-07-01T10:00:00Z"`,
	},
	{
		Name: "format_time", Params: []Param{instant("t"), checked(WritingFormat, constant("format", Constant))},
		Result: model.String, Fails: true, Package: timesPackage, Symbol: "Format",
		Doc:     "Writes a time in a strftime format.",
		Example: `format_time('2026-01-31T08:00:00Z', '%Y/%m')`, Gives: `"2026/01"`,
	},
	{
		Name: "from_epoch", Params: []Param{takes("n", model.Number), unit},
		Result: model.String, Meaning: types.Time, Fails: true, Package: timesPackage, Symbol: "FromEpoch",
		Doc:     "The time that is n units after the start of 1970.",
		Example: `from_epoch(1767225600.25, 's')`, Gives: `"2026-01-01T00:00:00.25Z"`,
	},
	{
		Name: "to_epoch", Params: []Param{instant("t"), unit},
		Result: model.Int, Fails: true, Package: timesPackage, Symbol: "ToEpoch",
		Doc:     "The number of units from the start of 1970 to the time.",
		Example: `to_epoch('2026-01-01T00:00:00Z', 'ms')`, Gives: `1767225600000`,
	},
	{
		Name: "duration", Params: []Param{checked(Length, text("s"))},
		Result: model.Number, Meaning: types.Duration, Fails: true, Package: timesPackage, Symbol: "Duration",
		Doc:     "A length of time, in seconds, to add to a time or take from it. The units are ns, us, ms, s, m, h, d and w.",
		Example: `parse_time('2026-01-01T00:00:00Z') + duration('1h30m')`, Gives: `"2026-01-01T01:30:00Z"`,
	},
	{
		Name: "in_cidr", Params: []Param{checked(Address, takes("ip", model.Any)), {Name: "networks", Kinds: model.String | model.List, Form: Networks}},
		Result: model.Bool, NeverNull: true, Fails: true, Package: "fn/ip", Symbol: "InCIDR",
		Doc:     "Whether the address is in the network, or in one of a list. It is false for what is no address.",
		Example: `in_cidr('10.1.2.3', ['10.0.0.0/8', 'fd00::/8'])`, Gives: `true`,
	},
	{
		Name: "is_private_ip", Params: []Param{takes("ip", model.Any)},
		Result: model.Bool, NeverNull: true, Package: "fn/ip", Symbol: "IsPrivate",
		Doc:     "Whether the address is in 10/8, 172.16/12, 192.168/16 or fc00::/7.",
		Example: `is_private_ip('192.168.0.1')`, Gives: `true`,
	},
	{
		Name: "sha256", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: "fn/digest", Symbol: "SHA256",
		Doc:     "The SHA-256 digest in hexadecimal.",
		Example: `slice(sha256('abc'), 0, 8)`, Gives: `"ba7816bf"`,
	},
	{
		Name: "hmac_sha256", Params: []Param{text("s"), constant("key", Secret)},
		Result: model.String, Fails: true, Package: "fn/digest", Symbol: "HMAC",
		Doc:     "The HMAC-SHA-256 digest in hexadecimal; key is a call of secret.",
		Example: `len(hmac_sha256('kim', secret('KEY')))`, Gives: `64`,
	},
	{
		Name: "decode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true, GivesBytes: true, Package: "fn/codec", Symbol: "Decode",
		Doc:     "Decodes Base64, in either alphabet, with or without padding.",
		Example: `decode_base64('aGk=')`, Gives: `"hi"`,
	},
	{
		Name: "encode_base64", Params: []Param{text("s")},
		Result: model.String, Fails: true, Package: "fn/codec", Symbol: "Encode",
		Doc:     "Encodes as Base64.",
		Example: `encode_base64('hi')`, Gives: `"aGk="`,
	},
	{
		Name:   "uuid",
		Result: model.String, NeverNull: true, Volatile: true, Package: "fn/codec", Symbol: "UUID",
		Doc:     "A new random UUID.",
		Example: `len(uuid())`, Gives: `36`,
	},
	{
		Name: "secret", Params: []Param{constant("name", Constant)},
		Result: model.String, NeverNull: true,
		Doc:     "The named secret. Valid only as a key.",
		Example: `hmac_sha256('kim', secret('KEY')) != sha256('kim')`, Gives: `true`,
	},
	{
		Name: "lookup", Params: []Param{constant("table", Table), takes("key", scalar)},
		Result: model.Record | model.Null, Package: "table", Symbol: "Lookup",
		Doc:     "The row of the table for the key, or null.",
		Example: `lookup('sites', '10.1.2.3').site`, Gives: `"campus"`,
	},
}

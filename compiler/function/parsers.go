package function

import "github.com/pipec-dev/pipec/compiler/model"

var csvSeparator = Param{Name: "separator", Kinds: model.String, Form: Constant, Optional: true, Choices: []string{",", ";", "\t", "|", " "}}

var csvMissing = Param{Name: "missing", Kinds: model.String, Form: Constant, Optional: true}

// parsingFunctions take text apart.
var parsingFunctions = []Function{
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
		Name: "parse_kv", Params: []Param{text("s"), optional(constant("separator", Constant)), optional(constant("assign", Constant))},
		Result: model.Record, Type: keyValues, Typing: KeyValuePairs, Fails: true, Package: "fn/parse", Symbol: "KV",
		Picker:  &Picker{Constructor: "NewKVPicker", Depth: 1},
		Doc:     "The key=value pairs, as strings. White space ends a value, or else the separator, if one is given. Values may be quoted, a repeated key gives a list, and words without a = are left out.",
		Example: `parse_kv('user=kim action="log in"')`, Gives: `{"user":"kim","action":"log in"}`,
	},
	{
		Name: "parse_csv", Params: []Param{text("s"), csvSeparator, optional(list("names")), csvMissing},
		Result: model.List | model.Record, Typing: Cells, Fails: true, Package: "fn/parse", Symbol: "CSV",
		Picker:  &Picker{Constructor: "NewCSVPicker"},
		Variant: &NamedCSV, VariantFrom: 3,
		Doc:     "The values of one CSV row, as a list, or as a record if names are given. The name '' skips a cell, and a cell that equals missing, such as '' or '-', is left out. A value after the last name is a failure, unless that name is '', which then skips the rest of the row. The separator is a comma, unless one is given.",
		Example: `parse_csv('a,"b,c"')`, Gives: `["a","b,c"]`,
	},
	{
		Name: "parse_syslog", Params: []Param{text("s"), optional(checked(Zone, text("zone")))},
		Result: model.Record, Type: syslogMessage, Fails: true, Package: "fn/syslog", Symbol: "Parse",
		Picker:  &Picker{Constructor: "NewPicker", Depth: 1, GivesWhole: true},
		Doc:     "The fields that the syslog format gives. The zone, by default the source's timezone or else UTC, applies to a time without an offset.",
		Example: `parse_syslog('<38>1 - web sshd - - - hi')`, Gives: `{"facility":"auth","severity":"info","host":"web","app":"sshd","message":"hi"}`,
	},
	{
		Name: "parse_cef", Params: []Param{text("s")},
		Result: model.Record, Type: cefMessage, Fails: true, Package: "fn/parse", Symbol: "CEF",
		Picker:  &Picker{Constructor: "NewCEFPicker", Depth: 2},
		Doc:     "The header and the extension of a CEF message, as strings. Text before CEF: is left out.",
		Example: `parse_cef('CEF:0|V|P|1|7|Scan|5|msg=a b spt=1')`, Gives: `{"cef_version":"0","device_vendor":"V","device_product":"P","device_version":"1","signature_id":"7","name":"Scan","severity":"5","extension":{"msg":"a b","spt":"1"}}`,
	},
	{
		Name: "parse_leef", Params: []Param{text("s")},
		Result: model.Record, Type: leefMessage, Fails: true, Package: "fn/parse", Symbol: "LEEF",
		Doc:     "The header and the attributes of a LEEF 1.0 or 2.0 message, as strings. Text before LEEF: is left out.",
		Example: `parse_leef('LEEF:2.0|V|P|1|7|^|usr=Kim Lee^n=1')`, Gives: `{"leef_version":"2.0","vendor":"V","product":"P","version":"1","event_id":"7","attributes":{"usr":"Kim Lee","n":"1"}}`,
	},
	{
		Name: "parse_audit", Params: []Param{text("s")},
		Result: model.Record, Fails: true, Package: "fn/parse", Symbol: "Audit",
		Doc:     "The fields of one record of the Linux audit log, as strings, with hexadecimal text decoded and msg='…' as a record.",
		Example: `parse_audit('type=CWD msg=audit(1767225600.250:7): cwd=2F612062')`, Gives: `{"type":"CWD","time":"1767225600.250","serial":"7","cwd":"/a b"}`,
	},
	{
		Name: "parse_xml", Params: []Param{text("s")},
		Result: model.Record, Type: xmlDocument, Fails: true, Package: "fn/xml", Symbol: "Parse",
		Picker:  &Picker{Constructor: "NewPicker", Depth: 64},
		Doc:     "The document as a record of strings, with attributes as @name, text beside them as #text, and repeated elements as a list.",
		Example: `parse_xml('<a id="1"><b>x</b><b>y</b></a>')`, Gives: `{"a":{"@id":"1","b":["x","y"]}}`,
	},
	{
		Name: "parse_winlog", Params: []Param{text("s")},
		Result: model.Record, Type: windowsEvent(), Fails: true, Package: "fn/xml", Symbol: "Winlog",
		Picker:  &Picker{Constructor: "NewWinlogPicker", Depth: 64},
		Doc:     "A Windows event's XML as a record of strings: System, and EventData or UserData with each value under its name. What stands before `<Event`, such as a syslog header, is passed over.",
		Example: `parse_winlog('<Event><System><EventID>1</EventID></System><EventData><Data Name="User">kim</Data></EventData></Event>')`, Gives: `{"System":{"EventID":"1"},"EventData":{"User":"kim"}}`,
	},
	{
		Name: "parse_url", Params: []Param{text("s")},
		Result: model.Record, Type: urlParts, Fails: true, Package: "fn/parse", Symbol: "URL",
		Doc:     "The scheme, user, host, port, path, query and fragment, as far as the URL has them. Without a scheme, the first segment is the host if it has a dot, a port or a user, and is no file name such as index.php.",
		Example: `parse_url('https://example.org:8443/a?q=b+c')`, Gives: `{"scheme":"https","host":"example.org","path":"/a","port":8443,"query":{"q":"b c"}}`,
	},
	{
		Name: "parse_user_agent", Params: []Param{text("s")},
		Result: model.Record, Type: userAgent, Fails: true, Package: "fn/useragent", Symbol: "Parse",
		Doc:     "The browser (or tool, or crawler), its version, the os and the device, as far as a User-Agent header tells them.",
		Example: `parse_user_agent('Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0')`, Gives: `{"browser":"Firefox","version":"128.0","os":"Linux","device":"Desktop"}`,
	},
	{
		Name: "parse_regex", Params: []Param{text("s"), constant("pattern", Pattern)},
		Result: model.Record | model.Null, Typing: NamedGroups, Holds: model.String, Fails: true, Package: regexPackage, Symbol: "Parse",
		Picker:  &Picker{Constructor: "NewPicker", Depth: 1, PicksGroups: true},
		Doc:     "The named groups of the first match, or null.",
		Example: `parse_regex('port 22', 'port (?P<port>[0-9]+)')`, Gives: `{"port":"22"}`,
	},
}

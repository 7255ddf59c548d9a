package function

import "github.com/pipec-dev/pipec/compiler/model"

var grokParams = []Param{text("s"), constant("pattern", Grok)}

// grokFunctions are the functions that read text by grok patterns.
var grokFunctions = []Function{{
	Name: "parse_grok", Params: grokParams,
	Result: model.Record | model.Null, Typing: GrokCaptures, Fails: true, Package: "fn/grok", Symbol: "Parse",
	Picker:  &Picker{Constructor: "NewPicker", Depth: 8, GivesWhole: true},
	Doc:     "The captures of the first grok pattern that matches, or null.",
	Example: `parse_grok('port 22', '%{WORD:what} %{INT:n:int}')`, Gives: `{"what":"port","n":22}`,
}}

// GrokOrNull is parse_grok on the left of ??, where a failure gives null. An expression cannot spell its name.
var GrokOrNull = Function{
	Name: "parse_grok or null", Params: grokParams, Result: model.Record | model.Null, Package: "fn/grok", Symbol: "ParseOrNull",
	Picker: &Picker{Constructor: "NewPickerOrNull", Depth: 8, GivesWhole: true},
}

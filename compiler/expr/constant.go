package expr

import (
	"net/netip"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // a zone must check the same on every machine

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

var texts = types.RecordOf(types.Of(model.String | model.Null))

// partsOf gives the record of a parser with these optional strings.
func partsOf(row function.Function, names string) *types.Type {
	record := types.Closed(&types.Cause{Reason: row.Name + " gives no such field"})
	for name := range strings.FieldsSeq(names) {
		record = record.With(name, types.Of(model.String|model.Null))
	}
	return record
}

func (t *typer) networks(arg value) {
	literal, isConstant := arg.constant()
	elements := arg.elements
	if !strings.HasPrefix(literal, "[") && isConstant {
		elements = []value{arg}
	}
	for _, element := range elements {
		literal, isConstant := element.constant()
		text, _ := types.Unquote(literal)
		_, notAddress := netip.ParseAddr(text)
		if _, notNetwork := netip.ParsePrefix(text); isConstant && notAddress != nil && notNetwork != nil {
			t.errorf(diag.Syntax, element.at, "%s is no network", literal).Help = "write an address and a prefix length, such as '10.0.0.0/8'"
		}
	}
}

func (t *typer) zone(arg value) {
	name, isText := arg.constantText()
	if _, err := time.LoadLocation(name); isText && (err != nil || name == "Local") {
		t.errorf(diag.UnknownName, arg.at, "there is no time zone %q", name).Help = "write a name such as 'Europe/Berlin' or 'UTC'"
	}
}

var directive = regexp.MustCompile(`%[-_0^#:]*\d*.?`)

// timeFormat lets the empty format pass, which stands for RFC 3339.
func (t *typer) timeFormat(arg value, format string) {
	const help = "formats are strftime's, such as '%Y-%m-%d %H:%M:%S.%f %z'"
	directives := directive.FindAllString(format, -1)
	if directives == nil && format != "" {
		t.errorf(diag.Syntax, arg.at, "the time format %q has no %% in it", format).Help = help
	}
	for _, each := range directives {
		if len(each) == 1 || !strings.Contains("YyCgGmBbhAawuVUWedjkHlIPpMSsfZzcFDxvTXrRtn+%", each[len(each)-1:]) {
			t.errorf(diag.Syntax, arg.at, "a time format has no %s", each).Help = help
		}
	}
}

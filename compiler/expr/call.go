package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// callNode types a call of one of the spec's own functions, or of a built-in one.
func (t *typer) callNode(node *ast.CallNode, scope Scope) value {
	at := t.span(node.Location())
	name, arguments, isNamed := calleeOf(node)
	if !isNamed {
		t.errorf(diag.Syntax, at, "only a function can be called")
		return invalid(at)
	}
	own := t.ownFunction(name)
	if own != nil {
		return t.inline(own, arguments, t.withNext(at), scope)
	}
	return t.call(node, name, arguments, scope)
}

// calleeOf gives the function's name and the arguments of a call. It reads x.f(y) as f(x, y).
func calleeOf(node *ast.CallNode) (name string, arguments []ast.Node, isNamed bool) {
	switch callee := node.Callee.(type) {
	case *ast.IdentifierNode:
		return callee.Value, node.Arguments, true
	case *ast.MemberNode:
		method, isNamed := callee.Property.(*ast.StringNode)
		if isNamed {
			return method.Value, append([]ast.Node{callee.Node}, node.Arguments...), true
		}
	}
	return "", nil, false
}

// slice reads x[a:b] as slice(x, a, b).
func (t *typer) slice(node *ast.SliceNode, scope Scope) value {
	row, _ := function.Lookup("slice")
	at := t.span(node.Location())
	args := []value{t.visit(node.Node, scope), constantValue("0", at)}
	if node.From != nil {
		args[1] = t.visit(node.From, scope)
	}
	if node.To != nil {
		args = append(args, t.visit(node.To, scope))
	}
	return t.apply(row, args, at)
}

// call types a call of a built-in function.
func (t *typer) call(node ast.Node, name string, arguments []ast.Node, scope Scope) value {
	nameAt := t.span(node.Location())
	at := t.withNext(nameAt)
	row, known := function.Lookup(name)
	args := make([]value, len(arguments))
	for i, argument := range arguments {
		if i < len(row.Params) && row.Params[i].Form == function.Secret {
			t.secret = argument
		}
		if predicate, ok := argument.(*ast.PredicateNode); ok && i > 0 {
			inner := scope
			inner.element = args[0].typ.Element()
			body := t.visit(predicate.Node, inner)
			args[i] = value{node: model.Predicate{Body: body.node}, typ: body.typ, at: body.at}
			continue
		}
		args[i] = t.visit(argument, scope)
	}
	switch {
	case !known:
		t.advise(t.errorf(diag.UnknownName, nameAt, "there is no function %q", name), t.functionAdvice(name, nameAt, args))
	case row.Aggregate && node != t.aggregate:
		t.errorf(diag.TypeMismatch, nameAt, "%s is an aggregate, so it must be the whole of a summarize entry", name).Help =
			"give it a name in summarize, and compute with that name in a later step"
	case row.IsSecret && node != t.secret:
		t.errorf(diag.TypeMismatch, nameAt, "secret is only valid as a key, so that its value cannot reach an event").Help =
			"write hmac_sha256(s, secret('NAME'))"
	case row.Typing == function.GrokCaptures && len(args) >= row.Required():
		return t.grok(row, args, at)
	case len(args) < row.Required() || len(args) > len(row.Params):
		t.errorf(diag.TypeMismatch, at, "%s cannot take %s", name, countArguments(len(args))).Help = "write " + row.Signature()
	default:
		return t.apply(row, t.withZone(row, args, at), at)
	}
	return invalid(at)
}

func countArguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}

// otherNames maps what expr-lang and other pipeline tools call a function to pipec's name for it.
var otherNames = map[string]string{
	"fromJSON": "parse_json", "toJSON": "to_json", "encode_json": "to_json", "type": "type_of", "length": "len", "size": "len",
	"exists": "has", "to_int": "int", "to_float": "float", "to_bool": "bool", "to_string": "string", "str": "string",
	"downcase": "lower", "upcase": "upper", "avg": "mean", "date": "parse_time", "parse_timestamp": "parse_time",
	"parse_key_value": "parse_kv", "strip": "trim",
	"parse_logfmt": "parse_kv", "parse_useragent": "parse_user_agent", "user_agent": "parse_user_agent", "parse_evtx": "parse_winlog",
	"decode_percent": "decode_url", "urldecode": "decode_url", "decode_base16": "decode_hex", "hash_md5": "md5", "hash_sha1": "sha1",
	"append": "concat", "uniq": "unique", "drop_null_fields": "compact", "toPairs": "to_pairs", "fromPairs": "from_pairs",
	"to_entries": "to_pairs", "from_entries": "from_pairs", "object_from_array": "from_pairs", "get_enrichment_table_record": "lookup",
}

// operatorNames maps the functions of other tools to the operators that do the same in pipec.
var operatorNames = map[string]string{
	"hasPrefix": "startsWith", "starts_with": "startsWith", "startswith": "startsWith",
	"hasSuffix": "endsWith", "ends_with": "endsWith", "endswith": "endsWith",
	"startsWith": "startsWith", "endsWith": "endsWith", "contains": "contains", "matches": "matches", "match": "matches", "coalesce": "??",
}

// functionAdvice suggests what to write in place of a call of an unknown function.
func (t *typer) functionAdvice(name string, nameAt span, args []value) advice {
	var names []string
	for _, own := range t.Functions {
		names = append(names, own.Name)
	}
	for _, row := range function.All() {
		names = append(names, row.Name)
	}
	nearest, isNear := diag.Nearest(name, names)
	switch {
	case otherNames[name] != "":
		row, _ := function.Lookup(otherNames[name])
		return advice{changes: t.replace(nameAt, row.Name), more: "write " + row.Signature()}
	case operatorNames[name] != "" && len(args) == 2:
		call := t.withNext(nameAt).to(args[0].at).to(args[1].at)
		test := t.text(args[0].at) + " " + operatorNames[name] + " " + t.text(args[1].at)
		if t.text(call) != strings.TrimSpace(t.Value) {
			test = "(" + test + ")"
		}
		return t.writing(call, t.replace(call, test)).or(operatorNames[name] + " is an operator, which stands between its operands")
	case operatorNames[name] != "":
		return advice{help: "write a " + operatorNames[name] + " b"}
	case name == "substring" || name == "substr":
		return advice{help: "write slice(x, start, end?), which counts from 0 and stops before end"}
	case name == "none":
		return advice{help: "write not any(list, predicate)"}
	case isNear:
		return advice{changes: t.correct(nameAt, name, nearest, nearest), more: fmt.Sprintf("did you mean %q?", nearest)}
	}
	return advice{help: "the functions are " + strings.Join(names, ", ")}
}

func (t *typer) expectAggregate(v value) {
	if RowOf(v.node).Aggregate {
		return
	}
	mistake := t.errorf(diag.TypeMismatch, v.at, "a summarize entry must be an aggregate, but %s is not", t.text(v.at))
	t.advise(mistake, t.writing(v.at, t.wrap(v.at, "first(", ")")).or("to group by a field, put it in by"))
}

// apply checks the typed arguments against a row of the function table, and gives the call.
func (t *typer) apply(row function.Function, args []value, at span) value {
	call := model.Call{Name: row.RunsAs(len(args))}
	before := len(*t.Diags)
	zoned := slices.Clone(args)
	for i, arg := range args {
		switch row.Params[i].Check {
		case function.Instant:
			parseTime, _ := function.Lookup("parse_time")
			arg = t.timeInZone(parseTime, arg, localTimeOrDate)
		case function.Ordered:
			arg = t.inZone(function.WithOffset, arg, localTime)
		}
		zoned[i] = arg
		call.Args = append(call.Args, arg.node)
		at = at.to(arg.at)
	}
	for i, arg := range args {
		reported := len(*t.Diags)
		t.argument(row, row.Params[i], arg)
		if len(*t.Diags) == reported {
			t.checkArgument(row.Params[i].Check, args, i, at)
		}
		if row.Params[i].Check == function.Ordered {
			call.Order = arg.typ.Order
		}
	}
	result := value{node: call, typ: types.Unknown, at: at}
	if len(*t.Diags) > before || slices.ContainsFunc(args, func(arg value) bool { return arg.typ == types.Unknown }) {
		return result
	}
	result.typ = t.resultType(row, zoned)
	// An aggregate may have seen no value at all.
	mayGetNull := row.Aggregate || slices.ContainsFunc(args, isNullableOperand)
	if mayGetNull && !row.NeverNull || row.Result&model.Null != 0 {
		result.typ = result.typ.OrNull()
	}
	return result
}

func isNullableOperand(arg value) bool {
	_, isPredicate := arg.node.(model.Predicate)
	return !isPredicate && arg.typ.MayBeNull()
}

// argument checks one argument against the kinds and the form of its parameter.
func (t *typer) argument(row function.Function, param function.Param, arg value) {
	what := fmt.Sprintf("%s, as %s,", row.Signature(), param.Name)
	if len(row.Params) == 1 {
		what = row.Name
	}
	text, isText := arg.constantText()
	_, isPredicate := arg.node.(model.Predicate)
	switch {
	case param.Form == function.Predicate && !isPredicate:
		t.errorf(diag.Syntax, arg.at, "%s cannot be called as a method", row.Name).Help = fmt.Sprintf("write %s(list, # == 'x')", row.Name)
	case param.Form == function.Value || param.Form == function.Predicate || param.Form == function.Networks:
		fits := t.expect(arg, param.Kinds, what)
		if fits && param.Form == function.Networks {
			t.checkNetworks(arg)
		}
	case param.Form == function.Pattern:
		t.pattern(arg, row.Name)
	case param.Form == function.Secret:
		if !RowOf(arg.node).IsSecret && arg.typ != types.Unknown {
			t.errorf(diag.LiteralSecret, arg.at, "the key of %s must be a secret", row.Name).Help = "write secret('NAME')"
		}
	case !isText:
		mistake := t.errorf(diag.TypeMismatch, arg.at, "%s takes a quoted string", what)
		if types.IsName(t.text(arg.at)) {
			t.advise(mistake, t.writing(arg.at, t.wrap(arg.at, "'", "'")))
		}
	case param.Form == function.Table && !slices.Contains(t.tableNames(), text):
		t.advise(t.errorf(diag.UnknownName, arg.at, "there is no table %q", text), t.nearestText(arg, t.tableNames()).or(NameHelp(text, t.tableNames(), "tables")))
	case param.Form == function.TimeFormat:
		t.timeFormat(arg, text, true)
	case param.Choices != nil && !slices.Contains(param.Choices, text):
		t.errorf(diag.TypeMismatch, arg.at, "%q is no %s", text, param.Name).Help = fmt.Sprintf("write one of %q", param.Choices)
	}
}

// nearestText gives advice that replaces a constant by the nearest of some texts, if the constant is a typo of that.
func (t *typer) nearestText(constant value, texts []string) advice {
	text, _ := constant.constantText()
	nearest, isNear := diag.Nearest(text, texts)
	if !isNear {
		return advice{}
	}
	return advice{changes: t.correct(constant.at, text, nearest, quote(nearest))}
}

// checkArgument checks what a parameter's kinds and form cannot say.
func (t *typer) checkArgument(check function.Check, args []value, index int, call span) {
	arg := args[index]
	switch check {
	case function.Field:
		t.expectField(arg)
	case function.Zone:
		t.checkZone(arg)
	case function.Address:
		t.checkAddress(args)
	case function.Replacement:
		t.checkReplacement(args[index-1], arg)
	case function.Numeral:
		if arg.isTime() {
			mistake := t.errorf(diag.TypeMismatch, arg.at, "%s is a time, which is text and no number", t.text(arg.at))
			t.advise(mistake, t.writing(call, t.replace(call, fmt.Sprintf("to_epoch(%s, 's')", t.text(arg.at)))))
		}
	case function.DurationText:
		t.checkDuration(arg)
	case function.WritingFormat:
		format, _ := arg.constantText()
		t.timeFormat(arg, format, false)
	case function.Counted:
		t.refuseCountedTest(arg)
	case function.Ordered:
		t.expectWholeOrder(arg)
	}
}

func (t *typer) expectField(arg value) {
	switch arg.node.(type) {
	case model.Field, model.Member:
		return
	}
	if arg.typ == types.Unknown {
		return
	}
	a := advice{help: `write has(user.name) or has(this["user-name"]), without quotes around the field`}
	text, isText := arg.constantText()
	if isText && !slices.ContainsFunc(strings.Split(text, "."), func(key string) bool { return !types.IsName(key) }) {
		a = advice{help: "write has(" + text + "), without quotes around the field", changes: t.replace(arg.at, text)}
	}
	t.advise(t.errorf(diag.TypeMismatch, arg.at, "has takes a field"), a)
}

// pattern compiles an argument that must be a constant regular expression.
func (t *typer) pattern(arg value, user string) *regexp.Regexp {
	text, isText := arg.constantText()
	if !isText {
		t.errorf(diag.TypeMismatch, arg.at, "the pattern of %s must be a constant string", user).Help = "write it in backticks: `^a+$`"
		return nil
	}
	return t.Regex(model.Text{Value: text, Pos: t.pos(arg.at)})
}

func (t *typer) tableNames() (names []string) {
	for _, table := range t.Tables {
		names = append(names, table.Name)
	}
	return names
}

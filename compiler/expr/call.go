package expr

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

func (t *typer) namedCall(node *ast.CallNode, scope Scope) value {
	switch callee := node.Callee.(type) {
	case *ast.IdentifierNode:
		return t.call(node, callee.Value, node.Arguments, scope)
	case *ast.MemberNode:
		if name, ok := callee.Property.(*ast.StringNode); ok {
			return t.call(node, name.Value, append([]ast.Node{callee.Node}, node.Arguments...), scope)
		}
	}
	t.errorf(diag.Syntax, t.span(node.Location()), "only a function can be called")
	return invalid(t.span(node.Location()))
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
		t.errorf(diag.UnknownName, nameAt, "there is no function %q", name).Help = functionHelp(name)
	case row.Aggregate && node != t.aggregate:
		t.errorf(diag.TypeMismatch, nameAt, "%s is an aggregate, so it must be the whole of a summarize entry", name).Help =
			"give it a name in summarize, and compute with that name in a later step"
	case name == "secret" && node != t.secret:
		t.errorf(diag.TypeMismatch, nameAt, "secret is only valid as a key, so that its value cannot reach an event").Help =
			"write hmac_sha256(s, secret('NAME'))"
	case len(args) < row.Required() || len(args) > len(row.Params):
		t.errorf(diag.TypeMismatch, at, "%s cannot take %s", name, countArguments(len(args))).Help = "write " + row.Signature()
	default:
		return t.apply(row, args, at)
	}
	return invalid(at)
}

func countArguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}

// otherNames gives our spelling of what expr-lang and other pipeline tools call differently.
var otherNames = map[string]string{
	"fromJSON": "parse_json(s)", "toJSON": "to_json(x)", "type": "type_of(x)", "length": "len(x)", "size": "len(x)",
	"exists": "has(field)", "to_int": "int(x)", "to_string": "string(x)", "downcase": "lower(s)", "upcase": "upper(s)",
	"avg": "mean(n)", "none": "not any(list, predicate)", "date": "parse_time(s, format?, zone?)", "coalesce": "x ?? y",
	"hasPrefix": "s startsWith 'text'", "startsWith": "s startsWith 'text'", "starts_with": "s startsWith 'text'",
	"hasSuffix": "s endsWith 'text'", "endsWith": "s endsWith 'text'", "ends_with": "s endsWith 'text'",
	"contains": "s contains 'text'", "matches": "s matches `pattern`",
}

func functionHelp(name string) string {
	if spelling, ok := otherNames[name]; ok {
		return "write " + spelling
	}
	var names []string
	for _, row := range function.All() {
		names = append(names, row.Name)
	}
	if nearest, ok := diag.Nearest(name, names); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the functions are " + strings.Join(names, ", ")
}

func (t *typer) expectAggregate(v value) {
	if call, ok := v.node.(model.Call); ok {
		if row, _ := function.Lookup(call.Name); row.Aggregate {
			return
		}
	}
	t.errorf(diag.TypeMismatch, v.at, "a summarize entry must be an aggregate, but %s is not", t.text(v.at)).Help =
		fmt.Sprintf("write first(%s), or group by it with by", t.text(v.at))
}

func (t *typer) apply(row function.Function, args []value, at span) value {
	call := model.Call{Name: row.Name}
	before := len(*t.Diags)
	for i, arg := range args {
		t.argument(row, row.Params[i], arg)
		call.Args, at = append(call.Args, arg.node), at.to(arg.at)
	}
	if row.Aggregate && (row.Name == "min" || row.Name == "max") {
		call.Order = args[0].typ.Order
	}
	result := value{node: call, typ: types.Unknown, at: at}
	if len(*t.Diags) > before || slices.ContainsFunc(args, func(arg value) bool { return arg.typ == types.Unknown }) {
		return result
	}
	result.typ = t.resultType(row, args)
	// An aggregate may have seen no value at all.
	if !row.NeverNull && (row.Aggregate || slices.ContainsFunc(args, isNullableOperand)) || row.Result&model.Null != 0 {
		result.typ = result.typ.OrNull()
	}
	return result
}

func isNullableOperand(arg value) bool {
	_, isPredicate := arg.node.(model.Predicate)
	return !isPredicate && arg.typ.MayBeNull()
}

func (t *typer) argument(row function.Function, param function.Param, arg value) {
	what := fmt.Sprintf("%s, as %s,", row.Signature(), param.Name)
	if len(row.Params) == 1 {
		what = row.Name
	}
	text, isText := arg.constantText()
	switch _, isPredicate := arg.node.(model.Predicate); {
	case param.Form == function.Predicate && !isPredicate:
		t.errorf(diag.Syntax, arg.at, "%s cannot be called as a method", row.Name).Help = fmt.Sprintf("write %s(list, # == 'x')", row.Name)
	case param.Form == function.Value || param.Form == function.Predicate || param.Form == function.Networks:
		if t.expect(arg, param.Kinds, what) {
			t.specialArgument(row, param, arg)
		}
	case param.Form == function.Pattern:
		t.pattern(arg, row.Name)
	case param.Form == function.Secret:
		if call, _ := arg.node.(model.Call); call.Name != "secret" && arg.typ != types.Unknown {
			t.errorf(diag.LiteralSecret, arg.at, "the key of %s must be a secret", row.Name).Help = "write secret('NAME')"
		}
	case !isText:
		t.errorf(diag.TypeMismatch, arg.at, "%s takes a quoted string", what)
	case param.Form == function.Table && !slices.Contains(t.Tables, text):
		t.errorf(diag.UnknownName, arg.at, "there is no table %q", text).Help = NameHelp(text, t.Tables, "tables")
	case param.Name == "format":
		t.timeFormat(arg, text)
	case param.Choices != nil && !slices.Contains(param.Choices, text):
		t.errorf(diag.TypeMismatch, arg.at, "%q is no %s", text, param.Name).Help = "write one of " + strings.Join(param.Choices, ", ")
	}
}

// NameHelp suggests the nearest of the names that the spec declares under key, or lists them.
func NameHelp(name string, declared []string, key string) string {
	if nearest, ok := diag.Nearest(name, declared); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(declared) == 0 {
		return "declare it under " + key
	}
	return fmt.Sprintf("declare it under %s, or use one of %s", key, types.ShowValues(declared, ", "))
}

// specialArgument checks what a parameter's kinds cannot say.
func (t *typer) specialArgument(row function.Function, param function.Param, arg value) {
	switch {
	case row.Name == "has" && arg.typ != types.Unknown:
		switch arg.node.(type) {
		case model.Field, model.Member:
		default:
			t.errorf(diag.TypeMismatch, arg.at, "has takes a field").Help = `write has(user.name) or has(this["user-name"]), without quotes around the field`
		}
	case param.Form == function.Networks:
		t.networks(arg)
	case param.Name == "zone":
		t.zone(arg)
	}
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

var typeNames = types.Enum(slices.Collect(maps.Keys(kindNames))...)

// resultType refines a row's result by its arguments.
func (t *typer) resultType(row function.Function, args []value) *types.Type {
	switch row.Name {
	case "type_of":
		return typeNames
	case "first", "last", "min", "max":
		return args[0].typ
	case "distinct":
		return types.ListOf(args[0].typ.Only(notNull))
	case "filter", "slice":
		return args[0].typ.Only(row.Result).Parts()
	case "map":
		return types.ListOf(args[1].typ)
	case "abs":
		return computed(numberKinds(args[0], args[0]), args[0])
	case "parse_regex":
		return t.groups(args[1])
	case "parse_url":
		return partsOf(row, "scheme user host path fragment").With("port", types.Of(model.Int|model.Null)).With("query", texts.OrNull())
	case "parse_cef":
		return partsOf(row, "cef_version device_vendor device_product device_version signature_id name severity").With("extension", texts)
	case "parse_syslog":
		return partsOf(row, "timestamp facility severity host app procid msgid message").With("structured_data", types.OpenRecord.OrNull())
	}
	holds := types.Of(cmp.Or(row.Holds, model.Any))
	switch row.Result &^ model.Null {
	case model.List:
		return types.ListOf(holds)
	case model.Record:
		return types.RecordOf(holds.OrNull())
	default:
		return types.Of(row.Result)
	}
}

// groups gives the record of a pattern's named groups. A group may take no part in a match.
func (t *typer) groups(arg value) *types.Type {
	record := types.Closed(&types.Cause{
		Reason: "the pattern of parse_regex has no such group",
		Note:   diag.Note{Pos: t.pos(arg.at), Message: "the pattern is here"},
	})
	for _, name := range t.pattern(arg, "parse_regex").SubexpNames() {
		if name != "" {
			record = record.With(name, types.Of(model.String|model.Null))
		}
	}
	if record.Names() == nil {
		t.errorf(diag.TypeMismatch, arg.at, "the pattern has no named group, so parse_regex gives no fields").Help = "name a group: `(?P<user>\\w+)`"
		return types.Unknown
	}
	return record
}

package oracle

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// expression is the text of an expression, with its value for an event.
type expression struct {
	text string
	on   func(event value) value
}

func (x expression) holds(event value) bool { return x.on(event) == "true" }

func field(p path) expression {
	return expression{p.String(), func(event value) value { return event.get(p) }}
}

func constant(text string, v value) expression {
	return expression{text, func(value) value { return v }}
}

func call(f function, argument expression) expression {
	return expression{fmt.Sprintf(f.format, argument.text), func(event value) value {
		v := argument.on(event)
		if v.isNull() {
			return absent
		}
		return f.apply(v)
	}}
}

// orElse is x ?? fallback.
func orElse(x, fallback expression) expression {
	return expression{"(" + x.text + " ?? " + fallback.text + ")", func(event value) value {
		v := absent
		completes(failure, func() { v = x.on(event) })
		if v.isNull() {
			return fallback.on(event)
		}
		return v
	}}
}

// memberOf reads one key or index of a computed value.
func memberOf(x expression, segment string) expression {
	// A path spells the segment as .key, ["key"] or [index]. The x before it is only a placeholder.
	text := x.text + strings.TrimPrefix(path{"x", segment}.String(), "x")
	return expression{text, func(event value) value { return x.on(event).get(path{segment}) }}
}

func has(p path) expression {
	return test("has("+p.String()+")", func(event value) bool { return event.get(p) != absent })
}

// test gives an expression that is true or false.
func test(text string, holds func(event value) bool) expression {
	return expression{"(" + text + ")", func(event value) value { return boolOf(holds(event)) }}
}

func (g *generator) literal() expression {
	word := pick(g, words...)
	return pick(g,
		constant(strconv.Quote(word), textOf(word)), constant(strconv.Quote(word), textOf(word)),
		constant("1", "1"), constant("12", "12"), constant("(2 * 3 - 1)", "5"), constant("true", "true"), constant("null", null),
		constant("[1, 'x']", `[1,"x"]`), constant("({b: 1, a: {b: null}})", `{"b":1,"a":{"b":null}}`))
}

func (g *generator) field() expression {
	if len(g.locals) > 0 && g.chance(35) {
		return g.readLocal()
	}
	if g.chance(8) {
		return field(g.listPath().child(pick(g, path{"[0]"}, path{"[-1]"}, path{"[1]", "a"})...))
	}
	return field(g.path())
}

// guarded most often puts a ?? behind an expression that can fail, so that many events reach the end.
func (g *generator) guarded(x expression) expression {
	if g.chance(12) {
		return x
	}
	return orElse(x, pick(g, g.literal(), g.field()))
}

// value gives an expression of any type, nested down to this depth.
func (g *generator) value(depth int) expression {
	if depth <= 0 {
		return pick(g, g.field(), g.field(), g.field(), g.literal())
	}
	switch g.IntN(16) {
	case 0, 1, 2:
		return g.value(0)
	case 3:
		return g.condition(depth - 1)
	case 4, 5:
		return g.choice(depth)
	case 6:
		return orElse(g.value(depth-1), g.value(depth-1))
	case 7:
		return g.container(depth)
	case 8:
		this := field(nil)
		return pick(g, this, call(function{"len(%s)", length}, this), call(function{"keys(%s)", keys}, this))
	}
	return g.guarded(g.fallible(depth))
}

func (g *generator) choice(depth int) expression {
	condition := g.condition(depth - 1)
	then := g.value(depth - 1)
	otherwise := g.value(depth - 1)
	if depth > 1 && g.chance(40) {
		otherwise = g.choice(depth - 1)
	}
	return expression{"(" + condition.text + " ? " + then.text + " : " + otherwise.text + ")", func(event value) value {
		if condition.holds(event) {
			return then.on(event)
		}
		return otherwise.on(event)
	}}
}

// container gives a list or a record that is written out.
func (g *generator) container(depth int) expression {
	x, y := g.value(depth-1), g.value(0)
	if g.chance(40) {
		return expression{"[" + x.text + ", " + y.text + "]", func(event value) value { return listOf([]value{x.on(event), y.on(event)}) }}
	}
	return g.recordLiteral(x, y)
}

func (g *generator) recordLiteral(x, y expression) expression {
	first, second := pick(g, "b", "r", awkwardKey, topKey, topKey), pick(g, "a", "n")
	return expression{fmt.Sprintf("({%q: %s, %s: %s})", first, x.text, second, y.text), func(event value) value {
		return recordOf([]member{{textOf(first), x.on(event)}, {textOf(second), y.on(event)}})
	}}
}

// fallible gives a call that can fail. It is often an earlier one, whose argument may have changed since.
func (g *generator) fallible(depth int) expression {
	if len(g.calls) > 0 && g.chance(35) {
		return pick(g, latest(g.calls)...)
	}
	var made expression
	switch g.IntN(8) {
	case 0:
		x, y := g.field(), g.value(0)
		made = expression{"(" + x.text + " + " + y.text + ")", func(event value) value { return add(x.on(event), y.on(event)) }}
	case 1, 2:
		made = g.predicate()
	case 3:
		made = memberOf(g.parse(), pick(g, g.dialect.members...))
	default:
		made = call(pick(g, functions...), g.value(depth-1-g.IntN(2)))
	}
	g.calls = append(g.calls, made)
	return made
}

// parse gives a call that takes text apart, most often the message.
func (g *generator) parse() expression {
	parser := pick(g, g.dialect.parsers...)
	argument := pick(g, messagePath, messagePath, messagePath, messagePath, g.path())
	return call(parser, field(argument))
}

// predicate gives a call that goes through a list, and reads the event for each element.
func (g *generator) predicate() expression {
	list, other := field(g.listPath()), g.field()
	name := pick(g, "any", "all", "filter", "map")
	body := "# != " + other.text
	if name == "map" {
		body = "[#.a, " + other.text + "]"
	}
	return expression{fmt.Sprintf("%s(%s, %s)", name, list.text, body), func(event value) value {
		v, against := list.on(event), other.on(event)
		if !v.isNull() && !v.isList() {
			panic(failure)
		}
		passing := slices.DeleteFunc(v.elements(), func(element value) bool { return element.identity() == against.identity() })
		switch {
		case name == "any":
			return boolOf(len(passing) > 0)
		case name == "all":
			return boolOf(v.isList() && len(passing) == len(v.elements()))
		case v.isNull():
			return absent
		case name == "filter":
			return listOf(passing)
		}
		return listOf(mapped(v.elements(), func(element value) value { return listOf([]value{element.field("a"), against}) }))
	}}
}

var startsWithDigit = regexp.MustCompile(`^\d`)

// condition gives an expression that is true or false.
func (g *generator) condition(depth int) expression {
	if depth > 0 && g.chance(40) {
		x, y := g.condition(depth-1), g.condition(depth-1)
		return pick(g,
			test(x.text+" or "+y.text, func(e value) bool { return x.holds(e) || y.holds(e) }),
			test("not "+x.text+" and "+y.text, func(e value) bool { return !x.holds(e) && y.holds(e) }))
	}
	subject := g.field()
	other := g.value(0)
	tested := g.path()
	if depth > 0 && g.chance(40) {
		subject = g.guarded(g.fallible(depth))
	}
	is := func(operation string, holds func(v value) bool) expression {
		return test(subject.text+" "+operation, func(e value) bool { return holds(subject.on(e)) })
	}
	return pick(g, has(tested), has(tested), has(tested),
		test(subject.text+" == "+other.text, func(e value) bool { return subject.on(e).identity() == other.on(e).identity() }),
		test("'a' in this", func(e value) bool { return e.field("a") != absent }),
		is("!= null", func(v value) bool { return !v.isNull() }),
		is("== 'x'", func(v value) bool { return v.decoded() == "x" }),
		is("< 5", func(v value) bool { return v.isNumber() && v.number() < 5 }),
		is("in [1, 'x', '12']", func(v value) bool { return v.decoded() == 1.0 || v.decoded() == "x" || v.decoded() == "12" }),
		is("startsWith 'É'", func(v value) bool { return v.isText() && strings.HasPrefix(v.text(), "É") }),
		is("matches `"+startsWithDigit.String()+"`", func(v value) bool { return v.isText() && startsWithDigit.MatchString(v.text()) }))
}

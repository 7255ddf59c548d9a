package oracle

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// function is a function or an operator with one variable argument, which is not null.
type function struct {
	// format has a %s for the argument.
	format string
	apply  func(value) value
}

var functions = []function{
	{"(%s * 3 - 1)", func(v value) value { return numberOf(v.number()*3 - 1) }},
	{"int(%s)", toInt},
	{"int(%s)", toInt},
	{"lower(%s)", changeText(strings.ToLower)},
	{"upper(%s)", changeText(strings.ToUpper)},
	{"string(%s)", toString},
	{"to_json(%s)", func(v value) value { return textOf(string(v)) }},
	{"len(%s)", length},
	{"keys(%s)", keys},
	{"slice(%s, 1, 3)", secondAndThird},
	{"split(%s, ' ')", func(v value) value { return listOf(mapped(strings.Split(v.text(), " "), textOf)) }},
}

func changeText(change func(string) string) func(value) value {
	return func(v value) value { return textOf(change(v.text())) }
}

func toInt(v value) value {
	switch {
	case v == "true":
		return "1"
	case v == "false":
		return "0"
	case !v.isText():
		return numberOf(math.Trunc(v.number()))
	}
	text := strings.TrimSpace(v.text())
	if strings.HasPrefix(strings.ToLower(text), "0x") {
		panic(unmodelled)
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(failure)
	}
	return numberOf(math.Trunc(n))
}

func toString(v value) value {
	if v.isText() {
		return v
	}
	return textOf(string(v))
}

func length(v value) value {
	if v.isList() || v.isRecord() {
		return numberOf(float64(len(v.elements()) + len(v.members())))
	}
	return numberOf(float64(utf8.RuneCountInString(v.text())))
}

func keys(v value) value {
	if !v.isRecord() {
		panic(failure)
	}
	return listOf(mapped(v.members(), func(m member) value { return m.key }))
}

func secondAndThird(v value) value {
	if v.isList() {
		elements := v.elements()
		return listOf(elements[min(1, len(elements)):min(3, len(elements))])
	}
	runes := []rune(v.text())
	return textOf(string(runes[min(1, len(runes)):min(3, len(runes))]))
}

func add(a, b value) value {
	switch {
	case a.isNull() || b.isNull():
		return absent
	case a.isText():
		return textOf(a.text() + b.text())
	}
	return numberOf(a.number() + b.number())
}

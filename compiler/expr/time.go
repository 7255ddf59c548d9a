package expr

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/timeformat"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/fn/times"
)

func (v value) isTime() bool     { return v.typ.Meaning == types.Time }
func (v value) isDuration() bool { return v.typ.Meaning == types.Duration }

// isNumber reports whether v is known to be a number, or else null.
func (v value) isNumber() bool {
	return v.typ.May(model.Number) && v.typ.Excludes(notNull&^model.Number)
}

// timeArithmetic checks + and - where an operand is a time, or may be one beside a duration. It reports false for any
// other operation.
func (t *typer) timeArithmetic(op operation) (value, bool) {
	left, right := op.left, op.right
	if op.name == "+" && (left.isDuration() || right.isTime()) && !right.isDuration() {
		left, right = right, left
	}
	text, _ := right.constantText()
	switch {
	case op.name != "+" && op.name != "-":
		return value{}, false
	case left.typ == types.Unknown || right.typ == types.Unknown:
	case right.isDuration() && left.typ.May(model.String) && op.name == "+":
		return t.operate(function.AddDuration, left, right), true
	case right.isDuration() && left.typ.May(model.String):
		return t.operate(function.SubtractDuration, left, right), true
	case left.isTime() && right.isNumber():
		t.refuseBareNumber(op, left, right)
	case left.isTime() && isDuration(text):
		mistake := t.errorf(diag.TypeMismatch, right.at, "%s is text, not a duration", t.text(right.at))
		t.advise(mistake, t.writing(op.span(), t.wrap(right.at, "duration(", ")")))
	case op.name == "-" && (left.isTime() || right.isTime()) && left.typ.May(model.String) && right.typ.May(model.String):
		return t.operate(function.TimeBetween, left, right), true
	case op.name == "+" && left.isTime() && !isConstant(right) && !right.isTime() && op.left.at == left.at:
		t.doubtf(diag.TypeMismatch, right.at, "%s is no duration, so this joins text, and fails for a number", t.text(right.at)).Help =
			fmt.Sprintf("for seconds, write duration('1s') * float(%s); to join text, write string(%s)", t.text(right.at), t.text(left.at))
		return value{}, false
	default:
		return value{}, false
	}
	return invalid(op.span()), true
}

func (t *typer) operate(row function.Function, left, right value) value {
	return t.apply(row, []value{left, right}, left.at)
}

func isDuration(text string) bool {
	_, isValid := times.ParseDuration(text)
	return isValid
}

func (t *typer) refuseBareNumber(op operation, when, number value) {
	mistake := t.errorf(diag.TypeMismatch, number.at, "%s is a time, and %s is a number with no unit", t.text(when.at), t.text(number.at))
	changes := t.wrap(number.at, "duration('1s') * (", ")")
	literal, isConstant := number.constant()
	switch {
	case isConstant:
		changes = t.replace(number.at, "duration("+quote(literal+"s")+")")
	case types.IsName(t.text(number.at)):
		changes = t.wrap(number.at, "duration('1s') * ", "")
	}
	t.advise(mistake, t.writing(op.span(), changes).saying("for seconds").or(fmt.Sprintf("to compute with numbers, write to_epoch(%s, 's')", t.text(when.at))))
}

// durationOf says whether arithmetic on numbers gives a duration, as twice a duration does.
func durationOf(op operation) types.Meaning {
	left, right := op.left.isDuration(), op.right.isDuration()
	var isDuration bool
	switch op.name {
	case "+", "-", "%":
		isDuration = left && right
	case "*":
		isDuration = left != right
	case "/":
		isDuration = left && !right
	}
	if isDuration {
		return types.Duration
	}
	return types.Plain
}

// epochAdvice is for a time that is compared with a number.
func (t *typer) epochAdvice(op operation, when, number value) advice {
	literal, isConstant := number.constant()
	if !isConstant {
		return advice{help: fmt.Sprintf("make the number a time, with its unit, as in from_epoch(%s, 's'); or write to_epoch(%s, 's')", t.text(number.at), t.text(when.at))}
	}
	epoch, _ := strconv.ParseFloat(literal, 64)
	// Times of this century have 10 digits in seconds, and 3 more in each smaller unit.
	units := []string{"s", "ms", "us", "ns"}
	unit := units[max(0, min(int(math.Log10(max(epoch, 1))-8)/3, len(units)-1))]
	return t.writing(op.span(), t.wrap(when.at, "to_epoch(", ", "+quote(unit)+")"))
}

var (
	// timePrefix matches the start of a time, such as 2026-07. As text, that orders correctly beside whole times in UTC.
	timePrefix = regexp.MustCompile(`^\d{4}(-\d\d(-\d\d(T\d\d(:\d\d(:\d\d)?)?)?)?)?$`)
	looseTime  = regexp.MustCompile(`^(\d{4})[-/](\d\d)[-/](\d\d)(?:[ T](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?)?$`)
)

// expectTimeConstant reports text beside a time that does not compare with it as it seems to.
func (t *typer) expectTimeConstant(op operation, subject, other value) bool {
	text, isText := other.constantText()
	if !subject.isTime() || !isText {
		return true
	}
	isEquality := op.name == "==" || op.name == "!="
	_, err := time.Parse(time.RFC3339Nano, text)
	canonical := canonicalTime(text)
	isWhole := err == nil
	isPrefix := timePrefix.MatchString(text)
	var mistake *diag.Diagnostic
	switch {
	case isWhole && text == canonical, !isEquality && (isWhole || isPrefix):
		return true
	case isEquality && isPrefix && (canonical == "" || len(text) == len(time.DateOnly)):
		mistake = t.errorf(diag.NeverMatches, other.at, "%s is a whole time, so it is never %s", t.text(subject.at), t.text(other.at))
		startsWith := map[string]string{"==": "startsWith", "!=": "not startsWith"}[op.name]
		t.advise(mistake, t.writing(op.span(), t.replace(op.at, startsWith)))
		return false
	case isEquality:
		mistake = t.errorf(diag.NeverMatches, other.at, "%s is RFC 3339 in UTC, so it is never %s", t.text(subject.at), t.text(other.at))
	default:
		mistake = t.errorf(diag.TypeMismatch, other.at, "%s is a time, but %s is not RFC 3339, so they would order as text", t.text(subject.at), t.text(other.at))
	}
	mistake.Help = "write it as in '2026-01-31T08:00:00Z'"
	if canonical != "" {
		t.advise(mistake, t.writing(other.at, t.replace(other.at, quote(canonical))))
	}
	return false
}

// canonicalTime gives a time as the functions write it, or "" if the text is none. It takes UTC for no offset.
func canonicalTime(text string) string {
	parts := looseTime.FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	clock := cmp.Or(parts[4], "00:00:00")
	offset := cmp.Or(parts[5], "Z")
	parsed, err := time.Parse(time.RFC3339Nano, strings.Join(parts[1:4], "-")+"T"+clock+offset)
	if err != nil {
		return ""
	}
	return parsed.UTC().Format(time.RFC3339Nano)
}

// checkDuration reports a constant that duration cannot read.
func (t *typer) checkDuration(arg value) {
	text, isText := arg.constantText()
	if isText && !isDuration(text) {
		t.errorf(diag.Syntax, arg.at, "%q is no duration", text).Help = "write numbers with the units ns, us, ms, s, m, h, d or w, such as '90m' or '1h30m'"
	}
}

// timeFormat reports the mistakes in a strftime format. The empty format is valid, and stands for RFC 3339.
func (t *typer) timeFormat(arg value, format string, forParsing bool) {
	if format == "" {
		return
	}
	problems := timeformat.Problems(format, forParsing)
	if len(problems) == 0 {
		return
	}
	var changes []model.Change
	for _, problem := range problems {
		if problem.Replacement != "" {
			changes = append(changes, model.Change{Start: problem.Start, End: problem.End, Text: problem.Replacement})
		}
	}
	a := advice{help: "formats are strftime's, such as '%Y-%m-%d %H:%M:%S.%f %z'"}
	if changes != nil {
		a = t.writing(arg.at, t.replace(arg.at, quote(model.Text{Value: format}.Changed(changes...))))
	}
	t.advise(t.errorf(diag.Syntax, arg.at, "%s", problems[0].Message), a)
}

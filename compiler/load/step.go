package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// steps flattens a list of steps.
func (l *loader) steps(n *node) (steps []model.Step) {
	if n == nil {
		return nil
	}
	if n.kinds != model.List {
		if l.hasValue(n) {
			l.refuse(n.text.Pos, "%s must be a list of steps, but it is %s", n.path(), describe(n.kinds)).Help = `write [{…}, {…}]`
		}
		return []model.Step{&model.Invalid{At: model.At{Pos: n.pos}}}
	}
	for _, element := range n.children {
		if element.kinds == model.List {
			steps = append(steps, l.steps(element)...)
			continue
		}
		operator := l.operator(element)
		if operator == nil {
			steps = append(steps, &model.Invalid{At: model.At{Pos: element.pos}})
			continue
		}
		steps = append(steps, l.step(element, operator))
	}
	return steps
}

// operator checks a step, and gives the node of its operator key, or nil if it cannot be used.
func (l *loader) operator(n *node) *node {
	operators := catalog.Definition("Operators")
	isRecord := l.accept(n, &catalog.Type{Kinds: model.Record, Form: catalog.Section})
	if !isRecord {
		return nil
	}
	found := slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return operators.Key(child.key) == nil })
	switch len(found) {
	case 0:
		l.refuseStep(n, operators.KeyNames())
	case 1:
		if found[0].key == "set" || found[0].key == "select" {
			found[0].flattenFields()
		}
		if found[0].key == "ocsf" && n.states("map") {
			n.get("map").flattenFields()
		}
		before := l.faults
		l.accept(n, operators.Key(found[0].key).Type)
		// The step stays usable if only one of its options is faulty. With a faulty operand it is left out, since half
		// of a step would make later steps look wrong.
		if l.faults == before || n.refused != nil && !slices.Contains(n.refused, found[0].key) {
			return found[0]
		}
	default:
		l.refuse(found[1].pos, "a step has one operator, but this has %s and %s", found[0].key, found[1].key).Help =
			fmt.Sprintf("make two steps: {%s: …}, {%s: …}", found[0].key, found[1].key)
	}
	return nil
}

// otherOperators maps what other pipeline tools call a step to pipec's name for it.
var otherOperators = map[string]string{
	"filter": "where", "remap": "set", "map": "set", "dedupe": "deduplicate", "reduce": "summarize", "aggregate": "summarize",
	"source": "from", "input": "from", "sink": "to", "output": "to", "remove": "drop", "delete": "drop", "keep": "select",
	"match": "switch", "case": "switch", "abort": "fail", "error": "fail", "var": "let", "local": "let",
}

func (l *loader) refuseStep(n *node, operators []string) {
	for _, child := range n.children {
		nearest, ok := otherOperators[child.key]
		if !ok {
			nearest, ok = diag.Nearest(child.key, operators)
		}
		if ok {
			mistake := l.refuse(child.pos, "there is no step %q", child.key)
			mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
			mistake.Fix = child.keyFix(nearest)
			return
		}
	}
	l.refuse(n.pos, "%s has no operator", n.path()).Help = "the operators are " + strings.Join(operators, ", ")
}

// defaultLateness is how long a window of summarize waits for late events, unless the step says.
const defaultLateness = time.Minute

// step builds a step that has been checked against the schema. operand is the child that has its operator key.
func (l *loader) step(n, operand *node) model.Step {
	at := model.At{Pos: operand.pos, Via: l.referrers(n)}
	switch operand.key {
	case "from":
		return &model.From{At: at, Source: operand.text}
	case "subscribe":
		return &model.Subscribe{At: at, Topics: operand.texts(), Buffer: model.Buffer(n.get("buffer").string()), MaxDisk: n.get("max_disk").int()}
	case "where":
		return &model.Where{At: at, Condition: operand.expr()}
	case "let":
		return l.let(at, operand)
	case "replace":
		return &model.Replace{At: at, Record: operand.expr()}
	case "switch":
		return l.switchStep(at, n)
	case "fail":
		return &model.Fail{At: at, Reason: operand.template()}
	case "set":
		return &model.Set{At: at, Fields: operand.assignments()}
	case "select":
		if operand.kinds == model.List {
			return &model.Select{At: at, Paths: operand.paths()}
		}
		return &model.Select{At: at, Fields: operand.assignments()}
	case "drop":
		return &model.Drop{At: at, Paths: operand.paths()}
	case "redact":
		return &model.Redact{At: at, Patterns: operand.texts(), Fields: n.get("fields").paths(), With: n.get("with").string()}
	case "rename":
		step := &model.Rename{At: at}
		for _, move := range operand.children {
			step.Moves = append(step.Moves, model.Move{To: move.keyPath(), From: model.FieldPath{Source: move.text}})
		}
		return step
	case "merge":
		return &model.Merge{At: at, Record: operand.expr()}
	case "ocsf":
		return l.ocsf(at, n)
	case "sigma":
		return l.sigma(at, n)
	case "unroll":
		return &model.Unroll{At: at, Path: model.FieldPath{Source: operand.text}}
	case "sample":
		return &model.Sample{At: at, Rate: operand.int(), By: n.get("by").expr()}
	case "deduplicate":
		step := &model.Deduplicate{At: at, Within: n.get("within").duration(), Limit: n.get("limit").int(), MaxKeys: n.get("max_keys").int()}
		step.Time = l.eventTime(n, "within")
		for _, key := range operand.children {
			step.Keys = append(step.Keys, key.expr())
		}
		return step
	case "summarize":
		if n.get("lateness") != nil && !n.states("time") {
			l.refuse(n.get("lateness").pos, `lateness needs the key "time": on the clock, no event is late`).Help = `add time: "timestamp", with the field that has the event's time`
		}
		return &model.Summarize{
			At: at, Aggregates: operand.assignments(), By: n.get("by").paths(),
			Every: n.get("every").duration(), Time: l.eventTime(n, "every"), Lateness: cmp.Or(n.get("lateness").duration(), defaultLateness),
		}
	case "if":
		if n.refused != nil {
			return &model.Invalid{At: at}
		}
		if !n.states("then") && !n.states("else") {
			l.refuse(operand.pos, `%s needs the key "then"`, n.path()).Help = "add then: [steps]; to filter, write where"
		}
		return &model.If{At: at, Condition: operand.expr(), Then: l.steps(n.get("then")), Else: l.steps(n.get("else"))}
	case "fork":
		return &model.Fork{At: at, Steps: l.steps(operand)}
	case "parallel":
		return &model.Parallel{At: at, Steps: l.steps(operand), Jobs: int(n.get("jobs").int()), RouteBy: n.get("route_by").expr()}
	case "publish":
		if operand.kinds != model.String {
			l.refuse(operand.text.Pos, "a topic's name cannot come from the environment").Help = "choose it at build time, with a CUE @tag"
			return &model.Invalid{At: at}
		}
		return &model.Publish{At: at, Topic: operand.template(), Otherwise: n.get("otherwise").choice()}
	case "to":
		return &model.To{At: at, Sink: operand.text}
	default:
		return &model.LoadBalance{At: at, Sinks: operand.texts()}
	}
}

// catchAlls are the keys that other languages have for the last case.
var catchAlls = []string{"else", "default", "otherwise", "null", "*"}

func (l *loader) switchStep(at model.At, n *node) model.Step {
	cases := n.get("cases")
	if n.refused != nil || cases == nil {
		return &model.Invalid{At: at}
	}
	l.refuseHidden(cases.hidden)
	step := &model.Switch{At: at, Subject: n.get("switch").expr()}
	for _, each := range cases.children {
		step.Cases = append(step.Cases, &model.Case{Key: each.keyText(), Steps: l.steps(each)})
	}
	step.Else = l.steps(n.get("else"))
	for _, each := range cases.children {
		if slices.Contains(catchAlls, each.key) && !n.states("else") {
			l.refuse(each.pos, "this case is only for the text %q", each.key).Help =
				"for null and all other values, put else beside cases: {switch: …, cases: {…}, else: […]}\nif you mean that text, add else: []"
		}
	}
	return step
}

// eventTime gives the `time` of a step. It refuses one without the step's period, which is `every` or `within`.
func (l *loader) eventTime(step *node, period string) *model.Expr {
	if step.states("time") && !step.states(period) && step.refused == nil {
		l.refuse(step.get("time").pos, "time needs the key %q", period).Help = fmt.Sprintf(`add %s: "5m", or remove time`, period)
	}
	return step.get("time").expr()
}

func (n *node) paths() (paths []model.FieldPath) {
	for _, text := range n.texts() {
		paths = append(paths, model.FieldPath{Source: text})
	}
	return paths
}

package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/compiler/zonename"
)

// Zones says which time zone applies where a call names none. Nil means that none does.
type Zones struct {
	// bySource has the zone of each source that the events may come from, or "" for a source without one. The keys are
	// names at run time, where the source of a summary is its pipeline.
	bySource map[string]string
	// isLost says that the events no longer tell which source they came from, as behind summarize or a Kafka topic.
	isLost bool
	// wasApplied says that an expression or a format has used the zones.
	wasApplied bool
}

// ZoneOf gives the Zones of one source's events. The zone may be empty.
func ZoneOf(source, zone string) *Zones {
	return &Zones{bySource: map[string]string{"sources." + source: zone}}
}

// MarkApplied notes a use of the zones that is in no expression, such as a format's.
func (z *Zones) MarkApplied() { z.wasApplied = true }

// WasApplied reports whether anything that was checked with these zones depends on them.
func (z *Zones) WasApplied() bool { return z.wasApplied }

// OfSummaries gives the Zones of the summaries that a pipeline makes of these events. They keep a zone that all share.
func (z *Zones) OfSummaries(pipeline string) *Zones {
	if z == nil || len(z.names()) > 1 {
		return z.WithoutSources()
	}
	return &Zones{bySource: map[string]string{"pipelines." + pipeline: z.names()[0]}}
}

// WithoutSources gives the Zones of events that no longer tell their source.
func (z *Zones) WithoutSources() *Zones {
	if z == nil {
		return nil
	}
	return &Zones{bySource: z.bySource, isLost: true}
}

func joinZones(scopes []Scope) *Zones {
	var all *Zones
	for _, scope := range scopes {
		switch {
		case scope.Zones == nil || scope.Zones == all:
		case all == nil:
			all = scope.Zones
		default:
			wasApplied := all.wasApplied || scope.Zones.wasApplied
			all = &Zones{bySource: maps.Clone(all.bySource), isLost: all.isLost || scope.Zones.isLost}
			maps.Copy(all.bySource, scope.Zones.bySource)
			all.wasApplied = wasApplied
		}
	}
	return all
}

// withZone fills in a zone argument that is omitted or null, from the events' source or parser.
func (t *typer) withZone(row function.Function, args []value, at span) []value {
	zones := t.zones
	index := slices.IndexFunc(row.Params, func(param function.Param) bool { return param.Check == function.Zone })
	if index < 0 || zones == nil {
		return args
	}
	isGiven := index < len(args)
	if isGiven && (!args[index].typ.May(model.Null) || zones.areMixedUp()) {
		return args
	}
	zones.MarkApplied()
	node := zones.OfEvent()
	switch {
	case node == nil:
		return args
	case isGiven:
		given := args[index].node
		args = slices.Clone(args)
		args[index].node = model.Conditional{If: model.Binary{Op: "==", Left: given, Right: null}, Then: node, Else: given}
		return args
	case zones.areMixedUp():
		t.errorf(diag.TypeMismatch, at, "the events here come from sources with different time zones, and no longer tell from which").Help =
			"call " + row.Name + " before the summarize or the Kafka topic, or give it a zone: " + row.Signature()
	}
	for len(args) < index {
		args = append(args, constantValue(`""`, at))
	}
	return append(args, value{node: node, typ: types.Of(model.String), at: at})
}

// The patterns of text that a zone applies to.
var (
	localTime       = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt ][\d:.]+$`)
	localTimeOrDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d([Tt ][\d:.]+)?$`)
	// anyTime matches a date with a time of day, with or without an offset.
	anyTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt ]\d`)
)

// mayMatch reports whether v may be text that matches one of the patterns above.
func (v value) mayMatch(pattern *regexp.Regexp) bool {
	if v.typ == types.Unknown || v.typ.Order != nil {
		return false
	}
	matching, _ := v.typ.Matching(pattern.MatchString)
	return matching.May(model.String)
}

// inZone passes v through a function that applies the zone of the event's source, if there is such a zone and v may be
// text that needs one, as the pattern local says.
func (t *typer) inZone(row function.Function, v value, local *regexp.Regexp) value {
	if v.typ.IsTime() || !v.mayMatch(local) || t.zones.areMixedUp() {
		return v
	}
	args := t.withZone(row, []value{v}, v.at)
	if len(args) == 1 {
		return v
	}
	call := model.Call{Name: row.Name}
	for _, arg := range args {
		call.Args = append(call.Args, arg.node)
	}
	v.node = call
	v.typ = v.typ.Parts() // the text may change, so its declared values and bounds no longer hold
	return v
}

// timeInZone is inZone for a value that is known to be meant as a time. It warns where the zone cannot be known.
func (t *typer) timeInZone(row function.Function, v value, local *regexp.Regexp) value {
	t.doubtLostZone(v, local)
	return t.inZone(row, v, local)
}

func (t *typer) doubtLostZone(v value, local *regexp.Regexp) {
	if t.zones.areMixedUp() && !v.typ.IsTime() && v.mayMatch(local) {
		doubt := t.doubtf(diag.TypeMismatch, v.at, "if %s has no offset, it is taken for UTC: the events here come from sources with different time zones, "+
			"and no longer tell from which", t.text(v.at))
		doubt.Help = fmt.Sprintf("call parse_time on it before the summarize or the Kafka topic, or write parse_time(%s, '', 'UTC')", t.text(v.at))
	}
}

// operandsInZone gives a <, <=, >, >= or - with the source's zone applied to each operand that may be a time.
func (t *typer) operandsInZone(op operation) operation {
	zoned := op
	zoned.left = t.operandInZone(op.left, op.right)
	zoned.right = t.operandInZone(op.right, op.left)
	return zoned
}

// operandInZone applies the source's zone to an operand, if the other one may be a time.
func (t *typer) operandInZone(operand, other value) value {
	switch {
	case other.typ.IsTime():
		return t.timeInZone(function.WithOffset, operand, localTime)
	case other.mayMatch(anyTime):
		return t.inZone(function.WithOffset, operand, localTime)
	}
	return operand
}

// MappedTime has the source's zone applied to the value that an OCSF map gives to a timestamp.
func (c Checker) MappedTime(e *model.Expr, scope Scope) {
	c.run(e, scope, false, func(t *typer, v *value) {
		zoned, _ := t.timeInZone(function.KeyWithOffset, *v, localTimeOrDate).node.(model.Call)
		if zoned.Name == function.KeyWithOffset.Name {
			v.node = eachChoiceInZone(v.node, zoned.Args[1])
		}
	})
}

// ZonedField gives an expression for a top-level field that holds a time, with the source's zone applied. It gives nil
// if no zone could change the field's value.
func (c Checker) ZonedField(name model.Text, scope Scope) *model.Expr {
	field := value{typ: scope.Event.Field(name.Value)}
	if scope.Zones == nil || !field.mayMatch(localTimeOrDate) {
		return nil
	}
	e := &model.Expr{Source: name}
	c.run(e, scope, false, func(t *typer, v *value) {
		t.doubtLostZone(*v, localTimeOrDate)
		// The events that reach a sink directly still tell their source. The others get no zone.
		t.zones = &Zones{bySource: t.zones.bySource}
		*v = t.inZone(function.KeyWithOffset, *v, localTimeOrDate)
	})
	_, isZoned := e.Root.(model.Call)
	if !isZoned {
		return nil
	}
	return e
}

// OfEvent gives an expression for the name of an event's zone, or nil if no source has one. Where the zones differ,
// its value is "" for a source without a zone, and null for an event that no longer tells its source.
func (z *Zones) OfEvent() model.Node {
	if z == nil {
		return nil
	}
	names := z.names()
	switch {
	case len(names) > 1:
		return z.lookup()
	case names[0] == "":
		return nil
	}
	return model.Const{JSON: types.Quote(names[0])}
}

// eachChoiceInZone applies a zone to each operand that ?? or ?: may choose. An OCSF map moves a field that it reads
// plainly, where it leaves any other in unmapped, so a field is still read plainly if the zone does not change it.
func eachChoiceInZone(node, zone model.Node) model.Node {
	zoned := model.Call{Name: function.KeyWithOffset.Name, Args: []model.Node{node, zone}}
	switch node := node.(type) {
	case model.Conditional:
		node.Then = eachChoiceInZone(node.Then, zone)
		node.Else = eachChoiceInZone(node.Else, zone)
		return node
	case model.Binary:
		if node.Op == "??" {
			node.Left = eachChoiceInZone(node.Left, zone)
			node.Right = eachChoiceInZone(node.Right, zone)
			return node
		}
	case model.Field:
		return model.Conditional{If: model.Binary{Op: "==", Left: zoned, Right: node}, Then: node, Else: zoned}
	case model.Call:
		row := RowOf(node)
		if row.Meaning == types.Time || row.Result&model.String == 0 {
			return node
		}
	}
	return zoned
}

// areMixedUp reports whether the events have different zones, and no longer tell which is whose.
func (z *Zones) areMixedUp() bool { return z != nil && z.isLost && len(z.names()) > 1 }

// names gives the distinct zones, sorted.
func (z *Zones) names() []string { return slices.Compact(slices.Sorted(maps.Values(z.bySource))) }

// lookup gives an expression that finds an event's zone by the name of its source.
func (z *Zones) lookup() model.Node {
	table, _ := json.Marshal(z.bySource) // strings always encode
	return model.Member{Of: model.Const{JSON: string(table)}, Key: model.Field{Root: model.SourceName}}
}

// checkZone reports a constant that names no time zone.
func (t *typer) checkZone(arg value) {
	name, isText := arg.constantText()
	if !isText || zonename.Exists(name) {
		return
	}
	a := advice{more: "write a name such as 'Europe/Berlin' or 'UTC'"}
	nearest, isNear := zonename.Nearest(name)
	if isNear {
		a = advice{changes: t.replace(arg.at, quote(nearest)), more: fmt.Sprintf("did you mean %q?", nearest)}
	}
	t.advise(t.errorf(diag.UnknownName, arg.at, "there is no time zone %q", name), a)
}

package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/expr"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/types"
	ocsfstep "github.com/pipec-dev/pipec/runtime/step/ocsf"
)

// ocsfEvent checks an ocsf step, and gives the type of the events that leave it.
func (t *typer) ocsfEvent(step *model.OCSF, s stream) *types.Type {
	cause := &types.Cause{Reason: "the ocsf step gives no such attribute", Note: noteOn(step)}
	if step.HasMap {
		cause.Note.Message += "; the fields that its map does not take are in unmapped"
	}
	class := t.ocsfClass(step.Class)
	event := s.Event
	if step.HasMap {
		event = t.assign(step.Map, "map", s, types.Closed(cause), cause)
	}
	if class == nil || event == types.Unknown || !t.checkMapTargets(step) {
		return types.Unknown
	}
	t.refuseClearCopies(step, s)
	if class.Deprecated {
		t.warnf(diag.Schema, step.Class.Pos, "OCSF %s deprecates the class %s", ocsf.Version, class.Name).Help =
			"https://schema.ocsf.io/" + ocsf.Version + "/classes/" + class.Name + " says what to use instead"
	}
	mistakes := ocsf.Compare(event, class, step.HasMap)
	for _, mistake := range mistakes {
		t.reportOCSF(step, mistake)
	}
	if slices.ContainsFunc(mistakes, func(mistake ocsf.Mistake) bool { return !mistake.IsWarning }) {
		return types.Unknown
	}
	step.HasUnmapped = step.HasMap && s.Event.Knows(unmapped)
	for _, entry := range step.Map {
		if isTimestamp(class, entry.Target.Path) {
			t.MappedTime(entry.Value, s.Scope)
		}
	}
	if !step.HasMap {
		step.Known = ocsf.Known(event, class)
		step.Claims = ocsf.Claims(event)
	}
	after := ocsf.After(step, event, cause)
	// The source type can still be read by its name, though it lies in unmapped.
	after = after.With(sourceTypeKey, s.Event.Field(sourceTypeKey))
	return after.WithMovedTag(true).WithOCSF(after, nil)
}

// isTimestamp reports whether a path leads to an attribute of OCSF's type timestamp_t.
func isTimestamp(record *ocsf.Record, path model.Path) bool {
	if record == nil || len(path) == 0 {
		return false
	}
	attribute := record.Attribute(path[0].Key)
	switch {
	case attribute == nil:
		return false
	case len(path) == 1:
		return attribute.Type == "timestamp_t"
	}
	return isTimestamp(ocsf.Load().Objects[attribute.Object], path[1:])
}

func (t *typer) ocsfClass(name model.Text) *ocsf.Record {
	classes := ocsf.Load().Classes
	if classes[name.Value] != nil {
		return classes[name.Value]
	}
	names := slices.Sorted(maps.Keys(classes))
	mistake := t.errorf(diag.UnknownName, name.Pos, "OCSF %s has no class %q", ocsf.Version, name.Value)
	mistake.Help = "the classes are " + strings.Join(names, ", ")
	numbered := ocsf.ClassOf(name.Value)
	if numbered != nil {
		mistake.Help = fmt.Sprintf("a class goes by its name: write %q", numbered.Name)
		mistake.Fix = name.FixTo(numbered.Name)
		return nil
	}
	nearest, isNear := diag.Nearest(name.Value, names)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
		mistake.Fix = expr.NameFix(name, names)
	}
	return nil
}

// checkMapTargets reports the keys that a map cannot have. It gives true if there are none.
func (t *typer) checkMapTargets(step *model.OCSF) bool {
	before := len(*t.Diags)
	for _, entry := range step.Map {
		keys, source := entry.Target.Path.Keys(), entry.Target.Source
		switch {
		case slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(key, ".") }):
			t.errorf(diag.UnknownField, source.Pos, "a key in a map cannot have a dot in it").Help = "nest the keys, or give their record as one expression"
		case slices.Contains(ocsfstep.Derived, strings.Join(keys, ".")):
			t.errorf(diag.Schema, source.Pos, "the ocsf step sets %s itself", source.Value).Help = "remove it from the map"
		case keys[0] == "unmapped":
			t.errorf(diag.Schema, source.Pos, "the ocsf step fills unmapped itself").Help = "set the field in a step before: all that the map does not take goes there"
		}
	}
	return len(*t.Diags) == before
}

// reportOCSF points at the entry of the map that a mistake is about, or else at the step.
func (t *typer) reportOCSF(step *model.OCSF, mistake ocsf.Mistake) {
	report := t.errorf(mistake.Code, step.Pos, "%s", mistake.Message)
	report.Help = mistake.Help
	if mistake.IsWarning {
		report.Severity = diag.Warning
	}
	i := slices.IndexFunc(step.Map, func(entry model.Assignment) bool {
		return entry.Target.Path.HasPrefix(mistake.Path) || mistake.Path.HasPrefix(entry.Target.Path)
	})
	if i < 0 || len(mistake.Path) == 0 {
		return
	}
	target, value := step.Map[i].Target, step.Map[i].Value.Source
	report.Pos = target.Source.Pos
	isAboutValue := len(mistake.Path) > len(target.Path) || mistake.Code == diag.TypeMismatch && len(mistake.Path) == len(target.Path)
	if isAboutValue {
		report.Pos = value.Pos
		return
	}
	// A nested key is the last of its path, and stands alone in the spec.
	name := mistake.Path[len(mistake.Path)-1].Key
	if mistake.Meant != "" && len(mistake.Path) == len(target.Path) && target.Source.Pos.Length == len(name) {
		report.Fix = diag.Replacing(target.Source.Pos, mistake.Meant)
	}
}

// noteOCSFParser tells a parser's ocsf steps their source type.
func noteOCSFParser(parser *model.Parser) {
	for _, step := range model.Flatten(parser.Steps) {
		mapping, isOCSF := step.(*model.OCSF)
		if isOCSF {
			mapping.SourceType = parser.Name
			parser.HasOCSF = true
		}
	}
}

// asWritten gives the type of events as a sink writes them. Behind an ocsf step, source_type can still be read by that
// name, but it is written inside unmapped.
func (c *checker) asWritten(event *types.Type) *types.Type {
	switch {
	case event.MovedTag:
		return event.With(sourceTypeKey, types.Missing(&types.Cause{Reason: "it lies in unmapped"}))
	case event.Knows(sourceTypeKey) && c.spec.UsesOCSF():
		return event.With(sourceTypeKey, event.Field(sourceTypeKey).OrNull())
	}
	return event
}

// refuseOtherClass reports events of one OCSF class that go to a topic of another. It gives true if it has reported that.
func (t *typer) refuseOtherClass(topic *model.Topic, step *model.Publish, event *types.Type, conflicts []types.Conflict) bool {
	i := slices.IndexFunc(conflicts, func(conflict types.Conflict) bool { return types.PathText(conflict.Path) == "class_uid" })
	if i < 0 || event.OCSF == nil {
		return false
	}
	wanted, given := ocsf.ClassesOf(types.FromShape(conflicts[i].Want, types.Any)), ocsf.ClassesOf(conflicts[i].Got)
	if len(wanted) != 1 || len(given) == 0 {
		return false
	}
	mistake := t.errorf(diag.TypeMismatch, step.Topic.Source.Pos, "the topic %q takes the OCSF class %s, but these events are of %s",
		topic.Name, wanted[0].Name, given[0].Name)
	mistake.Help = fmt.Sprintf("map them with {ocsf: %q}, publish them elsewhere, or change the topic's #event", wanted[0].Name)
	mistake.Notes = []diag.Note{{Pos: topic.Event.Pos, Message: "it is declared here"}}
	return true
}

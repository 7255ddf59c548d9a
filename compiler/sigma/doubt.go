package sigma

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// This file warns of what is valid in a rule, but is most likely a slip.

var logSourceKeys = []string{"product", "category", "service", "definition"}

// warnOfLogSourceKeys warns of a key in a `logsource` that is close to a known one; Sigma allows any other. It also
// looks at rules that the step does not take, since the misspelt key may be the reason for that.
func (l *loader) warnOfLogSourceKeys(d *document) {
	source := lookup(d.root, "logsource")
	if source == nil || source.ShortTag() != "!!map" || l.isExcluded(d) {
		return
	}
	for pair := range slices.Chunk(source.Content, 2) {
		key := pair[0]
		near, isNear := diag.Nearest(key.Value, logSourceKeys)
		if isNear && !slices.Contains(logSourceKeys, key.Value) {
			l.warn(diag.UnknownName, d.pos(key), "the key %q means nothing in a `logsource`", key.Value).
				Help = fmt.Sprintf("did you mean %q?", near)
		}
	}
}

// warnOfSlips reports a document's doubts, and the selections that its condition leaves out.
func (l *loader) warnOfSlips(d *document, rule *Rule) {
	for _, doubt := range d.doubts {
		l.warn(diag.NeverMatches, doubt.pos, "%s", doubt.message).Help = doubt.help
	}
	for i, selection := range rule.Selections {
		// A leading _ is how a rule keeps a selection out of `them`.
		if !rule.Condition.names(i) && !strings.HasPrefix(selection.Name, "_") {
			l.warn(diag.Unused, selection.Pos, "the condition does not use the selection %q", selection.Name).
				Help = "name it in the condition, or remove it"
		}
	}
}

// names reports whether a condition has the selection with this index.
func (n *Node) names(selection int) bool {
	if n.Op == OpSelection {
		return n.Selection == selection
	}
	return slices.ContainsFunc(n.Children, func(child *Node) bool { return child.names(selection) })
}

// timeRanges holds the least and the greatest value of each part of a time.
var timeRanges = map[TimePart]struct{ least, most float64 }{
	Minute: {0, 59}, Hour: {0, 23}, Day: {1, 31}, Week: {1, 53}, Month: {1, 12}, Year: {0, 9999},
}

// doubtTime notes a value that no time has. A bound may be one past the range, as in `hour|lt: 24`.
func (d *document) doubtTime(m *matcher, value *Node, pos diag.Pos) {
	test := value.Test
	if test == nil || test.Kind != KindTime {
		return
	}
	least, most := timeRanges[test.TimePart].least, timeRanges[test.TimePart].most
	isBound := test.Compare == Less && test.Number == most+1 || test.Compare == Greater && test.Number == least-1
	if !isBound && (test.Number < least || test.Number > most) {
		doubt := mistakef(pos, "no time has the %s %v", m.modifiers[roleType], test.Number)
		d.doubts = append(d.doubts, doubt.withHelp(fmt.Sprintf("write a number from %v to %v", least, most)))
	}
}

// doubtEncoding notes an encoding that lacks the modifier which makes it useful.
func (d *document) doubtEncoding(m *matcher) {
	if m.has(roleUTF16) && !m.has(roleBase64) {
		doubt := mistakef(m.pos, "`%s` alone matches only text that has NUL characters", m.modifiers[roleUTF16])
		d.doubts = append(d.doubts, doubt.withHelp("add |base64offset|contains behind it, or remove it"))
	}
	if m.modifiers[roleBase64] == "base64offset" && m.place() != Anywhere {
		doubt := mistakef(m.pos, "`base64offset` gives pieces from the middle of a text, so it needs `contains`")
		d.doubts = append(d.doubts, doubt.withHelp("write |base64offset|contains"))
	}
}

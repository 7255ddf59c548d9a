package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// checkAssignments looks at a step that has been typed, for what would run but not do as it seems to.
func (t *typer) checkAssignments(step model.Step, before *types.Type) {
	rename, isRename := step.(*model.Rename)
	if isRename {
		for _, move := range rename.Moves {
			t.refuseTag(move.To)
		}
	}
	for _, assignment := range assignmentsOf(step) {
		if assignment.Value.Source.Value != sourceTypeKey {
			t.refuseTag(assignment.Target)
		}
		t.noteBareName(assignment, before)
	}
}

func assignmentsOf(step model.Step) []model.Assignment {
	switch step := step.(type) {
	case *model.Set:
		return step.Fields
	case *model.Select:
		return step.Fields
	case *model.OCSF:
		return step.Map
	}
	return nil
}

// refuseTag reports a step of a parser that writes to source_type.
func (t *typer) refuseTag(target model.FieldPath) {
	if t.pipeline == nil && len(target.Path) > 0 && target.Path[0].Key == sourceTypeKey {
		t.errorf(diag.BadPipeline, target.Source.Pos, "a parser cannot change source_type: its events always leave with the parser's name").Help =
			"set it in a pipeline, choose it with a routing rule, or write to another field"
	}
}

// bareName is the value in an assignment such as vendor: "Fortinet": a single word, which reads a field that is not known.
type bareName struct {
	model.Text
	// isLabel says that the target is a field that mostly holds fixed text.
	isLabel bool
}

var (
	// labels are the fields that mostly hold fixed text.
	labels = []string{
		"vendor", "vendor_name", "product", "product_name", "env", "environment", "stage", "team", "tenant", "site", "datacenter",
	}
	// windowsFields are the commonest fields of Windows events whose names could be mistaken for text.
	windowsFields = strings.Fields(`Channel Company Computer Description Details Domain Hashes Hostname Image Keywords Level Message Name
		Opcode Path Product Protocol Provider Source Status Task Type User Version`)
	// properName has a capital and then a small letter, as the names of products have.
	properName = regexp.MustCompile(`^\p{Lu}\pL*\p{Ll}[\pL\pN]*$`)
	plainWord  = regexp.MustCompile(`^(\p{Ll}+|\p{Lu}[\pL\pN]*)$`)
)

// noteBareName records an assignment whose value may be meant as text, for checkBareNames. A word that resembles its
// target, as in user: "UserName", is taken for a renamed field.
func (t *typer) noteBareName(assignment model.Assignment, event *types.Type) {
	word, target := assignment.Value.Source, assignment.Target.Path
	_, isField := assignment.Value.Root.(model.Field)
	if !isField || len(target) == 0 || t.isDryRun || !isUnknownWord(word.Value, event) {
		return
	}
	key, folded := strings.ToLower(target[len(target)-1].Key), strings.ToLower(word.Value)
	isLabel := slices.Contains(labels, key) || key == "name" && len(target) > 1 && slices.Contains(labels, target[len(target)-2].Key)
	isRenaming := strings.Contains(folded, strings.TrimSuffix(key, "_name")) || slices.Contains(labels, folded) ||
		slices.Contains(windowsFields, word.Value) || word.Value == "this"
	switch {
	case isRenaming && properName.MatchString(word.Value):
		t.hasCapitalFields = true
	case !isRenaming && (isLabel || properName.MatchString(word.Value)):
		t.bareNames = append(t.bareNames, bareName{word, isLabel})
	}
}

// isUnknownWord reports whether an expression is a single word that names no known field.
func isUnknownWord(expression string, event *types.Type) bool {
	return event != types.Unknown && !event.Knows(expression) && plainWord.MatchString(expression)
}

// checkBareNames warns of the words that seem meant as text. If the spec has many words with a capital, they are
// taken for fields, as in Windows events, and only those that are assigned to a label get the warning.
func (c *checker) checkBareNames() {
	const mostDoubted = 2
	unlabelled := map[string]bool{}
	for _, name := range c.bareNames {
		if !name.isLabel {
			unlabelled[name.Value] = true
		}
	}
	for _, name := range c.bareNames {
		if !name.isLabel && (c.hasCapitalFields || len(unlabelled) > mostDoubted) {
			continue
		}
		doubt := c.warnf(diag.UnknownField, name.Pos, "this reads a field named %s, and sets nothing if there is none", name.Value)
		doubt.Help = fmt.Sprintf("for the text, write \"'%[1]s'\" or {value: %[1]q}\nfor the field, write \"this.%[1]s\"", name.Value)
		doubt.Fix = name.FixTo("'" + name.Value + "'")
	}
}

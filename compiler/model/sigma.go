package model

import "github.com/pipec-dev/pipec/compiler/sigma"

// Sigma makes one event for each rule that an event matches.
type Sigma struct {
	At
	Globs []Text
	Rules *sigma.Set
	// Fields has the names in the rules to which the spec gives values.
	Fields []SigmaField
	// Probe is set for a trace. It is given the selections that have matched.
	Probe *Probe
}

// RuleGlob names files of Sigma rules. Folder is where a relative Pattern starts.
type RuleGlob struct{ Folder, Pattern string }

// SigmaField gives a name in Sigma rules a value.
type SigmaField struct {
	Name  Text
	Value *Expr
}

// Given gives the names in Fields.
func (s *Sigma) Given() (names []string) {
	for _, field := range s.Fields {
		names = append(names, field.Name.Value)
	}
	return names
}

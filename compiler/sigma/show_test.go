package sigma

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// loadFiles writes files into a new directory, and loads them. Without globs, it takes every file there.
func loadFiles(t *testing.T, options Options, files map[string]string) (*Set, diag.List) {
	t.Helper()
	// The brackets would be a wildcard if the directory were part of the glob.
	options.Dir = filepath.Join(t.TempDir(), "[spec]")
	for name, text := range files {
		path := filepath.Join(options.Dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err != nil {
			t.Fatal(err)
		}
		err = os.WriteFile(path, []byte(text), 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
	if options.Globs == nil {
		options.Globs = []Setting{{Text: "**/*.yml"}}
	}
	return Load(options)
}

// ruleWith gives a rule with the id r1. The lines of its detection start at line 5, column 3.
func ruleWith(detection ...string) string {
	return "title: T\nid: r1\nlogsource: {product: app}\ndetection:\n  " + strings.Join(detection, "\n  ") + "\n"
}

// loadRule loads a file with one rule and no error.
func loadRule(t *testing.T, text string) *Rule {
	t.Helper()
	set, diagnostics := loadFiles(t, Options{}, map[string]string{"r.yml": text})
	if diagnostics.HasErrors() || len(set.Rules) != 1 {
		t.Fatalf("got %d rules, and %v", len(set.Rules), diagnostics)
	}
	return set.Rules[0]
}

// show gives a node as text, such as `and(a=<x>*, not(b null))`. Literals are in angle brackets.
func show(rule *Rule, node *Node) string {
	switch {
	case node == nil:
		return ""
	case node.Op == OpSelection:
		return rule.Selections[node.Selection].Name
	case node.Op == OpTest:
		return node.Test.Field + showTest(node.Test)
	}
	var children []string
	for _, child := range node.Children {
		children = append(children, show(rule, child))
	}
	return []string{"and", "or", "not"}[node.Op] + "(" + strings.Join(children, ", ") + ")"
}

func showTest(test *Test) string {
	comparison := []string{"==", "<", "<=", ">", ">="}[test.Compare]
	text := "="
	switch test.Kind {
	case KindPattern:
		for _, part := range test.Pattern {
			text += []string{"<" + part.Text + ">", "*", "?"}[part.Kind]
		}
	case KindRegex:
		text = "~" + test.Regex
	case KindCIDR:
		text = " in " + test.Network.String()
	case KindNumber:
		text = fmt.Sprintf("%s%g/%s", comparison, test.Number, test.Digits)
	case KindNull:
		text = " null"
	case KindExists:
		text = " exists"
	case KindFieldRef:
		text = []string{" is ", " starts ", " ends ", " has "}[test.Place] + test.Other
	case KindTime:
		part := []string{"minute", "hour", "day", "week", "month", "year"}[test.TimePart]
		text = fmt.Sprintf(".%s%s%g", part, comparison, test.Number)
	}
	if test.Cased {
		text += " cased"
	}
	return text
}

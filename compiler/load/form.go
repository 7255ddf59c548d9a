package load

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/pipec-dev/pipec/compiler/address"
	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// acceptForm is accept for the types that the schema marks with @form, whose rules CUE's types cannot express.
// If decided is false, the type has no such rule, and accept goes on with its own checks.
func (l *loader) acceptForm(n *node, t *catalog.Type) (usable, decided bool) {
	isRecord := n.kinds == model.Record
	switch t.Form {
	case catalog.Source, catalog.Sink, catalog.Steps:
		// These are checked as they are built.
		return true, true
	case catalog.Section:
		return l.acceptKind(n, t), true
	case catalog.Format:
		return l.acceptChoice(n, catalog.Definition("Formats").KeyNames()), true
	case catalog.Value:
		return l.acceptValue(n), true
	case catalog.Duration:
		return l.acceptKind(n, t) && l.acceptDuration(n, t), true
	case catalog.Secret, catalog.Token:
		return l.acceptSecret(n, t), true
	case catalog.Expr:
		if isRecord {
			return l.acceptConstant(n), true
		}
		return l.acceptKind(n, t), true
	case catalog.Private:
		if isRecord && n.get("secret") != nil {
			return l.acceptSecret(n, catalog.Definition("Secret")), true
		}
		fallthrough
	case catalog.Setting, catalog.Template:
		if isRecord {
			return l.acceptWhole(n, catalog.Definition("Env")) && l.acceptVariable(n.get("env")) && l.acceptLiteral(n.get("default")), true
		}
		return l.acceptKind(n, t) && l.acceptScalar(n, t) && l.acceptLiteral(n), true
	}
	return false, false
}

// acceptWhole is acceptRecord for a record that is unusable if any of its keys is faulty.
func (l *loader) acceptWhole(n *node, t *catalog.Type) bool {
	before := l.faults
	l.acceptRecord(n, t)
	return l.faults == before
}

func (l *loader) acceptValue(n *node) bool {
	before := l.faults
	l.refuseHidden(n.hidden)
	l.hasValue(n)
	for _, child := range n.children {
		l.acceptValue(child)
	}
	return l.faults == before
}

func (l *loader) acceptConstant(n *node) bool {
	if len(n.children) == 1 && n.children[0].key == "value" {
		return l.acceptValue(n.children[0])
	}
	l.refuse(n.text.Pos, "%s must be an expression, but it is a struct", n.path()).Help =
		`for a constant, write {value: …}; for a record of expressions, write it in the string: "{a: x, b: y}"`
	return false
}

func (n *node) duration() time.Duration {
	duration, _ := str2duration.ParseDuration(n.string()) // accept has seen it; an absent one is 0
	return duration
}

func (l *loader) acceptDuration(n *node, t *catalog.Type) bool {
	duration, err := str2duration.ParseDuration(n.text.Value)
	if err != nil || duration <= 0 {
		l.refuse(n.text.Pos, "%s must be a duration above zero, and %q is none", n.path(), n.text.Value).Help = t.Doc
	}
	return err == nil && duration > 0
}

func (l *loader) acceptSecret(n *node, t *catalog.Type) bool {
	if n.kinds != model.Record || n.get("env") != nil || n.get("value") != nil {
		l.refuseCredential(n, "is a credential, so it must be a secret")
		return false
	}
	isUsable := l.acceptWhole(n, t)
	if !isUsable {
		return false
	}
	if name := n.get("secret"); !variableName.MatchString(name.text.Value) {
		l.refuseCredential(name, "must be the name of a variable, not the credential itself")
		return false
	}
	return true
}

// refuseCredential reports a credential in the spec. The code LiteralSecret keeps its line out of the output.
func (l *loader) refuseCredential(n *node, complaint string) {
	l.faults++
	l.diags.Errorf(diag.LiteralSecret, n.pos, "%s %s", n.path(), complaint).Help =
		`write {secret: "NAME"}, and set the variable NAME, or NAME_FILE, where the program runs`
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.]*$`)

func (l *loader) acceptVariable(n *node) bool {
	if variableName.MatchString(n.text.Value) {
		return true
	}
	l.refuse(n.text.Pos, "%q is not the name of an environment variable", n.text.Value).Help = "use letters, digits and underscores, without a $"
	return false
}

var credentialHeaders = []string{"authorization", "proxy-authorization", "cookie", "x-api-key", "api-key", "x-auth-token"}

// acceptLiteral refuses a credential that is written into a plain setting.
func (l *loader) acceptLiteral(n *node) bool {
	if n == nil {
		return true
	}
	if address.HasPassword(n.text.Value) {
		l.refuseCredential(n, "has a password in it")
		return false
	}
	if n.parent.key == "headers" && slices.Contains(credentialHeaders, strings.ToLower(n.key)) {
		l.refuseCredential(n, "is a credential, so it must be a secret")
		return false
	}
	return true
}

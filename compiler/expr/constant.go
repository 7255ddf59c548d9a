package expr

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/pattern"
)

// This file checks constant arguments that have a syntax of their own: networks, and the replacement for a pattern.

// checkNetworks reports each constant in an argument of in_cidr that is neither a network nor an address.
func (t *typer) checkNetworks(arg value) {
	literal, isConstant := arg.constant()
	elements := arg.elements
	if !strings.HasPrefix(literal, "[") && isConstant {
		elements = []value{arg}
	}
	for _, element := range elements {
		literal, isConstant := element.constant()
		text, _ := types.Unquote(literal)
		_, err := netip.ParseAddr(text)
		if isConstant && err != nil && !isNetwork(text) {
			t.errorf(diag.Syntax, element.at, "%s is no network", literal).Help = "write an address and a prefix length, such as '10.0.0.0/8'"
		}
	}
}

// checkAddress reports a call of in_cidr whose first argument is a network or a list, since the arguments are then swapped.
func (t *typer) checkAddress(args []value) {
	text, _ := args[0].constantText()
	isList := args[0].typ.Kinds == model.List
	if !isNetwork(text) && !isList {
		return
	}
	mistake := t.errorf(diag.TypeMismatch, args[0].at, "in_cidr takes the address first, and then the networks")
	swapped := append(t.replace(args[0].at, t.text(args[1].at)), t.replace(args[1].at, t.text(args[0].at))...)
	t.advise(mistake, advice{help: fmt.Sprintf("write in_cidr(%s, %s)", t.text(args[1].at), t.text(args[0].at)), changes: swapped}.or("to test each of a list, write any(list, in_cidr(#, networks))"))
}

func isNetwork(text string) bool {
	_, err := netip.ParsePrefix(text)
	return err == nil
}

// isNegated reports whether a test is != or has not before its operator.
func (t *typer) isNegated(op operation) bool {
	return op.name == "!=" || strings.HasSuffix(strings.TrimSpace(t.Value[:op.at.start]), " not")
}

// networkAdvice is for a test of an address that takes a network for text.
func (t *typer) networkAdvice(op operation, address, networks value) advice {
	test := fmt.Sprintf("in_cidr(%s, %s)", t.text(address.at), t.text(networks.at))
	if t.isNegated(op) {
		test = "not " + test
	}
	return t.writing(op.span(), t.replace(op.span(), test)).saying("for an address in a network")
}

// checkReplacement reports references to groups that the pattern lacks.
func (t *typer) checkReplacement(regex, with value) {
	source, _ := regex.constantText()
	compiled, err := regexp.Compile(source)
	text, isText := with.constantText()
	if err != nil || !isText {
		return
	}
	for _, reference := range pattern.References(text, compiled.SubexpNames()) {
		written := text[reference.Start:reference.End]
		switch {
		case reference.IsBackslash && reference.Exists:
			doubt := t.doubtf(diag.Syntax, with.at, "%s is plain text here, not a group", written)
			doubt.Help = "for the group, write ${" + reference.Name + "}"
		case !reference.IsBackslash && !reference.Exists:
			t.errorf(diag.Syntax, with.at, "%s stands for a group that the pattern does not have", written).Help =
				fmt.Sprintf("the groups are $0 to $%d, and those with names; for a dollar sign, write $$", compiled.NumSubexp())
		}
	}
}

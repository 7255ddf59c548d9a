package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// Marked is a regular expression with "marks": empty named groups, such as (?P<IPv4>), each of which stands for the
// Guard or the Token of that name. Grok patterns expand to these. Only the groups without a name capture. Package
// regexp cannot run marks, so a machine takes over if there is no Finder or the Finder gives up. Goroutines may share it.
type Marked struct {
	// find is nil for an expression that is left to the machine.
	find Finder
	// literal is text that every match contains.
	literal  string
	machines sync.Pool
}

// NewMarked takes an expression that the compiler has checked, its LiteralOf, and its generated Finder or nil.
func NewMarked(source, literal string, find Finder) *Marked {
	m := &Marked{find: find, literal: literal}
	program := sync.OnceValue(func() *syntax.Prog {
		tree, err := ParseMarked(source)
		if err != nil {
			panic(err)
		}
		compiled, _ := syntax.Compile(tree.Simplify()) // Compile never gives an error
		return compiled
	})
	m.machines.New = func() any { return newMachine(program()) }
	return m
}

// Find is as for a Pattern, but at must have room for at least the whole match.
func (m *Marked) Find(text string, at []int) bool {
	if m.literal != "" && !strings.Contains(text, m.literal) {
		return false
	}
	if m.find != nil {
		left, found := m.find(text, 0, Budget(text), at)
		if found || left >= 0 {
			return found
		}
	}
	lent := m.machines.Get().(*machine)
	defer m.machines.Put(lent)
	return lent.find(text, at)
}

// firstMark is above the number (Cap) of any group that captures. Guards[i] gets the number firstMark+i, and every
// token the number after the last guard's.
const firstMark = 1 << 20

// ParseMarked gives the tree of a marked expression. The groups that capture are numbered from 1. A guard is an
// empty group with its name, and a token is a group with its name around the tree of its Source.
func ParseMarked(source string) (*syntax.Regexp, error) {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	groups := 0
	resolveMarks(tree, &groups)
	return tree, nil
}

func resolveMarks(tree *syntax.Regexp, groups *int) {
	switch {
	case tree.Op != syntax.OpCapture:
	case tree.Name == "":
		*groups++
		tree.Cap = *groups
	default:
		resolveMark(tree)
	}
	for _, sub := range tree.Sub {
		resolveMarks(sub, groups)
	}
}

func resolveMark(tree *syntax.Regexp) {
	token, isToken := TokenNamed(tree.Name)
	if !isToken {
		tree.Cap = firstMark + slices.IndexFunc(Guards, func(g Guard) bool { return g.Name == tree.Name })
		return
	}
	flags := syntax.Perl
	if token.HasCase {
		flags |= tree.Flags & syntax.FoldCase
	}
	tree.Cap = firstMark + len(Guards)
	tree.Sub[0], _ = syntax.Parse(token.Source, flags) // a test checks that every token's Source parses
}

// TokenNamed finds one of the Tokens.
func TokenNamed(name string) (Token, bool) {
	index := slices.IndexFunc(Tokens, func(t Token) bool { return t.Name == name })
	if index < 0 {
		return Token{}, false
	}
	return Tokens[index], true
}

// LiteralOf gives text that every match of a tree contains, which may be empty.
func LiteralOf(tree *syntax.Regexp) string {
	literal, _ := needs(tree)
	return literal
}

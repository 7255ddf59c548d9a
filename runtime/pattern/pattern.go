// Package pattern runs regular expressions: by the Go function that the compiler wrote for one, and by package
// regexp where there is none or it gives up. It also has what those functions call.
package pattern

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// Finder is the generated code for an expression. It looks for the first match that begins at start or later, and
// copies as many of its offsets as fit into at. It gives what is left of the work that it was allowed. If that is
// negative and nothing was found, it has given up.
type Finder func(s string, start, work int, at []int) (left int, found bool)

// Budget is the work that a Finder may do on a text, in bytes passed and steps back. Spending all of it takes about
// as long as regexp does.
func Budget(text string) int { return 32*len(text) + 1024 }

// Pattern is a regular expression. Goroutines may share it.
type Pattern struct {
	// find is nil for an expression that is left to regexp.
	find     Finder
	fallback func() *regexp.Regexp
	names    []string
	// spare is a pool of *[]int, each made by NewOffsets.
	spare sync.Pool

	// Every match contains literal, and has at least shortest bytes.
	literal  string
	shortest int
	// hasEscapable says that JSON can hide the literal even without a \u escape.
	hasEscapable bool
	// isScreened says that MayMatch is worth asking before a search.
	isScreened bool
}

// MustCompile is for an expression that the compiler has checked, and has left to regexp.
func MustCompile(source string) *Pattern { return Compiled(source, nil) }

// Compiled is for an expression that the compiler has checked, with the function that it wrote for it.
func Compiled(source string, find Finder) *Pattern {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		panic(err)
	}
	p := &Pattern{find: find, names: tree.CapNames()}
	p.fallback = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	p.spare.New = func() any { return new(p.NewOffsets()) }
	p.literal, p.shortest = needs(tree)
	p.hasEscapable = strings.ContainsFunc(p.literal, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '/' })
	p.isScreened = find == nil || !leads(tree, p.literal)
	return p
}

// SubexpNames gives the name of each group, or "". Group 0 is the whole match.
func (p *Pattern) SubexpNames() []string { return p.names }

// NewOffsets makes room for the start and the end of every group.
func (p *Pattern) NewOffsets() []int { return make([]int, 2*len(p.names)) }

// MatchString reports whether the text has a match.
func (p *Pattern) MatchString(text string) bool { return p.Find(text, nil) }

// Find reports whether the text has a match, and copies as many of the first one's offsets as fit into at. They are
// those of regexp's FindStringSubmatchIndex: -1 for a group that took no part.
func (p *Pattern) Find(text string, at []int) bool {
	if p.isScreened && !p.MayMatch(text) {
		return false
	}
	if p.find != nil {
		left, found := p.find(text, 0, Budget(text), at)
		if found || left >= 0 {
			return found
		}
	}
	if len(at) == 0 {
		return p.fallback().MatchString(text)
	}
	match := p.fallback().FindStringSubmatchIndex(text)
	copy(at, match)
	return match != nil
}

// First gives the offsets of the first match, if there is one. They are valid only in the loop's body.
func (p *Pattern) First(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		at := p.spare.Get().(*[]int)
		found := p.Find(text, *at)
		if found {
			yield(*at)
		}
		p.spare.Put(at)
	}
}

// All gives the offsets of each match that regexp's FindAllStringSubmatchIndex would. They are valid only in the
// loop's body.
func (p *Pattern) All(text string) iter.Seq[[]int] {
	return func(yield func([]int) bool) { p.all(text, yield) }
}

func (p *Pattern) all(text string, yield func([]int) bool) {
	if p.isScreened && !p.MayMatch(text) {
		return
	}
	given, isDone := p.findAll(text, yield)
	if isDone {
		return
	}
	// regexp cannot begin in the middle of a text, so it finds the matches already given again.
	for _, match := range p.fallback().FindAllStringSubmatchIndex(text, -1)[given:] {
		wantsMore := yield(match)
		if !wantsMore {
			return
		}
	}
}

// findAll gives matches until the Finder gives up. One budget covers them all.
func (p *Pattern) findAll(text string, yield func([]int) bool) (given int, isDone bool) {
	if p.find == nil {
		return 0, false
	}
	lent := p.spare.Get().(*[]int)
	defer p.spare.Put(lent)
	at := *lent
	work := Budget(text)
	previousEnd := -1
	for start := 0; start <= len(text); {
		var found bool
		work, found = p.find(text, start, work, at)
		if !found {
			return given, work >= 0
		}
		end := at[1]
		// An empty match right after another match does not count.
		if end != previousEnd {
			given++
			wantsMore := yield(at)
			if !wantsMore {
				break
			}
		}
		if end == start {
			start = Next(text, start)
		} else {
			start = end
		}
		previousEnd = end
	}
	return given, true
}

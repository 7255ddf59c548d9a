package matcher

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// part is a piece of an expression, in the form that code is written from.
type part interface {
	// first gives the bytes that a match of the part can begin with. follow is the bytes that can come after it, which
	// count too if the part can be empty.
	first(follow byteSet) byteSet
}

type (
	// sequence is parts that match one after the other.
	sequence []part
	// literal is valid UTF-8 that matches byte for byte.
	literal string
	// assertion is one of ^ $ \A \z \b \B.
	assertion syntax.Op
	// choice is alternatives, the preferred one first.
	choice []sequence

	// run is from least to most characters of one class. A lazy run has no least and no most.
	run struct {
		class       class
		least, most int
		isLazy      bool
		source      string
	}
	// loop is from least to most rounds of a body that is never empty. A lazy loop has no least and no most.
	loop struct {
		body        sequence
		least, most int
		isLazy      bool
	}
	// mark notes the position as the start or the end of a group. slot is the index in the match's offsets.
	mark struct {
		place
		slot int
		name string
	}
)

// unlimited is the most of a repeat that has none, as in package syntax.
const unlimited = -1

// place says whether a match can skip a part, and whether it can pass the part several times.
type place struct{ isOptional, isRepeated bool }

func (s sequence) first(follow byteSet) byteSet {
	for _, each := range slices.Backward(s) {
		follow = each.first(follow)
	}
	return follow
}

func (l literal) first(byteSet) byteSet {
	r, _ := utf8.DecodeRuneInString(string(l))
	return class{r, r}.bytes()
}

func (a assertion) first(follow byteSet) byteSet {
	switch syntax.Op(a) {
	case syntax.OpEndText:
		return byteSet{atEnd: follow.atEnd}
	case syntax.OpEndLine:
		set := byteSet{atEnd: follow.atEnd}
		set.ascii['\n'] = follow.ascii['\n']
		return set
	case syntax.OpWordBoundary:
		follow.needsBoundary = true
	}
	return follow
}

func (c choice) first(follow byteSet) byteSet {
	set := c[0].first(follow)
	for _, branch := range c[1:] {
		set = set.union(branch.first(follow))
	}
	return set
}

func (r *run) first(follow byteSet) byteSet {
	if r.least > 0 {
		return r.class.bytes()
	}
	return r.class.bytes().union(follow)
}

func (l loop) first(follow byteSet) byteSet {
	if l.least > 0 {
		return l.body.first(follow)
	}
	return l.body.first(follow).union(follow)
}

func (mark) first(follow byteSet) byteSet { return follow }

// isAnchored says that a match can begin only where the text does.
func (s sequence) isAnchored() bool { return s.beginsWith(syntax.OpBeginText) }

// beginsWith says that every match begins with this assertion.
func (s sequence) beginsWith(anchor syntax.Op) bool {
	for _, each := range s {
		switch each := each.(type) {
		case mark:
			continue
		case assertion:
			return syntax.Op(each) == anchor
		case choice:
			return !slices.ContainsFunc(each, func(branch sequence) bool { return !branch.beginsWith(anchor) })
		}
		break
	}
	return false
}

// leader gives the first part that takes any text, or nil.
func (s sequence) leader() part {
	for _, each := range s {
		switch each.(type) {
		case mark, assertion, guard:
		default:
			return each
		}
	}
	return nil
}

// prefix gives text that every match begins with.
func (s sequence) prefix() string {
	prefix, _ := s.leader().(literal)
	return string(prefix)
}

// leadingRun gives the unlimited run that every match begins with, or nil. If no match begins at the first character of
// such a run, none begins inside it either, because the rest of the expression would be tried at the same positions
// again.
func (s sequence) leadingRun() *run {
	leader, isRun := s.leader().(*run)
	if !isRun || leader.most != unlimited {
		return nil
	}
	return leader
}

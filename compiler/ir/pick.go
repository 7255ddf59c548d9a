package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

// worthSecondParse applies where a parse function's whole result is needed anyway. From this many parts on, a Pick that
// parses the text again is quicker than searching the result for each part.
const worthSecondParse = 3

// pick has a parse function find the parts that are read, and build its result only if that is used as a whole.
func pick(f *Function) {
	parses := picking{}
	for _, s := range f.Body.all() {
		rewriteOperands(s, parses.nullTest)
		for _, node := range nodesOf(s) {
			noteUse(node, parses)
		}
		let, isLet := s.(*Let)
		if isLet && let.Local != nil && let.Local.Type == Value && isPickable(let.Value) {
			parses[let.Local] = newParse(let)
		}
	}
	for _, p := range parses {
		if p.picker.GivesWhole && p.wholeUses > 0 && len(p.pick.Wanted) > 0 {
			p.pick.Wanted = append(p.pick.Wanted, model.Path{})
			p.wholeUses = 0
		}
	}
	f.Body = parses.block(f.Body)
}

// matchedPath is a special part that a picker with GivesWhole offers. It is null exactly if the whole result is null.
var matchedPath = model.Path{{Key: ""}}

// nullTest rewrites `result == null` and `result != null` to test matchedPath, so that the result need not be built.
func (parses picking) nullTest(node model.Node) model.Node {
	test, _ := node.(model.Binary)
	ref, _ := test.Left.(Ref)
	right, _ := test.Right.(model.Const)
	p := parses[ref.Local]
	if p == nil || !p.picker.GivesWhole || right != null || test.Op != "==" && test.Op != "!=" {
		return node
	}
	test.Left = Part{Of: ref, Path: matchedPath}
	return test
}

func isPickable(node model.Node) bool {
	if rowOf(node).Picker == nil {
		return false
	}
	return !slices.ContainsFunc(node.(model.Call).Args[1:], func(setting model.Node) bool {
		_, isConstant := setting.(model.Const)
		return !isConstant
	})
}

// parse is a call of a parse function, with the uses of its result.
type parse struct {
	picker *function.Picker
	pick   *Pick
	// wholeUses counts the reads of the result that the Pick cannot serve.
	wholeUses int
}

func newParse(let *Let) *parse {
	call := let.Value.(model.Call)
	local := &Local{Words: let.Local.Words, Type: Parts}
	return &parse{picker: rowOf(call).Picker, pick: &Pick{Local: local, Function: call.Name, Settings: call.Args[1:]}}
}

func (p *parse) isPicked() bool {
	return p != nil && len(p.pick.Wanted) > 0 && (p.wholeUses == 0 || len(p.pick.Wanted) >= worthSecondParse)
}

// reach gives the longest start of a path that the picker can find. It is empty if the picker can find none of it.
func (p *parse) reach(path model.Path) model.Path {
	if p.picker.Depth == 0 && path[0].Kind == model.Index && path[0].Index >= 0 {
		return path[:1]
	}
	keys, _ := path.SplitKeys()
	return keys[:min(len(keys), p.picker.Depth)]
}

func (p *parse) indexOf(wanted model.Path) int {
	return slices.IndexFunc(p.pick.Wanted, func(other model.Path) bool { return slices.Equal(other, wanted) })
}

// noteUse counts a node's use of a parsed result. Nodes come from the leaves up, so a Ref is first counted as a use of
// the whole result. If a Part around it follows, which the picker can find, that count is undone and the part becomes
// wanted.
func noteUse(node model.Node, parses map[*Local]*parse) {
	if ref, _ := node.(Ref); parses[ref.Local] != nil {
		parses[ref.Local].wholeUses++
	}
	part, _ := node.(Part)
	ref, _ := part.Of.(Ref)
	p := parses[ref.Local]
	if p == nil || len(p.reach(part.Path)) == 0 {
		return
	}
	p.wholeUses--
	if wanted := p.reach(part.Path); p.indexOf(wanted) < 0 {
		p.pick.Wanted = append(p.pick.Wanted, wanted)
	}
}

// picking has the calls of parse functions, by their Locals.
type picking map[*Local]*parse

func (parses picking) block(b Block) (picked Block) {
	for _, s := range b {
		rewriteOperands(s, parses.node)
		for _, inner := range blocksOf(s) {
			*inner = parses.block(*inner)
		}
		let, isLet := s.(*Let)
		if isLet && parses[let.Local].isPicked() {
			picked = append(picked, parses[let.Local].statements(let)...)
		} else {
			picked = append(picked, s)
		}
	}
	return picked
}

// statements gives what takes the place of the call's Let.
func (p *parse) statements(let *Let) Block {
	call := let.Value.(model.Call)
	if p.wholeUses == 0 {
		p.pick.Text = call.Args[0]
		whole := p.indexOf(model.Path{})
		if whole >= 0 {
			return Block{p.pick, &Let{let.Local, Picked{Pick: p.pick, Index: whole}}}
		}
		return Block{p.pick}
	}
	text := &Let{&Local{Words: []string{"unparsed"}}, call.Args[0]}
	p.pick.Text = Ref{Local: text.Local}
	call.Args = append([]model.Node{p.pick.Text}, p.pick.Settings...)
	return Block{text, p.pick, &Let{let.Local, call}}
}

// node replaces the read of a part of a parsed result with the Picked part.
func (parses picking) node(node model.Node) model.Node {
	part, _ := node.(Part)
	ref, _ := part.Of.(Ref)
	p := parses[ref.Local]
	if !p.isPicked() || len(p.reach(part.Path)) == 0 {
		return node
	}
	wanted := p.reach(part.Path)
	return partOf(Picked{Pick: p.pick, Index: p.indexOf(wanted)}, part.Path[len(wanted):])
}

package ir

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// carrierKey is the field in which a spec's locals travel to another stage, which removes the field before its first
// step. Within a stage, a fork or a join gets the locals that it reads as arguments.
const carrierKey = "$pipec.locals"

// Param is a part of a spec's local that a Function reads and does not define.
type Param struct {
	Local *Local
	// path starts with the local's ID.
	path model.Path
}

// frame has the spec's locals in one Function.
type frame struct {
	defined map[string]model.Node
	params  []Param
}

// read gives what a path of a local stands for. It becomes a Param if the local is not defined here.
func (f *frame) read(path model.Path) model.Node {
	id := path[0].Key
	if f.defined[id] != nil {
		return partOf(f.defined[id], path[1:])
	}
	// Only the part is asked for, so that a parse function need not build its whole result.
	keys, rest := path.SplitKeys()
	index := slices.IndexFunc(f.params, func(param Param) bool { return slices.Equal(param.path, keys) })
	if index < 0 {
		index = len(f.params)
		name, _, _ := strings.Cut(id, "#")
		f.params = append(f.params, Param{Local: &Local{Words: append([]string{name}, keys[1:].Keys()...)}, path: keys})
	}
	return partOf(Ref{Local: f.params[index].Local}, rest)
}

// resolve replaces the reads of the spec's locals in a function's body.
func (f *frame) resolve(body Block) {
	for _, s := range body.all() {
		rewriteOperands(s, presenceOfLocal)
		rewriteOperands(s, func(node model.Node) model.Node {
			field, _ := node.(model.Field)
			if field.Root != model.Local {
				return node
			}
			return f.read(field.Path)
		})
	}
}

// presenceOfLocal makes has($x) mean $x != null, since a local is never absent.
func presenceOfLocal(node model.Node) model.Node {
	if !rowOf(node).SeesAbsence {
		return node
	}
	field, _ := node.(model.Call).Args[0].(model.Field)
	if field.Root != model.Local || len(field.Path) > 1 {
		return node
	}
	return model.Binary{Op: "!=", Left: field, Right: null}
}

func (b *builder) define(step *model.Let) {
	b.heading(step.Pos, "let")
	for _, binding := range step.Bindings {
		b.frame.defined[binding.ID] = b.let(binding.Value.Root, Value, binding.Name.Value)
		b.check(binding.Value, "let "+binding.Name.Value)
	}
}

// argumentsFor gives a value for each Param of another function.
func argumentsFor(callee *Function) (args []model.Node) {
	for _, param := range callee.Params {
		args = append(args, model.Field{Root: model.Local, Path: param.path})
	}
	return args
}

func carriedAt(index int) model.Path {
	return model.Path{{Key: carrierKey}, {Key: strconv.Itoa(index)}}
}

// pack stores the Params of the next stage in the event. next is nil if the target is no stage.
func (b *builder) pack(next *Function) {
	if next == nil || next.Params == nil {
		return
	}
	b.add(&Store{Path: model.Path{{Key: carrierKey}}, Value: model.Const{JSON: "{}"}})
	for i, arg := range argumentsFor(next) {
		b.add(&Store{Path: carriedAt(i), Value: arg, KeepsNull: true})
	}
}

// unpack has the function of a stage take its Params out of the event.
func unpack(f *Function) {
	if f.Params == nil {
		return
	}
	var start Block
	for i, param := range f.Params {
		start = append(start, &Let{param.Local, model.Field{Path: carriedAt(i)}})
	}
	f.Body = slices.Concat(start, Block{&Remove{model.Path{{Key: carrierKey}}}}, f.Body)
}

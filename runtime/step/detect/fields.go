package detect

import (
	"fmt"
	"math"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

// finder gives the values of the fields that rules read. It takes them from the event's spans if the program has
// those, and otherwise from one scan of its own.
type finder struct {
	context *value.Context
	root    *branch
	// scanner and spans are nil if the event's spans do.
	scanner *scan.Scanner
	spans   []scan.Span

	values []value.Value
	// ranks says which of its paths has given each field its value so far.
	ranks []int
}

// branch is a key in the tree of all the fields' paths.
type branch struct {
	key  string
	span scan.Field
	// ends has the paths that end here.
	ends     []end
	children []*branch
}

// end is a path of a field. Its rank is its place among those of the field.
type end struct{ field, rank int }

// newFinder takes the paths of each field, of which the first that an event has counts.
func newFinder(w *event.Workspace, fields [][]scan.Path) *finder {
	f := &finder{context: &w.Context, values: make([]value.Value, len(fields)), ranks: make([]int, len(fields))}
	root, isComplete := growTree(w.Table, fields)
	if !isComplete {
		var paths []scan.Path
		for _, each := range fields {
			paths = append(paths, each...)
		}
		table := scan.NewTable(distinct(paths))
		root, _ = growTree(table, fields)
		f.scanner = scan.NewScanner(table, math.MaxInt32) // the event's depth has been checked before
		f.spans = make([]scan.Span, table.Len())
	}
	f.root = root
	return f
}

func distinct(paths []scan.Path) (kept []scan.Path) {
	seen := map[string]bool{}
	for _, path := range paths {
		key := fmt.Sprintf("%q", path)
		if !seen[key] {
			seen[key] = true
			kept = append(kept, path)
		}
	}
	return kept
}

// growTree gives the tree of the fields' paths, or false if a table lacks one of them.
func growTree(table *scan.Table, fields [][]scan.Path) (*branch, bool) {
	root := new(branch)
	branches := map[*scan.Node]*branch{}
	for field, paths := range fields {
		for rank, path := range paths {
			node, parent := &table.Root, root
			for _, key := range path {
				node = node.Child(key)
				if node == nil {
					return nil, false
				}
				if branches[node] == nil {
					branches[node] = &branch{key: key, span: node.Field}
					parent.children = append(parent.children, branches[node])
				}
				parent = branches[node]
			}
			parent.ends = append(parent.ends, end{field, rank})
		}
	}
	return root, true
}

// find gives a value for each field. The result is good until the next call.
func (f *finder) find(e *event.Event) []value.Value {
	spans := e.Spans
	if f.scanner != nil {
		spans = f.spans
		_, _, _ = f.scanner.Scan(e.JSON, spans) // an event is valid JSON without quirks
	}
	clear(f.values)
	f.visit(f.root, e.JSON, spans)
	return f.values
}

func (f *finder) visit(parent *branch, json string, spans []scan.Span) {
	for _, child := range parent.children {
		span := spans[child.span]
		if span.Start == span.End {
			continue
		}
		found := value.JSON(json[span.Start:span.End])
		f.offer(child, found)
		switch {
		case child.children == nil:
		case json[span.Start] == '[':
			f.visitList(child, found)
		default:
			f.visit(child, json, spans)
		}
	}
}

// visitList follows paths through a list, where there are no spans. Each key gives a list of what the elements have.
func (f *finder) visitList(parent *branch, list value.Value) {
	for _, child := range parent.children {
		gathered := f.context.NewList()
		count := gather(gathered, list, child.key)
		found := gathered.Done()
		if count > 0 {
			f.offer(child, found)
			f.visitList(child, found)
		}
	}
}

// gather adds to a list what the records in another have under a key, and counts those. It flattens lists in lists.
func gather(into value.Builder, list value.Value, key string) (count int) {
	for element := range list.Elements() {
		member := element.Field(key)
		switch {
		case element.Kind() == value.KindList:
			count += gather(into, element, key)
		case member.Kind() == value.KindList:
			for inner := range member.Elements() {
				into.Add(inner)
			}
			count++
		case member.Exists():
			into.Add(member)
			count++
		}
	}
	return count
}

// offer gives a value to the fields that have a path to a branch, unless an earlier path has given them one.
func (f *finder) offer(at *branch, found value.Value) {
	for _, each := range at.ends {
		if !f.values[each.field].Exists() || each.rank < f.ranks[each.field] {
			f.values[each.field] = found
			f.ranks[each.field] = each.rank
		}
	}
}

package summarize

import (
	"maps"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/internal/digest"
	"github.com/pipec-dev/pipec/runtime/value"
)

// What state takes on the heap, in bytes, with the slack of maps and size classes.
const (
	groupCost  = 160
	cellCost   = 48
	copiesCost = 64
	setCost    = 192
	memberCost = 40
)

// cell is the state of one aggregate in one group.
type cell struct {
	// count is how many arguments have changed the cell.
	count int64
	// number is the sum, or for min and max the result so far if that is a number.
	number value.Value
	copies *copies
}

// copies is what a cell has kept of its arguments.
type copies struct {
	// json is one value, or a set's members with a comma before each.
	json    []byte
	members map[digest.Digest]struct{}
	// saved is how much of a set's json is in the checkpoint.
	saved int
}

// change is what an argument does to a cell. It is worked out first, so that an event changes all of
// its group's cells or none.
type change struct {
	// counts is false if the argument changes nothing.
	counts bool
	number value.Value
	json   string
	member digest.Digest
}

func (cl *cell) json() string {
	if cl.copies == nil {
		return ""
	}
	return lex.View(cl.copies.json)
}

// plan gives the change for an argument, or fails in c.
func (cl *cell) plan(c *value.Context, f Func, argument value.Value) change {
	if f != CountEvents && argument.IsNull() || f == First && cl.count > 0 {
		return change{}
	}
	switch f {
	case Sum, Mean:
		return change{counts: true, number: cl.plus(c, f, argument)}
	case Min, Max:
		return cl.planExtreme(c, f, argument)
	case First, Last:
		return change{counts: true, json: c.Encode(argument)}
	case CountDistinct, Distinct:
		return cl.planMember(c, f, argument)
	default:
		return change{counts: true}
	}
}

func (cl *cell) plus(c *value.Context, f Func, argument value.Value) value.Value {
	if argument.Kind() != value.KindNumber {
		return c.Mistyped(f.String(), argument, "a number")
	}
	sum := c.Add(cl.number.Or(value.Int(0)), argument)
	if sum.Exists() {
		return sum
	}
	failure := c.TakeFailure()
	if f != Mean {
		return c.Fail(f.String() + strings.TrimPrefix(failure, "+"))
	}
	// A mean is a float anyway, and a few timestamps in nanoseconds are enough to get here.
	before, _ := cl.number.Number()
	n, _ := argument.Number()
	return c.Finite(f.String(), before.Float64()+n.Float64())
}

// appendSum appends the sum as JSON. A whole sum of floats gets ".0", so that it is still a float when it is read back.
func (cl *cell) appendSum(dst []byte) []byte {
	n, _ := cl.number.Number()
	dst = n.AppendJSON(dst)
	if n.IsInteger() && cl.number.IsFloat() {
		dst = append(dst, ".0"...)
	}
	return dst
}

func (cl *cell) planExtreme(c *value.Context, f Func, argument value.Value) change {
	if argument.Kind()&(value.KindNumber|value.KindString) == 0 {
		c.Mistyped(f.String(), argument, "a number or a string")
		return change{}
	}
	n, _ := argument.Number()
	if cl.count > 0 {
		extreme := cl.number.Or(value.JSON(cl.json()))
		order, sameKind := c.Order(n.Or(argument), extreme)
		if !sameKind {
			c.Mistyped(f.String(), argument, extreme.Kind().String()+" like the group's earlier values")
		}
		isNewExtreme := f == Min && order < 0 || f == Max && order > 0
		if !isNewExtreme {
			return change{}
		}
	}
	return change{counts: true, number: n, json: c.Encode(argument)}
}

func (cl *cell) planMember(c *value.Context, f Func, argument value.Value) change {
	member := digest.Of(c, argument)
	if cl.copies != nil {
		if _, known := cl.copies.members[member]; known {
			return change{}
		}
	}
	json := c.Encode(argument)
	if f == Distinct && len(cl.json())+len(json) > c.Limits.EventSize {
		c.Fail("the list would be " + format.TooLarge(c.Limits))
	}
	return change{counts: true, json: json, member: member}
}

// growth is how many bytes a change adds.
func (cl *cell) growth(f Func, ch *change) int {
	size := len(ch.json) + len(ch.json)/4 // append leaves spare capacity
	switch {
	case size == 0:
		return 0
	case f.keepsSet() && cl.copies == nil:
		return copiesCost + setCost + size
	case f.keepsSet():
		return memberCost + size
	case cl.copies == nil:
		return copiesCost + size
	case len(ch.json) > cap(cl.copies.json):
		return size
	}
	return 0
}

func (cl *cell) apply(f Func, ch *change) {
	if !ch.counts {
		return
	}
	cl.count++
	cl.number = ch.number
	if ch.json == "" {
		return
	}
	if cl.copies == nil {
		cl.copies = new(copies)
	}
	kept := cl.copies
	if !f.keepsSet() {
		kept.json = append(kept.json[:0], ch.json...)
		return
	}
	if kept.members == nil {
		kept.members = map[digest.Digest]struct{}{}
	}
	kept.members[ch.member] = struct{}{}
	kept.json = append(kept.json, ',')
	kept.json = append(kept.json, ch.json...)
}

func (cl *cell) result(c *value.Context, f Func) value.Value {
	switch f {
	case CountEvents, Count, CountDistinct:
		return value.Int(cl.count)
	case Sum:
		sum, _ := cl.number.Number()
		return sum
	case Mean:
		return c.Divide(cl.number, value.Int(cl.count))
	case Distinct:
		list := c.Buffer()
		*list = appendList(*list, cl.json())
		return value.JSON(lex.View(*list))
	default:
		return value.JSON(cl.json())
	}
}

// appendList makes a list of members that have a comma before each.
func appendList(dst []byte, members string) []byte {
	dst = append(dst, '[')
	dst = append(dst, strings.TrimPrefix(members, ",")...)
	return append(dst, ']')
}

func cloneCells(cells []cell) []cell {
	clones := slices.Clone(cells)
	for i := range clones {
		if kept := clones[i].copies; kept != nil {
			clones[i].copies = &copies{slices.Clone(kept.json), maps.Clone(kept.members), kept.saved}
		}
	}
	return clones
}

// cellsSize is how many bytes a clone of the cells takes.
func cellsSize(cells []cell) int {
	size := len(cells) * cellCost
	for _, cl := range cells {
		if kept := cl.copies; kept != nil {
			size += copiesCost + cap(kept.json) + len(kept.members)*memberCost
			if kept.members != nil {
				size += setCost
			}
		}
	}
	return size
}

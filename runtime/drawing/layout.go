package drawing

import (
	"cmp"
	"slices"
)

// slot is a place in a column: a node, or the passage of an edge that skips the column.
type slot struct {
	node   *Node
	column int
	// y is the slot's vertical centre.
	height, y float64
	// before and after have the slots that edges join it to, in the columns to its left and right.
	before, after []*slot
}

// layout puts the nodes in columns from left to right, each near those that it is joined to.
type layout struct {
	columns [][]*slot
	slots   map[*Node]*slot
	// ways has the slots of each edge, from end to end.
	ways map[[2]*Node][]*slot
}

const (
	nodeHeight = 48
	rowGap     = 18
	// sweeps is how often the columns are rearranged in each direction. It is enough for ordinary specs to settle.
	sweeps = 8
)

func (g *Graph) layout() *layout {
	l := &layout{slots: map[*Node]*slot{}, ways: map[[2]*Node][]*slot{}}
	columns := g.columns()
	for _, node := range g.Nodes {
		l.slots[node] = l.add(&slot{node: node, column: columns[node], height: nodeHeight})
	}
	for _, node := range g.Nodes {
		for _, edge := range node.Out {
			l.addWay(node, edge.To)
		}
	}
	for range sweeps {
		for _, column := range slices.Backward(l.columns) {
			arrange(column, func(s *slot) []*slot { return s.after })
		}
		for _, column := range l.columns {
			arrange(column, func(s *slot) []*slot { return s.before })
		}
	}
	return l
}

// addWay joins two nodes, through an empty slot in each column between them.
func (l *layout) addWay(from, to *Node) {
	way := []*slot{l.slots[from]}
	for column := l.slots[from].column + 1; column < l.slots[to].column; column++ {
		way = append(way, l.add(&slot{column: column}))
	}
	way = append(way, l.slots[to])
	for i := 1; i < len(way); i++ {
		way[i-1].after = append(way[i-1].after, way[i])
		way[i].before = append(way[i].before, way[i-1])
	}
	l.ways[[2]*Node{from, to}] = way
}

// columns gives each node's column, which is the length of the longest path to it. All sinks go into the last column.
func (g *Graph) columns() map[*Node]int {
	senders := map[*Node][]*Node{}
	for _, node := range g.Nodes {
		for _, edge := range node.Out {
			senders[edge.To] = append(senders[edge.To], node)
		}
	}
	columns := map[*Node]int{}
	var place func(node *Node) int
	place = func(node *Node) int {
		if _, placed := columns[node]; !placed {
			columns[node] = 0
			for _, sender := range senders[node] {
				columns[node] = max(columns[node], place(sender)+1)
			}
		}
		return columns[node]
	}
	last := 0
	for _, node := range g.Nodes {
		last = max(last, place(node))
	}
	for _, node := range g.Nodes {
		if node.Kind == Sink {
			columns[node] = last
		}
	}
	return columns
}

func (l *layout) add(s *slot) *slot {
	for len(l.columns) <= s.column {
		l.columns = append(l.columns, nil)
	}
	s.y = float64(len(l.columns[s.column]) * nodeHeight)
	l.columns[s.column] = append(l.columns[s.column], s)
	return s
}

// arrange moves each slot to the middle of its neighbours, and then pushes overlapping ones apart.
func arrange(column []*slot, neighbours func(*slot) []*slot) {
	for i, s := range column {
		if s.before == nil && s.after == nil {
			s.y = column[max(i-1, 0)].y // a node without edges stays next to the one above it
		} else if others := neighbours(s); others != nil {
			s.y = 0
			for _, other := range others {
				s.y += other.y / float64(len(others))
			}
		}
	}
	slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.y, b.y) })
	pushed := 0.0
	for i := 1; i < len(column); i++ {
		lowest := column[i-1].y + (column[i-1].height+column[i].height)/2 + rowGap
		pushed += max(0, lowest-column[i].y)
		column[i].y = max(column[i].y, lowest)
	}
	// Slots were only pushed down, so the column moves back up by the average push.
	for _, s := range column {
		s.y -= pushed / float64(len(column))
	}
}

package deduplicate

const pageSize = 1024

// queue is first in, first out. It grows and shrinks by pages, so that it never copies or holds a
// second array. An element keeps its position, which wraps around.
type queue[T any] struct {
	pages      []*[pageSize]T
	head, tail uint32
}

func (q *queue[T]) len() uint32 { return q.tail - q.head }

func (q *queue[T]) at(position uint32) *T {
	offset := position - q.head&^(pageSize-1)
	return &q.pages[offset/pageSize][offset%pageSize]
}

func (q *queue[T]) oldest() *T { return q.at(q.head) }

func (q *queue[T]) newest() *T { return q.at(q.tail - 1) }

func (q *queue[T]) push(element T) (position uint32) {
	if q.tail%pageSize == 0 {
		q.pages = append(q.pages, new([pageSize]T))
	}
	*q.at(q.tail) = element
	q.tail++
	return q.tail - 1
}

func (q *queue[T]) pop() {
	q.head++
	if q.head%pageSize == 0 {
		q.pages[0] = nil // for the garbage collector
		q.pages = q.pages[1:]
	}
}

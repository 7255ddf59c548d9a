package scan

import "github.com/pipec-dev/pipec/runtime/lex"

// frame is an open object or array.
type frame struct {
	// node is the field that this container is, or nil if the program does not read it.
	node *Node
	// object numbers an object among all that the scanner has seen; 0 for an array.
	object uint64
}

// plain is the portable pass, and the definition of what Scan accepts. It is a state machine, because
// a call for each token costs a third of its speed.
func (s *Scanner) plain(text string, spans []Span) (int, Quirks, error) {
	if s.keys == nil {
		s.keys = new(keySet)
	}
	var (
		i, start int
		quirks   Quirks
		status   lex.Status
		node     = &s.table.Root
		stack    = s.stack[:0]
	)

value:
	i, quirks = skipSpace(text, i, quirks)
	if i == len(text) {
		return 0, 0, ErrIncomplete
	}
	start = i
	switch b := text[i]; b {
	case '"':
		i, status = lex.StringBody(text, i+1)
		if status&lex.Failed != 0 {
			return 0, 0, fault(text, i, "a closing quote or a valid escape")
		}
		if status&lex.BadUTF8 != 0 {
			quirks |= badUTF8
		}
		i++
	case '{', '[':
		if len(stack) == s.maxDepth {
			return 0, 0, DepthError(s.maxDepth)
		}
		i, quirks = skipSpace(text, i+1, quirks)
		if i < len(text) && text[i] == closerOf(b) {
			i++
			break
		}
		if node != nil && node.Field >= 0 {
			spans[node.Field].Start = uint32(start)
		}
		if len(stack) == cap(stack) {
			s.stack = make([]frame, 2*len(stack)+16)
			copy(s.stack, stack)
			stack = s.stack[:len(stack)]
		}
		if b == '[' {
			stack = append(stack, frame{node: node})
			node = nil
			goto value
		}
		s.objects++
		stack = append(stack, frame{node, s.objects})
		goto key
	default:
		i, status = lex.Scalar(text, i)
		if status != lex.Clean {
			return 0, 0, fault(text, i, "a value")
		}
	}
	if node != nil && node.Field >= 0 {
		spans[node.Field] = Span{uint32(start), uint32(i)}
	}

	for len(stack) > 0 {
		i, quirks = skipSpace(text, i, quirks)
		if i == len(text) {
			return 0, 0, ErrIncomplete
		}
		top, b := stack[len(stack)-1], text[i]
		i++
		switch inObject := top.object != 0; {
		case b == ',' && inObject:
			goto key
		case b == ',':
			node = nil
			goto value
		case inObject && b != '}':
			return 0, 0, fault(text, i-1, "',' or '}'")
		case !inObject && b != ']':
			return 0, 0, fault(text, i-1, "',' or ']'")
		}
		if top.node != nil && top.node.Field >= 0 {
			spans[top.node.Field].End = uint32(i)
		}
		stack = stack[:len(stack)-1]
	}
	return i, quirks, nil

key:
	i, quirks = skipSpace(text, i, quirks)
	if i == len(text) || text[i] != '"' {
		return 0, 0, fault(text, i, "a key in double quotes")
	}
	start = i + 1
	i, status = lex.StringBody(text, start)
	if status&lex.Failed != 0 {
		return 0, 0, fault(text, i, "a closing quote or a valid escape")
	}
	if status != lex.Clean {
		quirks |= doubtfulKeys | badUTF8
	} else {
		isNew := s.keys.add(text, start, i, stack)
		if !isNew {
			quirks |= doubtfulKeys
		}
	}
	node = stack[len(stack)-1].node
	if node != nil {
		node = node.Child(text[start:i])
	}
	i, quirks = skipSpace(text, i+1, quirks)
	if i == len(text) || text[i] != ':' {
		return 0, 0, fault(text, i, "':'")
	}
	i++
	goto value
}

// closerOf gives '}' for '{', and ']' for '['. In ASCII both pairs are two apart.
func closerOf(opener byte) byte { return opener + 2 }

func skipSpace(text string, i int, quirks Quirks) (int, Quirks) {
	for i < len(text) && lex.IsSpace(text[i]) {
		i++
		quirks |= spaced
	}
	return i, quirks
}

func fault(text string, at int, expected string) error {
	if at == len(text) {
		return ErrIncomplete
	}
	return &SyntaxError{Offset: at, Expected: expected}
}

package xmltree

import (
	"strings"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// Read takes a document in valid UTF-8. The tree points into the text and into scratch, until Forget.
func (t *Tree) Read(text string, scratch *[]byte, maxDepth int) error {
	t.Forget()
	t.scratch = scratch
	t.maxDepth = maxDepth
	t.nodes = append(t.nodes, node{})
	rest, err := skipMarkup(strings.TrimPrefix(text, "\ufeff"))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(rest, "<") {
		return errNoElement
	}
	_, rest, err = t.element(rest, document, none, 1)
	if err != nil {
		return err
	}
	// Windows ends its strings with a NUL, which some forwarders pass on.
	rest, err = skipMarkup(strings.TrimRight(rest, "\x00"))
	if err == nil && rest != "" {
		return errAfterRoot
	}
	return err
}

func skipSpace(text string) string { return text[lex.SkipSpace(text, 0):] }

func isBlank(text string) bool { return lex.SkipSpace(text, 0) == len(text) }

// skipMarkup passes over what may stand around the root: white space, comments, instructions and a DOCTYPE.
func skipMarkup(text string) (rest string, err error) {
	for err == nil {
		text = skipSpace(text)
		switch {
		case strings.HasPrefix(text, "<!--"):
			_, text, err = between(text, "<!--", "-->")
		case strings.HasPrefix(text, "<?"):
			_, text, err = between(text, "<?", "?>")
		case strings.HasPrefix(text, "<!DOCTYPE"):
			text, err = skipDoctype(text)
		default:
			return text, nil
		}
	}
	return "", err
}

// between takes a text that starts with opener, and gives what stands before the closer and what follows it.
func between(text, opener, closer string) (inside, rest string, err error) {
	inside, rest, isClosed := strings.Cut(text[len(opener):], closer)
	if !isClosed {
		return "", "", errCutOff
	}
	return inside, rest, nil
}

// skipDoctype passes over a DOCTYPE with all that it declares.
func skipDoctype(text string) (rest string, err error) {
	open := 0
	for text != "" && err == nil {
		switch {
		case strings.HasPrefix(text, "<!--"):
			_, text, err = between(text, "<!--", "-->")
		case strings.HasPrefix(text, "<?"):
			_, text, err = between(text, "<?", "?>")
		case text[0] == '"' || text[0] == '\'':
			_, text, err = between(text, text[:1], text[:1])
		case text[0] == '>' && open == 1:
			return text[1:], nil
		case text[0] == '>':
			open--
			text = text[1:]
		case text[0] == '<':
			open++
			text = text[1:]
		default:
			text = text[1:]
		}
	}
	return "", errCutOff
}

// isNameByte takes every character beyond ASCII for a letter. It leaves out @ and #, which mark other keys.
var isNameByte = func() (table [256]bool) {
	for b := range table {
		table[b] = b >= 0x80 || strings.IndexByte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:.-", byte(b)) >= 0
	}
	return table
}()

func cutName(text string) (name, rest string) {
	end := 0
	for end < len(text) && isNameByte[text[end]] {
		end++
	}
	return text[:end], text[end:]
}

// malformed is the error for a tag that cannot go on with rest.
func malformed(rest string) error {
	if len(rest) <= 1 {
		return errCutOff
	}
	return errTag
}

// element reads the element that text starts with, as the child of parent that follows previous.
func (t *Tree) element(text string, parent, previous id, depth int) (_ id, rest string, err error) {
	if depth > t.maxDepth {
		return none, "", errTooDeep
	}
	name, rest := cutName(text[1:])
	if name == "" {
		return none, "", malformed(rest)
	}
	element := t.add(parent, previous, name)
	last := none
	for {
		if len(t.nodes) > mostNodes {
			return none, "", errTooMany
		}
		rest = skipSpace(rest)
		if rest == "" || !isNameByte[rest[0]] {
			break
		}
		last, rest, err = t.attribute(rest, element, last)
		if err != nil {
			return none, "", err
		}
	}
	if last != t.nodes[element].child {
		hasTwins := t.link(element)
		if hasTwins {
			return none, "", errRepeat
		}
	}
	switch {
	case strings.HasPrefix(rest, ">"):
		rest, err = t.content(rest[1:], element, last, depth)
		return element, rest, err
	case strings.HasPrefix(rest, "/>"):
		return element, rest[2:], nil
	}
	return none, "", malformed(rest)
}

func (t *Tree) attribute(text string, element, previous id) (_ id, rest string, err error) {
	name, rest := cutName(text)
	rest, hasValue := strings.CutPrefix(skipSpace(rest), "=")
	rest = skipSpace(rest)
	if !hasValue || rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return none, "", malformed(rest)
	}
	length := strings.IndexByte(rest[1:], rest[0])
	if length < 0 {
		return none, "", errCutOff
	}
	decoded, err := t.decode(rest[1:1+length], inAttribute)
	attribute := t.add(element, previous, name)
	t.nodes[attribute].text = decoded
	t.nodes[attribute].isAttribute = true
	return attribute, rest[length+2:], err
}

// content reads an element from after its start tag through its end tag. last is its last attribute.
func (t *Tree) content(text string, element, last id, depth int) (rest string, err error) {
	firstPiece := len(t.pieces)
	hasElements := false
	for err == nil {
		tag := strings.IndexByte(text, '<')
		if tag < 0 || tag == len(text)-1 {
			return "", errCutOff
		}
		if tag > 0 {
			err = t.addPiece(text[:tag], inText)
			text = text[tag:]
			continue
		}
		switch text[1] {
		case '/':
			t.nodes[element].text = t.takePieces(firstPiece, hasElements)
			return endTag(text, t.nodes[element].key)
		case '?':
			_, text, err = between(text, "<?", "?>")
		case '!':
			text, err = t.commentOrCDATA(text)
		default:
			hasElements = true
			last, text, err = t.element(text, element, last, depth+1)
		}
	}
	return "", err
}

func (t *Tree) commentOrCDATA(text string) (rest string, err error) {
	if strings.HasPrefix(text, "<!--") {
		_, rest, err = between(text, "<!--", "-->")
		return rest, err
	}
	if !strings.HasPrefix(text, "<![CDATA[") {
		return "", errTag
	}
	piece, rest, err := between(text, "<![CDATA[", "]]>")
	if err != nil {
		return "", err
	}
	return rest, t.addPiece(piece, inCDATA)
}

func endTag(text, name string) (rest string, err error) {
	rest, isSame := strings.CutPrefix(text[len("</"):], name)
	rest, isClosed := strings.CutPrefix(skipSpace(rest), ">")
	switch {
	case isSame && isClosed:
		return rest, nil
	case !strings.Contains(text, ">"):
		return "", errCutOff
	}
	return "", errEndTag
}

package sigma

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// mistake is the reason why a rule cannot run.
type mistake struct {
	code          diag.Code
	pos           diag.Pos
	message, help string
}

func mistakef(pos diag.Pos, format string, args ...any) *mistake {
	return &mistake{code: diag.Syntax, pos: pos, message: fmt.Sprintf(format, args...)}
}

func (m *mistake) withHelp(help string) *mistake {
	m.help = help
	return m
}

// unknownName is the mistake of a name that is none of the known ones. It suggests a near one.
func unknownName(pos diag.Pos, what, name string, known []string) *mistake {
	m := mistakef(pos, "unknown %s %q", what, name)
	m.code = diag.UnknownName
	if near, ok := diag.Nearest(name, known); ok {
		return m.withHelp(fmt.Sprintf("did you mean %q?", near))
	}
	return m.withHelp("choose from " + strings.Join(known, ", "))
}

// file is a rule file's text, for finding positions in it.
type file struct {
	path  string
	lines []string
}

// readFile gives a file's documents, without the empty ones. If the YAML is broken, the last document says so.
func (l *loader) readFile(path string) []*document {
	text, err := diag.ReadSource(path)
	if err != nil {
		l.diagnostics.Errorf(diag.Syntax, diag.Pos{File: path, Line: 1, Column: 1}, "cannot read the rule file: %v", err)
		return nil
	}
	f := &file{path: path, lines: strings.Split(text, "\n")}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var documents []*document
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return append(documents, f.brokenDocument(err, documents))
		}
		if !isNull(node.Content[0]) {
			documents = append(documents, f.document(node.Content[0]))
		}
	}
	if len(documents) == 0 {
		l.warn(diag.Unused, diag.Pos{File: path, Line: 1, Column: 1}, "the file holds no rule")
	}
	return documents
}

var (
	yamlError    = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAlias = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	idLine       = regexp.MustCompile(`^id:\s*['"]?([^\s'"]+)`)
)

// brokenDocument stands for the rest of a file, after the documents that could be read.
// Its id is taken from the text, so that `exclude` works on it too.
func (f *file) brokenDocument(err error, earlier []*document) *document {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 if the error names no line
	pos := diag.Pos{File: f.path, Line: min(max(line, 1), len(f.lines)), Column: 1}
	d := &document{file: f, broken: mistakef(pos, "the rule is not valid YAML: %s", parts[2])}
	d.broken.help = `check the indentation from here on, and put values with \, *, % or ": " in single quotes`
	alias := unknownAlias.FindStringSubmatch(parts[2])
	if alias != nil {
		f.pointAtAlias(d.broken, "*"+alias[1])
	}
	isEarlier := map[string]bool{}
	for _, other := range earlier {
		isEarlier[other.id] = true
	}
	for _, text := range f.lines {
		id := idLine.FindStringSubmatch(text)
		if id != nil && !isEarlier[id[1]] {
			d.id = id[1]
			break
		}
	}
	return d
}

// pointAtAlias moves a mistake to the first value that starts with alias, since YAML's error has no line for it.
func (f *file) pointAtAlias(m *mistake, alias string) {
	m.help = "YAML reads a value that starts with * as an alias: put it in single quotes"
	value := regexp.MustCompile(`^[^#]*?(?:[:-]\s|[\[,])\s*(` + regexp.QuoteMeta(alias) + `)`)
	for i, line := range f.lines {
		found := value.FindStringSubmatchIndex(line)
		if found != nil {
			m.pos = diag.Pos{File: f.path, Line: i + 1, Column: found[2] + 1, Length: len(alias)}
			return
		}
	}
}

// pos gives a node's place. YAML counts columns in characters, and diagnostics count them in bytes.
func (f *file) pos(node *yaml.Node) diag.Pos {
	pos := diag.Pos{File: f.path, Line: min(node.Line, len(f.lines)), Column: 1}
	line := f.lines[pos.Line-1]
	column := 0
	for offset := range line {
		column++
		if column < node.Column {
			continue
		}
		pos.Column = offset + 1
		if strings.HasPrefix(line[offset:], node.Value) {
			pos.Length = len(node.Value)
		}
		break
	}
	return pos
}

// entry is a key of a YAML map, with its value.
type entry struct {
	key, value *yaml.Node
}

// entries gives a map's entries in order. A repeated key is a mistake, since other tools keep only its last value.
func (f *file) entries(node *yaml.Node) ([]entry, *mistake) {
	var entries []entry
	isSeen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := resolve(node.Content[i])
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, mistakef(f.pos(key), "a key must be a name")
		case key.ShortTag() == "!!merge":
			return nil, mistakef(f.pos(key), "a rule cannot merge maps with <<").withHelp("write the keys out")
		case isSeen[key.Value]:
			return nil, mistakef(f.pos(key), "the key %q is given twice", key.Value).
				withHelp("keep one; several values of a field go in a list, with |all if each must match")
		}
		isSeen[key.Value] = true
		entries = append(entries, entry{key, resolve(node.Content[i+1])})
	}
	return entries, nil
}

// resolve gives the node that an alias stands for, and any other node as it is.
func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// lookup gives the value of a key. It is nil unless the node is a map in which the key is set and not null.
func lookup(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(node.Content); i += 2 {
		value := resolve(node.Content[i+1])
		if node.Content[i].Value == key && !isNull(value) {
			return value
		}
	}
	return nil
}

// items gives the elements of a list. Any other node is a list of one, and nil is an empty list.
func items(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	elements := make([]*yaml.Node, len(node.Content))
	for i, element := range node.Content {
		elements[i] = resolve(element)
	}
	return elements
}

// texts gives the text of a single value, or of each value in a list.
func texts(node *yaml.Node) []string {
	var texts []string
	for _, item := range items(node) {
		if item.Kind == yaml.ScalarNode && item.Value != "" {
			texts = append(texts, strings.TrimSpace(item.Value))
		}
	}
	return texts
}

// textOf gives a key's value as text. A list, as of several authors, is joined with commas.
func textOf(node *yaml.Node, key string) string {
	return strings.Join(texts(lookup(node, key)), ", ")
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

package load

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// maxShapeDepth stops the reading of a type that contains itself without going through a name.
const maxShapeDepth = 48

// shaper turns the CUE value of an #event into a model.Shape. It refuses whatever a Shape cannot express.
type shaper struct {
	*loader
	// root is the spec as it is evaluated for its types, with their conditions lifted.
	root cue.Value
	// named has the types that references lead to. Each is read once, however often it is used.
	named map[reference]*namedShape
	// level counts the lists and records around the value that is being read. depth counts the nested calls of allOf
	// since the last named type was entered, which maxShapeDepth bounds.
	level, depth int
}

// reference identifies a named type.
type reference struct {
	root cue.Value
	path string
	pos  diag.Pos
	// isOpen is part of the identity, since a hidden struct is closed only where a definition uses it.
	isOpen bool
}

type namedShape struct {
	shape *model.Shape
	// level is the shaper's level at which reading began.
	level  int
	isRead bool
}

func newShaper(l *loader, root cue.Value) *shaper {
	return &shaper{loader: l, root: root, named: map[reference]*namedShape{}}
}

// eventShape gives a topic's #event, or nil after a mistake.
func (l *loader) eventShape(event cue.Value, topic *node) *model.Shape {
	at := l.locate(event, topic, "#event")
	err := event.Validate()
	if err != nil {
		l.faults++
		l.reportCUE(err, diag.Schema, at.pos)
		return nil
	}
	before := l.faults
	shape := l.shaper.shape(l.shaper.event(topic.key), at)
	switch {
	case l.faults > before:
	case shape.IsAny():
		shape = &model.Shape{Pos: at.pos, Kinds: model.Record, Rest: anyShape()}
	case shape.Kinds != model.Record:
		l.refuse(at.pos, "%s must be a struct, since every event is one", at.path()).Help = "write #event: {field: string, ...}"
	}
	if l.faults > before {
		return nil
	}
	return shape
}

func (s *shaper) event(topic string) cue.Value {
	return s.root.LookupPath(cue.MakePath(cue.Str("topics"), cue.Str(topic), cue.Def("event")))
}

func anyShape() *model.Shape { return &model.Shape{Kinds: model.Any} }

// shape reads a type. The caller owns the result, but not the result's parts.
func (s *shaper) shape(v cue.Value, at *node) *model.Shape {
	shape := s.namedOrInline(v, at)
	shape.Pos = at.pos
	written, ordered := writtenOrder(v, 0)
	if !ordered {
		return shape
	}
	shape.Ordered = len(shape.Enum) > 0
	if !shape.Ordered {
		s.refuse(at.pos, "@ordered() needs a choice of values").Help = `write "low" | "medium" | "high" @ordered()`
	}
	shape.Enum = slices.SortedStableFunc(slices.Values(shape.Enum), func(a, b string) int { return slices.Index(written, a) - slices.Index(written, b) })
	return shape
}

// namedOrInline gives a Ref for a reference to a list or a record type, which is read only once. It reads any other in place.
func (s *shaper) namedOrInline(v cue.Value, at *node) *model.Shape {
	root, path := v.ReferencePath()
	selectors := path.Selectors()
	if len(selectors) == 0 {
		return s.inline(v, at)
	}
	target, name := cue.Dereference(v), selectors[len(selectors)-1]
	if isScalar(target) && target.IsConcrete() {
		return s.inline(target, at)
	}
	builtIn := ocsfShape(target)
	if builtIn != nil {
		return &model.Shape{Kinds: builtIn.Kinds, Ref: builtIn}
	}
	key := reference{root: root, path: path.String(), pos: s.syntax.pos(target.Pos())}
	if !name.IsDefinition() && v.Err() == nil {
		target = v
		key.isOpen = v.Allows(cue.AnyString)
	}
	if s.named[key] == nil {
		s.readNamed(key, name.String(), target, at)
	}
	named := s.named[key]
	switch {
	case !named.isRead && named.level == s.level:
		s.refuse(at.pos, "%s is defined as itself", name).Help = "a type can contain itself only in a field or in a list"
		return anyShape()
	case named.isRead && (named.shape.Kinds&(model.List|model.Record) == 0 || named.shape.OnlyKinds()):
		inline := *named.shape
		inline.Name = ""
		return &inline
	}
	return &model.Shape{Kinds: named.shape.Kinds, Ref: named.shape}
}

func (s *shaper) readNamed(key reference, name string, v cue.Value, at *node) {
	// A recursive use inside the type needs its kinds before they are known. It gets a guess that may have too many.
	guess := model.Any&^model.Null | kindsOf(v)&model.Null
	if v.IncompleteKind() == cue.StructKind && !slices.ContainsFunc(conjuncts(v), isChoice) {
		guess = model.Record
	}
	named := &namedShape{shape: &model.Shape{Kinds: guess}, level: s.level}
	s.named[key] = named
	depth := s.depth
	s.depth = 0
	read := s.inline(v, at)
	s.depth = depth
	*named.shape = *read
	named.shape.Name = name
	named.isRead = true
}

func (s *shaper) inline(v cue.Value, at *node) *model.Shape {
	return s.allOf(conjuncts(v), v, at)
}

// allOf reads the unification of some parts. whole is CUE's own result of that, or the zero Value if there is none yet.
func (s *shaper) allOf(parts []cue.Value, whole cue.Value, at *node) *model.Shape {
	if s.depth > maxShapeDepth {
		s.refuse(at.pos, "the type of %s nests without end", at.key).Help = "give the part that repeats a name, as in #Node: {next?: #Node}"
		return anyShape()
	}
	s.depth++
	defer func() { s.depth-- }()

	if slices.ContainsFunc(parts, hasLostDefault) {
		s.refuse(at.pos, "CUE cannot evaluate the default in the type of %s", at.key).Help = "remove the *, since a default is never filled in"
		return anyShape()
	}
	// CUE's evaluation drops a choice that is recursive, and the validators of a list or a struct. So it
	// is trusted only with scalars, and other types are taken apart as they were written.
	if !slices.ContainsFunc(parts, mayNest) {
		return s.scalars(unified(parts, whole), at)
	}
	i := slices.IndexFunc(parts, isChoice)
	if i >= 0 {
		return s.distribute(parts[i], slices.Delete(slices.Clone(parts), i, i+1), at)
	}
	if !shareKind(parts) {
		return new(model.Shape)
	}
	// CUE cannot compare an unfinished struct with null, so !=null is kept apart too.
	plain := slices.DeleteFunc(slices.Clone(parts), func(part cue.Value) bool { return isValidator(part) || isNotNull(part) })
	if len(plain) < len(parts) {
		return s.validated(parts, plain, at)
	}
	whole = unified(parts, whole)
	if isCycle(whole) && len(parts) == 1 {
		whole = parts[0]
	} else if isCycle(whole) {
		return s.intersection(parts, at)
	}
	return s.single(whole, at)
}

// distribute reads a choice, with other parts that hold for each of its members.
func (s *shaper) distribute(choice cue.Value, others []cue.Value, at *node) *model.Shape {
	var shapes []*model.Shape
	for _, member := range members(choice) {
		if len(others) == 0 {
			shapes = append(shapes, s.shape(member, at))
		} else {
			shapes = append(shapes, s.allOf(slices.Concat(others, conjuncts(member)), cue.Value{}, at))
		}
	}
	return choiceOf(shapes)
}

// intersection reads parts that CUE cannot unify, since one of them contains the whole. A value must fit each part.
func (s *shaper) intersection(parts []cue.Value, at *node) *model.Shape {
	shape := &model.Shape{Kinds: model.Any, Rest: anyShape()}
	for _, part := range parts {
		each := s.part(part, at)
		shape.Kinds &= each.Kinds.Widened()
		shape.Choices = append(shape.Choices, []*model.Shape{each})
	}
	return shape
}

// part reads one conjunct as if it were a named type. Meeting it again then gives a Ref, which ends the recursion.
func (s *shaper) part(v cue.Value, at *node) *model.Shape {
	key := reference{path: v.Path().String(), pos: s.syntax.pos(v.Pos())}
	if s.named[key] == nil {
		s.readNamed(key, at.key, v, at)
	}
	shape := s.named[key].shape
	return &model.Shape{Pos: at.pos, Kinds: shape.Kinds, Ref: shape}
}

// single reads a value that is not a choice.
func (s *shaper) single(v cue.Value, at *node) *model.Shape {
	s.level++
	defer func() { s.level-- }()
	switch kind := v.IncompleteKind(); {
	case kind == cue.ListKind:
		return s.list(v, at)
	case kind == cue.StructKind, kind == cue.BottomKind && isUnfinished(v) && hasFields(v):
		return s.record(v, at)
	}
	return s.scalars(v, at)
}

func (s *shaper) list(v cue.Value, at *node) *model.Shape {
	shape := &model.Shape{Kinds: model.List, Element: &model.Shape{Pos: at.pos}}
	elements, err := v.List()
	for err == nil && elements.Next() {
		shape.Leading = append(shape.Leading, s.shape(elements.Value(), at))
	}
	if shape.Leading != nil {
		shape.Sizes = []model.Bound{sizeBound(">=", len(shape.Leading))}
	}
	rest := v.LookupPath(cue.MakePath(cue.AnyIndex))
	switch {
	case rest.Exists():
		shape.Element = s.shape(rest, at)
	case v.Allows(cue.AnyIndex):
		shape.Element = nil
	default:
		shape.Sizes = append(shape.Sizes, sizeBound("<=", len(shape.Leading)))
	}
	return shape
}

func (s *shaper) record(v cue.Value, at *node) *model.Shape {
	at.kinds = model.Record
	shape := &model.Shape{Kinds: model.Record}
	before := s.faults
	if !s.independent(v) {
		return &model.Shape{Kinds: model.Record, Rest: anyShape()}
	}
	fields, err := v.Fields(cue.Optional(true), cue.Hidden(true), cue.Patterns(true))
	for err == nil && fields.Next() {
		switch selector := fields.Selector(); {
		case selector.ConstraintType() == cue.PatternConstraint:
			s.pattern(shape, selector.Pattern(), fields.Value(), at)
		case selector.LabelType() == cue.HiddenLabel:
			s.refuseHidden([]*node{s.locate(fields.Value(), at, strings.TrimRight(selector.String(), "?!"))})
		case selector.LabelType() == cue.HiddenDefinitionLabel:
			shape.Conditions = append(shape.Conditions, s.conditions(selector.String(), fields.Value(), at)...)
		case selector.LabelType() == cue.StringLabel:
			shape.Fields = append(shape.Fields, s.field(selector, fields.Value(), at))
		}
	}
	if shape.Rest == nil && v.Allows(cue.AnyString) {
		shape.Rest = anyShape()
	}
	if v.IncompleteKind() == cue.BottomKind && s.faults == before {
		s.refuseUnfinished(v, at)
	}
	return shape
}

func (s *shaper) field(selector cue.Selector, v cue.Value, record *node) model.ShapeField {
	field := model.ShapeField{Name: selector.Unquoted(), Optional: selector.ConstraintType() == cue.OptionalConstraint}
	at := s.locate(v, record, field.Name)
	field.Shape = s.shape(v, at)
	if !field.Optional && slices.ContainsFunc(conjuncts(v), hasDefault) {
		doubt := s.diags.Warnf(diag.Schema, at.pos, "the default of %s is never filled in: an event without the field is a dead letter", field.Name)
		doubt.Help = "remove the *; to fill the field in, use a set step with ?? before the publish"
	}
	return field
}

// pattern adds a pattern field. CUE has already applied it to the declared fields that it matches.
func (s *shaper) pattern(record *model.Shape, key, v cue.Value, at *node) {
	pattern := model.ShapePattern{Key: s.shape(key, at), Shape: s.shape(v, at)}
	if record.Rest == nil && pattern.Key.Kinds&model.String != 0 && pattern.Key.OnlyKinds() {
		record.Rest = pattern.Shape
	} else {
		record.Patterns = append(record.Patterns, pattern)
	}
}

func (s *shaper) refuseUnfinished(v cue.Value, at *node) {
	if strings.Contains(v.Err().Error(), undefinedField+": #") {
		s.faults++
		s.reportCUE(v.Err(), diag.Schema, at.pos)
		return
	}
	mistake := s.refuse(at.pos, "the type of %s cannot be worked out when the spec is built", at.path())
	mistake.Help = "write it with constants, and test the rest in a where step\nCUE says: " + v.Err().Error()
}

// writtenOrder gives the values of v as the user listed them, which evaluation does not keep, and
// whether @ordered() is on the way there.
func writtenOrder(v cue.Value, depth int) (values []string, ordered bool) {
	attribute := v.Attribute(orderedAttribute)
	ordered = attribute.Err() == nil
	if !isScalar(v) || depth > maxShapeDepth {
		return nil, ordered
	}
	op, parts := v.Expr()
	if root, path := v.ReferencePath(); root.Exists() {
		op = cue.AndOp
		parts = []cue.Value{root.LookupPath(path)}
	}
	if op != cue.OrOp && op != cue.AndOp {
		text, err := v.MarshalJSON()
		if err == nil {
			values = append(values, string(text))
		}
		return values, ordered
	}
	for _, part := range parts {
		inner, innerOrdered := writtenOrder(part, depth+1)
		if innerOrdered && !ordered && op == cue.AndOp {
			values = nil
		}
		values = append(values, inner...)
		ordered = ordered || innerOrdered
	}
	return values, ordered
}

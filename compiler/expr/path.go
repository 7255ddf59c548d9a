package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// A plain key may be any name that does not look like part of an expression.
const plainKey = `[^\s.\[\]()"'*,=?+{}]+(?: [^\s.\[\]()"'*,=?+{}]+)*`

var segmentPattern = regexp.MustCompile(`^(?:\.?\[(?:("(?:[^"\\]|\\.)*")|'([^']*)'|(-?\d+)|(\*))\]|\.(` + plainKey + `))`)

// splitPath gives the segments of a path with their places. bad is where it stops making sense, or -1.
func splitPath(text string) (path model.Path, places []span, bad int) {
	// offset is where rest starts in text. A missing first dot is supplied, at -1.
	rest, offset := text, 0
	switch {
	case strings.HasPrefix(text, "this[") || strings.HasPrefix(text, "this."):
		rest, offset = text[len("this"):], len("this")
	case !strings.HasPrefix(text, "."):
		rest, offset = "."+text, -1
	}
	for rest != "" {
		match := segmentPattern.FindStringSubmatch(rest)
		if match == nil {
			return nil, nil, max(0, offset)
		}
		segment, ok := segmentFrom(match)
		if !ok {
			return nil, nil, max(0, offset)
		}
		at := span{offset, offset + len(match[0])}
		if rest[0] == '.' {
			at.start++
		}
		path = append(path, segment)
		places = append(places, at)
		rest = rest[len(match[0]):]
		offset = at.end
	}
	return path, places, -1
}

func segmentFrom(match []string) (model.Segment, bool) {
	quoted, singleQuoted, index, star, plain := match[1], match[2], match[3], match[4], match[5]
	switch {
	case quoted != "":
		key, ok := types.Unquote(quoted)
		return model.Segment{Key: key}, ok
	case index != "":
		number, err := strconv.Atoi(index)
		return model.Segment{Kind: model.Index, Index: number}, err == nil
	case star != "":
		return model.Segment{Kind: model.Every}, true
	default:
		return model.Segment{Key: singleQuoted + plain}, true
	}
}

// Path parses field.Source into field.Path. user names the step or rule for messages. Keys are always allowed, and
// others lists the further kinds of segment that are. After a mistake it leaves Path nil and gives false.
func (c Checker) Path(field *model.FieldPath, user string, others ...model.SegmentKind) bool {
	field.Path = nil
	text := field.Source.Value
	path, places, bad := splitPath(text)
	switch {
	case bad >= 0 || len(path) == 0:
		c.Diags.Errorf(diag.Syntax, field.Source.At(max(0, bad), len(text)), "%s takes a path here, and %q is none", user, text).Help =
			`a path is names joined by dots; quote an unusual name, as in a["x.y"]; compute a value with set first`
		return false
	case path[0].Kind != model.Key:
		c.Diags.Errorf(diag.Syntax, field.Source.At(0, places[0].end), "a path starts with the name of a field")
		return false
	case text == "$raw" || text == "$meta" || strings.HasPrefix(text, "$meta.") || strings.HasPrefix(text, "$meta["):
		c.Diags.Errorf(diag.Syntax, field.Source.At(0, places[0].end), "%s takes a path here, and only an expression can read %s", user, path[0].Key).Help =
			fmt.Sprintf("in a rule, leave out $meta; in a pipeline, copy it first: {set: {name: %q}}", text)
		return false
	}
	for i, segment := range path {
		if segment.Kind != model.Key && !slices.Contains(others, segment.Kind) {
			c.Diags.Errorf(diag.Syntax, field.Source.At(places[i].start, places[i].end), "a path in %s cannot hold %s", user, types.PathText(path[i:i+1])).Help =
				"reach into a list with an expression, such as a[0] or map(a, #.b), or with unroll"
			return false
		}
	}
	field.Path = path
	return true
}

// Read gives the type that a parsed path reads from root, and reports a field that cannot be there.
func (c Checker) Read(field model.FieldPath, root *types.Type) *types.Type {
	if field.Path == nil {
		return types.Unknown
	}
	before := len(*c.Diags)
	isKnown := root != types.Unknown
	for i, segment := range field.Path {
		place := func() span {
			_, places, _ := splitPath(field.Source.Value)
			return places[i]
		}
		part, mistake := c.read(root, types.PathText(field.Path[:i]), segment, func() diag.Pos { return field.Source.At(place().start, place().end) })
		nearest, isNear := NearestField(root, segment.Key)
		if mistake != nil && isNear {
			mistake.Fix = keyFix(field.Source, place(), segment.Key, nearest)
		}
		root = part
	}
	if isKnown && len(*c.Diags) == before {
		c.Sound.Add(field.Source)
	}
	return root
}

// keyFix puts another key in place of one in a path, if that needs no other quotes.
func keyFix(path model.Text, at span, key, other string) diag.Fix {
	start := strings.Index(path.Value[at.start:at.end], key)
	if start < 0 || !diag.IsTypo(key, other) || strings.ContainsAny(other, " .[]()'*,=?+{}") {
		return nil
	}
	return path.Fix(model.Change{Start: at.start + start, End: at.start + start + len(key), Text: other})
}

package load

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/zonename"
)

// timezone checks the value of a timezone key. It gives an empty Text if that is absent or wrong.
func (l *loader) timezone(n *node) model.Text {
	if n == nil {
		return model.Text{}
	}
	name := n.string()
	if zonename.Exists(name) {
		return n.text
	}
	l.faults++
	mistake := l.diags.Errorf(diag.UnknownName, n.text.Pos, "there is no time zone %q", name)
	mistake.Help = `write a name such as "Europe/Berlin" or "UTC"`
	nearest, isNear := zonename.Nearest(name)
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
		mistake.Fix = n.text.FixTo(nearest)
	}
	return model.Text{}
}

// encoding checks the value of an encoding key, and gives the encoding's own name in place of the label.
// It gives an empty Text if the key is absent or wrong.
func (l *loader) encoding(n *node) model.Text {
	if n == nil {
		return model.Text{}
	}
	found, err := htmlindex.Get(n.string())
	// WHATWG gives the labels of a few unsafe encodings to one that reads nothing.
	if err == nil && found != encoding.Replacement {
		name, _ := htmlindex.Name(found) // it came from this index
		return model.Text{Value: name, Pos: n.text.Pos}
	}
	l.faults++
	mistake := l.diags.Errorf(diag.UnknownName, n.text.Pos, "there is no encoding %q", n.string())
	mistake.Help = `write a WHATWG label, such as "windows-1252", "utf-16le" or "shift_jis"`
	nearest, isNear := diag.Nearest(n.string(), encodingLabels())
	if isNear {
		mistake.Help = fmt.Sprintf("did you mean %q?", nearest)
		mistake.Fix = n.text.FixTo(nearest)
	}
	return model.Text{}
}

// encodingLabels gives the name of each encoding, and the best-known other labels.
func encodingLabels() []string {
	labels := []string{"utf-8", "utf-16", "utf-16le", "utf-16be", "iso-8859-1", "latin1", "ascii"}
	for _, known := range slices.Concat(charmap.All, japanese.All, korean.All, simplifiedchinese.All, traditionalchinese.All) {
		name, err := htmlindex.Name(known)
		if err == nil {
			labels = append(labels, name)
		}
	}
	return labels
}

// checkEncodings refuses an encoding that could not apply to what a source reads.
func (l *loader) checkEncodings(source *model.Source, parsers []*model.Parser) {
	if source.Driver == nil {
		return
	}
	if source.Driver.Name == "syslog" && strings.HasPrefix(source.Encoding.Value, "utf-16") {
		l.refuse(source.Encoding.Pos, "sources.%s cannot read UTF-16, since syslog's framing and header are ASCII", source.Name)
	}
	chosen := chosenByContent(source)
	for _, parser := range parsers {
		if slices.Contains(chosen, parser.Name) && source.TakesEncodingOf(parser) {
			mistake := l.refuse(parser.Encoding.Pos, "the encoding of parsers.%s comes too late: sources.%s must read the text to choose that parser", parser.Name, source.Name)
			mistake.Help = "give the source this encoding, or choose the parser by a field of the driver, before any rule on .message"
		}
	}
}

// onPayload matches the match_field of a rule that reads the payload.
var onPayload = regexp.MustCompile(`^\.?message\b`)

// chosenByContent gives the source types that are known only once a record has been read: those of the first rule
// on the payload, and of all that come after it.
func chosenByContent(source *model.Source) (names []string) {
	routing := source.Routing
	if routing == nil {
		return nil
	}
	first := slices.IndexFunc(routing.Rules, func(rule *model.Rule) bool {
		field := rule.Field.Source.Value
		return onPayload.MatchString(field) || source.ReadsPods() && strings.TrimPrefix(field, ".") == "stream"
	})
	if first < 0 {
		return nil
	}
	for _, rule := range routing.Rules[first:] {
		names = append(names, rule.SourceType.Value)
	}
	if routing.Default != nil {
		names = append(names, routing.Default.Value)
	}
	return names
}

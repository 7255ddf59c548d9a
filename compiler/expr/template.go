package expr

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// Template checks a template, and gives the type of each of its Parts (nil for literal text).
// It gives false if the braces do not pair up.
func (c Checker) Template(template *model.Template, scope Scope) ([]*types.Type, bool) {
	parts, ok := c.splitTemplate(template.Source)
	template.Parts = parts
	holes := make([]*types.Type, len(parts))
	for i, part := range parts {
		if part.Expr != nil {
			holes[i] = c.Expect(part.Expr, scope, types.Scalar, "a template")
		}
	}
	return holes, ok
}

func (c Checker) splitTemplate(source model.Text) ([]model.TemplatePart, bool) {
	var parts []model.TemplatePart
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, model.TemplatePart{Text: literal.String()})
			literal.Reset()
		}
	}
	text := source.Value
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "{{") || strings.HasPrefix(text[i:], "}}"):
			literal.WriteByte(text[i])
			i++
		case text[i] == '}':
			c.Diags.Errorf(diag.Syntax, source.At(i, i+1), "this } closes nothing").Help = "for a literal brace, write }}"
			return nil, false
		case text[i] == '{':
			end := closingBrace(text, i)
			if end < 0 {
				c.Diags.Errorf(diag.Syntax, source.At(i, i+1), "this { is never closed").Help = "close it with }, or write {{ for a literal brace"
				return nil, false
			}
			flush()
			parts = append(parts, model.TemplatePart{Expr: &model.Expr{Source: source.Part(i+1, end)}})
			i = end
		default:
			literal.WriteByte(text[i])
		}
	}
	flush()
	return parts, true
}

// closingBrace finds the partner of the brace at open, skipping the strings of the expression, or gives -1.
func closingBrace(text string, open int) int {
	depth := 0
	var quote byte
	for i := open; i < len(text); i++ {
		switch char := text[i]; {
		case quote != 0 && quote != '`' && char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '\'' || char == '"' || char == '`':
			quote = char
		case char == '{':
			depth++
		case char == '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

package expr

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Regex compiles a regular expression, or reports why it does not compile and gives nil.
func (c Checker) Regex(text model.Text) *regexp.Regexp {
	pattern, err := regexp.Compile(text.Value)
	if err == nil {
		return pattern
	}
	cause := &syntax.Error{Code: syntax.ErrorCode(err.Error())}
	errors.As(err, &cause)
	start := max(0, strings.Index(text.Value, cause.Expr))
	mistake := c.Diags.Errorf(diag.Syntax, text.At(start, min(start+len(cause.Expr), len(text.Value))),
		"the regular expression does not parse: %s in `%s`", cause.Code, cause.Expr)
	mistake.Help = "to match one of ( ) [ ] * + ? itself, put a backslash before it"
	if cause.Code == syntax.ErrInvalidPerlOp || cause.Code == syntax.ErrInvalidEscape || cause.Code == syntax.ErrInvalidNamedCapture {
		mistake.Help = "the syntax is RE2's, which has no look-ahead, look-behind or back-references"
	}
	return nil
}

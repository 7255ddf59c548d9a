package trace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/explain"
	"github.com/pipec-dev/pipec/compiler/model"
)

// Where gives the file and line of the step or the rule.
func (v *Visit) Where() string {
	pos := v.position()
	return fmt.Sprintf("%s:%d", pos.File, pos.Line)
}

func (v *Visit) position() diag.Pos {
	a := v.Arrival
	switch {
	case a == nil:
		return v.Step.Position()
	case a.By != nil:
		return a.By.Pos
	case a.From.SourceType != nil:
		return a.From.SourceType.Pos
	case a.From.Routing != nil && a.From.Routing.Default != nil:
		return a.From.Routing.Default.Pos
	}
	return a.From.Pos
}

// Title names the step or the rule in one line, such as "where status >= 400".
func (v *Visit) Title() string {
	if v.Arrival != nil {
		return v.Arrival.title()
	}
	words := append([]string{model.Operator(v.Step)}, strings.Fields(explain.Subject(v.Step))...)
	return strings.Join(words, " ")
}

func (a *Arrival) title() string {
	switch {
	case a.By != nil:
		var values []string
		for _, value := range a.By.Values {
			values = append(values, strconv.Quote(value.Value))
		}
		return fmt.Sprintf("rule %s %s %s", a.By.Field.Source.Value, comparisons[a.By.Type], strings.Join(values, " or "))
	case a.From.Routing != nil:
		return "no rule matches"
	case a.From.SourceType != nil:
		return "source_type"
	}
	return "from " + a.From.Name
}

var comparisons = map[model.MatchType]string{
	model.Exact: "is", model.Prefix: "starts with", model.Suffix: "ends with", model.Contains: "contains", model.Regex: "matches",
}

// Loss says why the event has gone no further than this Visit, such as "filtered". It is empty if the event has gone
// on, or has reached a sink. A trace does not know of dead letters, so the caller must rule those out first.
func (v *Visit) Loss() string {
	if len(v.Next) > 0 {
		return ""
	}
	if v.Arrival != nil {
		return "discarded"
	}
	switch v.Step.(type) {
	case *model.To, *model.LoadBalance:
		return ""
	case *model.Summarize:
		return "summarized"
	case *model.Publish:
		return "taken by no subscriber"
	case *model.Sigma:
		return "matched no rule"
	case *model.Deduplicate:
		return "filtered as a repeat"
	}
	return "filtered"
}

// String gives the value as an assignment, such as `status = 200`.
func (v Value) String() string {
	if v.JSON == "" {
		return v.Name + " has no value"
	}
	return v.Name + " = " + v.JSON
}

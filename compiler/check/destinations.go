package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// checkDestinationNames reports what Elasticsearch or Loki would refuse for every event. The sink's templates are typed.
func (c *checker) checkDestinationNames(sink *model.Sink, event *types.Type) {
	for _, s := range sink.Config {
		switch sink.Driver.Name + "." + s.Key {
		case "elasticsearch.index":
			c.checkIndex(s)
		case "loki.tenant":
			c.checkName(s, setting.TenantProblem, `write one tenant, such as "team-a"`)
		case "loki.labels":
			c.checkLabels(s)
			c.noteBareLabels(s, event)
		case "loki.auth":
			c.checkLokiAuth(s)
		}
	}
}

var (
	doubledBraces = regexp.MustCompile(`\{\{\s*\.?([\w.]+)\s*\}\}`)
	timeCodes     = regexp.MustCompile(`%[a-zA-Z](?:[-._]?%[a-zA-Z])*`)
)

// checkIndex checks the name of an Elasticsearch index. It also reports Vector's {{ field }} and %Y, which would be
// literal text here, so that the cluster would create an index of that very name.
func (c *checker) checkIndex(s model.Setting) {
	template, isTemplate := s.Value.(*model.Template)
	if !isTemplate {
		return
	}
	source := template.Source
	for _, part := range template.Parts {
		if strings.Contains(part.Text, "{") && doubledBraces.MatchString(source.Value) {
			better := doubledBraces.ReplaceAllString(source.Value, "{$1}")
			mistake := c.errorf(diag.Schema, source.Pos, "{{ and }} are literal braces, so the index gets no field's value")
			mistake.Help = fmt.Sprintf("write %q", better)
			mistake.Fix = source.FixTo(better)
			return
		}
		codes := timeCodes.FindString(part.Text)
		if codes != "" {
			c.errorf(diag.Schema, source.Pos, "%s is literal text here, so the index gets no date", codes).Help =
				fmt.Sprintf("write {format_time(time, '%s')} in its place, where time is the field with the event's time", codes)
			return
		}
	}
	const help = `use lower-case letters, digits, - and dots, as in "logs-{lower(app)}"` + "\n" +
		`for an index a day, write "logs-{format_time(time, '%Y.%m.%d')}"`
	c.checkName(s, setting.IndexProblem, help)
}

// checkName checks the name that a template gives, with a harmless letter in place of each expression.
func (c *checker) checkName(s model.Setting, problemOf func(name string) string, help string) {
	template, isTemplate := s.Value.(*model.Template)
	// A template with a mistake of its own has text but no parts.
	if !isTemplate || template.Env != nil || template.Parts == nil && template.Source.Value != "" {
		return
	}
	var name strings.Builder
	for _, part := range template.Parts {
		name.WriteString(part.Text)
		if part.Expr != nil {
			name.WriteString("x")
		}
	}
	problem := problemOf(name.String())
	if problem != "" {
		c.errorf(diag.Schema, template.Source.Pos, "the name of the %s %s", s.Key, problem).Help = help
	}
}

var (
	labelName   = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)
	notInALabel = regexp.MustCompile(`[^a-zA-Z0-9]+`)
)

func (c *checker) checkLabels(s model.Setting) {
	const usualLimit = 15
	labels, _ := s.Value.(model.ConfigMap)
	if len(labels) == 0 {
		c.errorf(diag.Schema, s.Pos, "Loki needs at least one label").Help = `write labels: job: {value: "pipec"}`
	}
	if len(labels) > usualLimit {
		doubt := c.warnf(diag.Schema, s.Pos, "there are %d labels, and by default Loki takes %d", len(labels), usualLimit)
		doubt.Help = "leave the others in the line, or raise Loki's max_label_names_per_series"
	}
	for _, label := range labels {
		if labelName.MatchString(label.Key) && !strings.HasPrefix(label.Key, "__") {
			continue
		}
		mistake := c.errorf(diag.Schema, label.Pos, "%q cannot be the name of a label", label.Key)
		mistake.Help = "use letters, digits and _, and start with neither a digit nor __"
		better := strings.TrimLeft(notInALabel.ReplaceAllString(label.Key, "_"), "_0123456789")
		if better != "" {
			mistake.Help += ", as in " + better
		}
	}
}

var (
	// fixedLabels are the Loki labels that mostly hold fixed text.
	fixedLabels = slices.Concat(labels, strings.Fields("job app application service service_name source agent forwarder cluster region"))
	// labelFields are the event fields from which such labels are commonly read.
	labelFields = slices.Concat(fixedLabels, strings.Fields("name namespace container pod host hostname unit program process tag type kind"))
)

// noteBareLabels notes the labels whose value seems meant as text, but reads a field.
func (c *checker) noteBareLabels(s model.Setting, event *types.Type) {
	entries, _ := s.Value.(model.ConfigMap)
	for _, label := range entries {
		value, isExpr := label.Value.(*model.Expr)
		if !isExpr {
			continue
		}
		word, key := value.Source.Value, strings.ToLower(label.Key)
		_, isField := value.Root.(model.Field)
		if !isField || !isUnknownWord(word, event) {
			continue
		}
		folded := strings.ToLower(word)
		isRenaming := strings.Contains(folded, key) || slices.Contains(labelFields, folded) || slices.Contains(windowsFields, word)
		if slices.Contains(fixedLabels, key) && !isRenaming {
			c.bareNames = append(c.bareNames, bareName{Text: value.Source, isLabel: true})
		}
	}
}

func (c *checker) checkLokiAuth(s model.Setting) {
	auth, _ := s.Value.(model.ConfigStruct)
	for _, key := range auth.Settings {
		if key.Key == "api_key" || key.Key == "aws" {
			c.errorf(diag.Schema, key.Pos, "Loki has no use for auth.%s", key.Key).Help =
				"write username and password, or token; for Grafana Cloud, the password is the access token"
		}
	}
}

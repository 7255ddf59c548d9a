package load

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// driver checks a source or a sink against the keys of its driver. definition is "Sources" or "Sinks". It gives the
// driver's entry in the schema, or nil if the node names no driver.
func (l *loader) driver(n *node, definition string) *catalog.Key {
	drivers := catalog.Definition(definition)
	isRecord := l.accept(n, &catalog.Type{Kinds: model.Record, Form: catalog.Section})
	if !isRecord {
		return nil
	}
	name := n.get("driver")
	if name == nil {
		l.refuse(n.pos, `%s needs the key "driver"`, n.path()).Help = "the drivers are " + strings.Join(drivers.KeyNames(), ", ")
		return nil
	}
	isText := l.accept(name, &catalog.Type{Kinds: model.String})
	if !isText {
		return nil
	}
	isKnown := l.acceptChoice(name, drivers.KeyNames())
	if !isKnown {
		return nil
	}
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child == name })
	driver := drivers.Key(name.string())
	l.accept(n, driver.Type)
	l.checkTLS(n.get("tls"), driver.Type.Key("listen") != nil)
	l.checkTLS(n.get("api").get("tls"), false)
	l.checkAddresses(n, driver.Type)
	l.doubtPlainURL(n)
	return driver
}

func (l *loader) sink(n *node) *model.Sink {
	driver := l.driver(n, "Sinks")
	if driver == nil {
		return &model.Sink{}
	}
	if driver.Name == "syslog" {
		l.checkSyslogSink(n)
	}
	return &model.Sink{Driver: catalog.Driver(driver), Config: settings(n, driver.Type)}
}

func (l *loader) source(n *node) *model.Source {
	driver := l.driver(n, "Sources")
	if driver == nil {
		return &model.Source{}
	}
	source := &model.Source{
		Driver:     catalog.Driver(driver),
		Config:     settings(n, driver.Type, append(catalog.Definition("Typing").KeyNames(), "encoding")...),
		SourceType: n.get("source_type").optionalText(),
		Timezone:   l.timezone(n.get("timezone")),
		Encoding:   l.encoding(n.get("encoding")),
		Multiline:  l.multiline(n.get("multiline")),
	}
	source.Format = *cmp.Or(n.get("format").optionalText(), &model.Text{Value: source.Driver.Format, Pos: n.pos})
	source.FormatIsStated = n.states("format")
	if routing := n.get("routing"); routing != nil {
		source.Routing = l.routing(routing, source.Driver)
	}
	switch {
	case source.SourceType != nil && source.Routing != nil:
		l.refuse(n.get("source_type").pos, "%s has both source_type and routing", n.path()).Help =
			fmt.Sprintf("keep one; to give that type to what no rule matches, write routing: default: %q", source.SourceType.Value)
		source.SourceType = nil
	case source.Driver.Arrival == model.Pull && !n.states("source_type") && !n.states("routing"):
		l.refuse(n.pos, "%s needs source_type or routing, since a pulled message has no type of its own", n.path()).Help =
			`for one type, add source_type: "name"; for several, add routing: {rules: […], default: "other"}`
	case source.Driver.Arrival == model.Push:
		l.requireAuthentication(n, driver)
	}
	return source
}

func (l *loader) requireAuthentication(n *node, driver *catalog.Key) {
	tls := n.get("tls")
	if tls != nil && n.get("protocol").string() == "udp" {
		l.refuse(tls.pos, "%s cannot have tls over UDP", n.path()).Help = `write protocol: "tcp"`
	}
	isDecided := n.states("tokens") || tls.states("client_ca") || n.get("anonymous").isTrue()
	mayBeMeant := slices.Contains(n.refused, "tls") || slices.Contains(n.refused, "anonymous")
	if isDecided || mayBeMeant {
		return
	}
	ways := "tls: {cert: …, key: …, client_ca: …} for client certificates"
	if driver.Type.Key("tokens") != nil {
		ways = `tokens: [{secret: "NAME"}], or ` + ways
	}
	l.diags.Errorf(diag.OpenListener, n.pos, "%s would take events from anyone who can connect", n.path()).Help =
		"add " + ways + "\nif that is what you want, say so with anonymous: true"
}

func (l *loader) routing(n *node, driver *model.Driver) *model.Routing {
	routing := &model.Routing{Pos: n.pos, Default: n.get("default").choice()}
	if driver.Arrival != model.Push && !n.states("default") {
		l.refuse(n.pos, `%s needs the key "default", for what no rule matches`, n.path()).Help = `add default: "a source type", or default: null to discard it`
	}
	for _, rule := range n.get("rules").all() {
		field := cmp.Or(rule.get("match_field").optionalText(), &model.Text{Value: driver.DefaultField, Pos: rule.pos})
		switch {
		case rule.refused != nil || rule.get("match_value") == nil || rule.get("source_type") == nil:
		case field.Value == "":
			l.refuse(rule.pos, `%s needs the key "match_field", since the %s driver has no fields`, rule.path(), driver.Name).Help =
				`write ".message" for the payload as text, or ".message.a.b" for a field inside it`
		default:
			routing.Rules = append(routing.Rules, &model.Rule{
				Pos: rule.pos, Field: model.FieldPath{Source: *field}, Type: model.MatchType(rule.get("match_type").string()),
				Values: rule.get("match_value").texts(), SourceType: *rule.get("source_type").choice(),
			})
		}
	}
	return routing
}

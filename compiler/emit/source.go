package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// driverSettings adds the zone for the syslog driver, which chooses the format of its own messages.
func driverSettings(source *model.Source) []model.Setting {
	if source.Driver.Name != "syslog" || source.Timezone.Value == "" {
		return source.Config
	}
	return append(slices.Clip(source.Config), model.Setting{Key: "zone", Value: model.ConfigString(source.Timezone)})
}

func (g *generator) source(source *plan.Source) jen.Code {
	settings := []jen.Code{
		keyed("Name", jen.Lit("sources."+source.Name)),
		keyed("Driver", g.driver(source.Name, source.Driver, driverSettings(source.Source))),
		keyed("Format", g.decoder(sourceDecoding(source.Source))),
		keyed("Readers", jobs(source.Readers)),
	}
	if source.Encoding.Value != "" && source.Encoding.Value != "utf-8" {
		settings = append(settings, g.encoding(source.Encoding))
	}
	isPush := source.Driver.Arrival == model.Push
	if isPush && !source.FormatIsStated {
		settings = append(settings, keyed("FormatIsDefault", jen.True()))
	}
	if source.SourceType != nil || source.Routing != nil || isPush {
		settings = append(settings, keyed("Routing", g.routing(source.Source)))
	}
	settings = append(settings, keyed("Pipeline", componentName(source.Stage.Pipeline)), keyed("Steps", g.stage(source.Stage)))
	if g.program.Stages[source.Stage].TakesLines {
		settings = append(settings, keyed("TakesLines", jen.True()))
	}
	settings = append(settings, g.sourceScrubbing(source)...)
	if source.ReadsPods() {
		settings = append(settings, keyed("NewAnnotator", jen.Qual(runtimeDir+"source/kubernetes/podfields", "New")))
	}
	if read := g.metaRead(source.Source); read != nil && (source.Driver.Arrival != model.OnHost || source.ReadsPods()) {
		settings = append(settings, keyed("Meta", jen.Index().String().Values(literals(read)...)))
	}
	return jen.Qual(intakePackage, "Add").Call(jen.Id("g"), jen.Qual(intakePackage, "Source").Add(lines(settings...)))
}

// metaRead gives the driver's fields that are read by the source's routing rules, by its steps, or by any step
// downstream.
func (g *generator) metaRead(source *model.Source) (read []string) {
	for _, field := range source.Driver.Fields.Fields {
		isMatched := source.Routing != nil && slices.ContainsFunc(source.Routing.Rules, func(rule *model.Rule) bool { return rule.Field.Path[0].Key == field.Name })
		if isMatched || g.reading.allMeta || slices.Contains(g.reading.meta, field.Name) {
			read = append(read, field.Name)
		}
	}
	return read
}

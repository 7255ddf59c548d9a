package emit

import (
	"path/filepath"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Trial gives the program for pipec test: the same routing and steps, with nothing that leaves the process
// and nothing left to chance. It changes the spec to that end.
func Trial(spec *model.Spec) ([]byte, error) {
	spec.Deployments = nil
	for _, topic := range spec.Topics {
		topic.Kafka = nil
	}
	for _, pipeline := range spec.Pipelines {
		for _, step := range model.Flatten(pipeline.Steps) {
			switch step := step.(type) {
			case *model.Subscribe:
				step.Buffer = model.BufferBlock
			case *model.LoadBalance:
				step.Sinks = step.Sinks[:1]
			}
		}
	}
	g := newGenerator(spec)
	g.isTrial = true
	return g.render()
}

func (g *generator) trialDriver(name string, driver *model.Driver, settings []model.Setting) jen.Code {
	if driver.Arrival != "" {
		return g.qual("trial", "Source").Call(jen.Lit(name))
	}
	members := []jen.Code{keyed("Name", jen.Lit(name)), keyed("Driver", jen.Lit(driver.Name))}
	body, hasBody := model.Lookup(settings, "body").(*model.Expr)
	if hasBody {
		members = append(members, keyed("Body", g.configExpr(body)))
	}
	keys := jen.Index().Add(g.qual("trial", "Key")).Add(lines(g.trialKeys("", settings)...))
	members = append(members, keyed("Keys", keys))
	return g.qual("trial", "Sink").Add(lines(members...))
}

// trialKeys gives a trial.Key for each setting that depends on the event, except for the body.
func (g *generator) trialKeys(prefix string, settings []model.Setting) (keys []jen.Code) {
	for _, setting := range settings {
		name := prefix + setting.Key
		named := keyed("Name", jen.Lit(name))
		switch value := setting.Value.(type) {
		case model.ConfigMap:
			keys = append(keys, g.trialKeys(name+".", value)...)
		case *model.Template:
			if value.HasExpr() {
				keys = append(keys, jen.Values(named, keyed("Template", g.template(value))))
			}
		case *model.Expr:
			if name != "body" {
				keys = append(keys, jen.Values(named, keyed("Expr", g.configExpr(value))))
			}
		}
	}
	return keys
}

// folderOf gives the folder of a spec's file, in a form that holds in any working directory.
func folderOf(file string) string {
	folder, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return filepath.Dir(file)
	}
	return folder
}

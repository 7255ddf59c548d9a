package emit

import (
	"fmt"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/ir"
	"github.com/pipec-dev/pipec/compiler/model"
)

// driver constructs any source or sink: each key of the schema is a field of its package's Config.
func (g *generator) driver(name string, driver *model.Driver, settings []model.Setting, more ...jen.Code) jen.Code {
	if g.isTrial {
		return g.trialDriver(name, driver, settings)
	}
	return g.qual(driver.Package, "New").Call(g.qual(driver.Package, "Config").Add(g.structBody(settings, more...)))
}

// structBody gives the body of a struct literal.
func (g *generator) structBody(settings []model.Setting, more ...jen.Code) jen.Code {
	var fields []jen.Code
	for _, setting := range settings {
		fields = append(fields, keyed(camel(setting.Key), g.config(setting.Value)))
	}
	fields = append(fields, more...)
	if len(fields) > 1 {
		return lines(fields...)
	}
	return jen.Values(fields...)
}

func (g *generator) entries(config model.ConfigMap) jen.Code {
	if len(config) == 0 {
		return jen.Nil()
	}
	valueType := jen.Op("*").Qual(templatePackage, "Expr")
	if _, isPrivate := config[0].Value.(model.ConfigPrivate); isPrivate {
		valueType = g.qual("secret", "Secret")
	}
	var entries []jen.Code
	for _, entry := range config {
		entries = append(entries, jen.Values(keyed("Name", jen.Lit(entry.Key)), keyed("Value", g.config(entry.Value))))
	}
	return jen.Index().Add(g.qual("setting", "Entry")).Types(valueType).Add(lines(entries...))
}

func (g *generator) config(config model.Config) jen.Code {
	switch config := config.(type) {
	case model.ConfigString:
		return jen.Lit(config.Value)
	case model.ConfigInt:
		return size(int64(config))
	case model.ConfigBool:
		return jen.Lit(bool(config))
	case model.ConfigDuration:
		return duration(time.Duration(config))
	case model.ConfigEnv:
		g.need(Need{Name: config.Name, Default: config.Default})
		if config.Default != nil {
			return jen.Id("env").Dot("GetOr").Call(jen.Lit(config.Name), jen.Lit(*config.Default))
		}
		return jen.Id("env").Dot("Get").Call(jen.Lit(config.Name))
	case model.ConfigSecret:
		g.need(Need{Name: config.Name, IsSecret: true})
		return jen.Id("env").Dot("Secret").Call(jen.Lit(config.Name))
	case model.ConfigPrivate:
		if _, isSecret := config.Value.(model.ConfigSecret); isSecret {
			return g.config(config.Value)
		}
		return g.qual("secret", "New").Call(g.config(config.Value))
	case model.ConfigStruct:
		literal := jen.Op("&").Add(g.qual("setting", config.Shape), g.structBody(config.Settings))
		if config.Shape == "SASL" {
			return g.completeLogin(literal, config.Settings)
		}
		if config.Shape == "Auth" && model.Lookup(config.Settings, "aws") != nil {
			return g.qual("awssign", "Complete").Call(literal)
		}
		return literal
	case model.ConfigMap:
		return g.entries(config)
	case model.ConfigList:
		elementType := jen.String()
		var elements []jen.Code
		for _, element := range config {
			if shape, isStruct := element.(model.ConfigStruct); isStruct {
				elementType = g.qual("setting", shape.Shape)
				elements = append(elements, g.structBody(shape.Settings))
			} else {
				elements = append(elements, g.config(element))
			}
		}
		return jen.Index().Add(elementType).Values(elements...)
	case *model.Expr:
		return g.configExpr(config)
	case *model.Template:
		return g.template(config)
	}
	panic(fmt.Sprintf("emit: a driver with a runtime has a %T", config))
}

func (g *generator) configExpr(expr *model.Expr) jen.Code {
	s := g.newScope()
	return jen.Op("&").Qual(templatePackage, "Expr").Values(
		keyed("At", jen.Lit(at(expr.Source.Pos))),
		keyed("Eval", jen.Func().Params(contextParam(), eventParam()).Qual(valuePackage, "Value").Add(s.lambda(s.program.Expression(expr), ir.Value))))
}

func (g *generator) template(template *model.Template) jen.Code {
	text := jen.Qual(templatePackage, "Text")
	switch {
	case template.Env != nil:
		return text.Call(g.config(*template.Env))
	case len(template.Parts) == 1 && template.Parts[0].Expr == nil:
		return text.Call(jen.Lit(template.Parts[0].Text))
	}
	var parts []jen.Code
	for _, part := range template.Parts {
		if part.Expr != nil {
			parts = append(parts, jen.Values(keyed("Expr", g.configExpr(part.Expr))))
		} else {
			parts = append(parts, jen.Values(keyed("Text", jen.Lit(part.Text))))
		}
	}
	return jen.Qual(templatePackage, "Template").Add(lines(parts...))
}

// size spells a number as a multiple of the largest binary unit that divides it, as in 16 << 20.
func size(n int64) jen.Code {
	for _, shift := range []int{30, 20, 10} {
		if n > 0 && n%(1<<shift) == 0 {
			return integer(n >> shift).Op("<<").Lit(shift)
		}
	}
	return integer(n)
}

// duration spells a duration in the largest unit that divides it.
func duration(d time.Duration) jen.Code {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}, {"Millisecond", time.Millisecond}} {
		if d == unit.size {
			return jen.Qual("time", unit.name)
		}
		if d%unit.size == 0 {
			return integer(int64(d/unit.size)).Op("*").Qual("time", unit.name)
		}
	}
	return integer(int64(d))
}

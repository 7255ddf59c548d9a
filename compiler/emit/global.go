package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// global is a package variable that gets its value at start-up, for expressions anywhere to read.
type global struct {
	id, name    string
	initializer func() jen.Code
}

// useGlobal gives the variable for a table or a key, declares it at its first use, and notes that the current part
// reads it.
func (g *generator) useGlobal(kind, name string, goType jen.Code, initializer func() jen.Code) jen.Code {
	id := kind + " " + name
	i := slices.IndexFunc(g.globals, func(other *global) bool { return other.id == id })
	g.reading.add(reads{globals: []string{id}})
	if i < 0 {
		i = len(g.globals)
		g.globals = append(g.globals, &global{id, g.global(kind, strings.ToLower(name)), initializer})
		g.constants = append(g.constants, jen.Id(g.globals[i].name).Op("*").Add(goType))
	}
	return jen.Id(g.globals[i].name)
}

func (g *generator) table(name string) jen.Code {
	tables := g.plan.Spec.Tables
	table := tables[slices.IndexFunc(tables, func(t *model.Table) bool { return t.Name == name })]
	return g.useGlobal("table", name, g.qual("table", "Table"), func() jen.Code {
		var more []jen.Code
		if table.Encoding.Value != "" {
			more = append(more, g.encoding(table.Encoding))
		}
		if table.IsMaxMind {
			more = append(more, jen.Id("OpenDatabase").Op(":").Add(g.qual("table/mmdb", "Open")))
		}
		config := g.qual("table", "Config").Add(g.structBody(table.Config, more...))
		if g.isTrial {
			config = config.Dot("Beside").Call(jen.Lit(folderOf(table.Pos.File)))
		}
		return g.qual("table", "New").Call(jen.Id("g"), jen.Lit("tables."+name), config)
	})
}

func (g *generator) key(name string) jen.Code {
	return g.useGlobal("key", name, g.qual("fn/digest", "Key"), func() jen.Code {
		return g.qual("fn/digest", "NewKey").Call(g.config(model.ConfigSecret{Name: name}))
	})
}

// startUp gives the statements that set the globals. Each runs only in the deployments that read its variable.
func (g *generator) startUp() (statements []jen.Code) {
	for _, variable := range g.globals {
		users := slices.DeleteFunc(slices.Clone(g.plan.Parts), func(part plan.Part) bool { return !slices.Contains(g.reads[part].globals, variable.id) })
		var code jen.Code
		for _, user := range users {
			// The code is the same each time, but generating it notes its environment variables as needs of g.part.
			g.part = user
			code = variable.initializer()
		}
		statements = append(statements, g.deployed([]jen.Code{jen.Id(variable.name).Op("=").Add(code)}, users...)...)
	}
	return statements
}

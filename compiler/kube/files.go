package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/plan"
)

// file is a path that a spec names.
type file struct {
	// owner is the component, for a message.
	owner string
	pos   diag.Pos
	use   use
	// path has * in place of each expression. If the spec takes it from an environment variable, variable names that,
	// and path is the default, which may be empty.
	path, variable string
	isFolder       bool
}

// use is what a program does with a file.
type use int

const (
	// written is a sink's output.
	written use = iota
	// loaded must be there when the program starts, as a certificate or a table must.
	loaded
	// collected is a source's input.
	collected
)

// filesOf gives the paths that these parts use, and those of all the spec's tables.
func filesOf(spec *model.Spec, parts []plan.Part) (files []file) {
	add := func(kind, name string, settings []model.Setting, pathUse use, isFolder bool) {
		owner := fmt.Sprintf("the %s %q", kind, name)
		files = append(files, pathsIn(settings, file{owner: owner, use: pathUse, isFolder: isFolder}, "path")...)
		walk(settings, func(setting model.Setting) {
			tls, isStruct := setting.Value.(model.ConfigStruct)
			if isStruct && tls.Shape == "TLS" {
				files = append(files, pathsIn(tls.Settings, file{owner: owner, use: loaded}, "ca", "cert", "key", "client_ca")...)
			}
		})
	}
	for _, part := range parts {
		switch part := part.(type) {
		case *plan.Source:
			add("source", part.Name, part.Config, collected, part.Driver.Name == "store" || part.ReadsPods())
		case *plan.Sink:
			add("sink", part.Name, part.Config, written, part.Driver.Name == "store")
		case *plan.Topic:
			add("topic", part.Name, part.Kafka, loaded, false)
		case *plan.Subscription:
			add("topic", part.Topic.Name, part.Topic.Kafka, loaded, false)
		}
	}
	for _, table := range spec.Tables {
		add("table", table.Name, table.Config, loaded, false)
	}
	return files
}

// pathsIn gives a copy of like for each path under one of the keys.
func pathsIn(settings []model.Setting, like file, keys ...string) (files []file) {
	settings = slices.DeleteFunc(slices.Clone(settings), func(setting model.Setting) bool { return !slices.Contains(keys, setting.Key) })
	walk(settings, func(setting model.Setting) {
		found := like
		found.pos = setting.Pos
		switch value := setting.Value.(type) {
		case model.ConfigString:
			found.path = value.Value
		case model.ConfigEnv:
			found.variable = value.Name
			if value.Default != nil {
				found.path = *value.Default
			}
		case *model.Template:
			found.path = outline(value)
		}
		if found.path != "" || found.variable != "" {
			files = append(files, found)
		}
	})
	return files
}

// outline puts * in place of each expression. The file sink escapes slashes and lone dots in their values, so the
// outline lies in the same volume as every path that the template can give.
func outline(template *model.Template) string {
	var text strings.Builder
	for _, part := range template.Parts {
		if part.Expr != nil {
			text.WriteString("*")
		} else {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

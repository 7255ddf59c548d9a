package build

import (
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pipec-dev/pipec"
)

const (
	modulePath = "github.com/pipec-dev/pipec"
	// RuntimeFolder is where an exported module has its copy of the runtime.
	RuntimeFolder = "pipec"
)

// Export gives the files, besides main.go, of a module that plain go build can build. It has only the
// runtime's packages that the source needs.
func Export(source []byte) (map[string][]byte, error) {
	goMod, _ := pipec.Module.ReadFile("go.mod") // both are embedded
	goSum, _ := pipec.Module.ReadFile("go.sum")
	module, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	// The versions are those that pipec itself builds with, so the whole list is kept.
	module.AddNewRequire(modulePath, "v0.0.0", false)
	err = errors.Join(module.AddModuleStmt(mainPackage), module.AddReplace(modulePath, "", "./"+RuntimeFolder, ""))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"go.mod": modfile.Format(module.Syntax), "go.sum": goSum, RuntimeFolder + "/go.mod": goMod}
	err = addImports(files, source)
	return files, err
}

// runtimeImports gives the folders of this module that a Go file imports.
func runtimeImports(source []byte) (folders []string, err error) {
	parsed, err := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, imported := range parsed.Imports {
		if folder, isOurs := strings.CutPrefix(strings.Trim(imported.Path.Value, `"`), modulePath+"/"); isOurs {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}

// addImports adds to files each package of the runtime that a Go file imports, directly or not, with its assets.
func addImports(files map[string][]byte, source []byte) error {
	folders, err := runtimeImports(source)
	for _, folder := range folders {
		names, _ := fs.Glob(pipec.Module, folder+"/*.*") // the patterns are valid
		assets, _ := fs.Glob(pipec.Module, folder+"/assets/*")
		for _, name := range append(names, assets...) {
			target := path.Join(RuntimeFolder, name)
			if files[target] != nil || strings.HasSuffix(name, "_test.go") {
				continue
			}
			files[target], err = pipec.Module.ReadFile(name)
			if err == nil && path.Ext(name) == ".go" {
				err = addImports(files, files[target])
			}
			if err != nil {
				return err
			}
		}
	}
	return err
}

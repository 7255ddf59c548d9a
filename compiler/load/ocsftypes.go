package load

import (
	"path/filepath"
	"strings"
	"sync"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/ocsf/cuetypes"
	"github.com/pipec-dev/pipec/schema"
)

var ocsfShapes = sync.OnceValue(func() map[string]*model.Shape { return cuetypes.Shapes(ocsf.Load()) })

// ocsfShape gives the shape of v if that is a definition of the package schema/ocsf.
// Otherwise it gives nil. The shapes come from the model that the package is printed from.
func ocsfShape(v cue.Value) *model.Shape {
	definition, isField := v.Source().(*ast.Field)
	if !isField {
		return nil
	}
	folder := filepath.ToSlash(filepath.Dir(definition.Pos().Filename()))
	if !strings.HasSuffix(folder, schema.Folder+"/ocsf") {
		return nil
	}
	return ocsfShapes()[labelName(definition.Label)]
}

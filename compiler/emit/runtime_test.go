package emit_test

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/function"
	"github.com/pipec-dev/pipec/compiler/model"
)

const runtimeDir = "github.com/pipec-dev/pipec/runtime/"

// importer has the runtime's packages, and the standard ones that generated code uses.
type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) {
	if i[path] == nil {
		return nil, fmt.Errorf("no package %s", path)
	}
	return i[path], nil
}

var imported = sync.OnceValue(func() importer {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, runtimeDir+"...", "strings", "time")
	if err != nil {
		panic(err)
	}
	all := importer{}
	for _, p := range loaded {
		all[p.PkgPath] = p.Types
	}
	return all
})

func TestEachDriversKeysAreTheFieldsOfItsConfig(t *testing.T) {
	for _, key := range slices.Concat(catalog.Definition("Sources").Keys, catalog.Definition("Sinks").Keys) {
		folder := catalog.Driver(key).Package
		var keys, fields []string
		for _, name := range key.Type.KeyNames() {
			if catalog.Driver(key).Arrival == "" || catalog.Definition("Typing").Key(name) == nil && name != "encoding" {
				keys = append(keys, strings.ReplaceAll(name, "_", ""))
			}
		}
		if catalog.Driver(key).IsTyped {
			keys = append(keys, "event")
		}
		if catalog.Driver(key).TimeField != "" {
			keys = append(keys, "zonedtime")
		}
		if folder == "source/syslog" || catalog.Driver(key).IsZoned {
			keys = append(keys, "zone") // it is the source's timezone
		}
		for field := range imported()[runtimeDir+folder].Scope().Lookup("Config").Type().Underlying().(*types.Struct).Fields() {
			fields = append(fields, strings.ToLower(field.Name()))
		}
		slices.Sort(keys)
		slices.Sort(fields)
		if !slices.Equal(keys, fields) {
			t.Errorf("%s: the schema has %v, and Config has %v", folder, keys, fields)
		}
	}
}

var prepared = map[function.Form]string{
	function.Pattern: "*pattern.Pattern", function.Networks: "*ip.Networks", function.Table: "*table.Table", function.Secret: "*digest.Key",
	function.TimeFormat: "*times.Layout", function.Grok: "*grok.Parser",
}

func TestEachFunctionsRowFitsItsGoFunction(t *testing.T) {
	for _, row := range append(function.All(), function.Operators...) {
		if row.Package == "" {
			continue
		}
		want := []string{"*value.Context"}
		for _, param := range row.Params {
			switch {
			case prepared[param.Form] != "":
				want = append(want, prepared[param.Form])
			case param.Form == function.Predicate && param.Kinds == model.Bool:
				want = append(want, "func(value.Value) bool")
			case param.Form == function.Predicate:
				want = append(want, "func(value.Value) value.Value")
			default:
				want = append(want, "value.Value")
			}
		}
		want = append(want, map[bool]string{true: "bool", false: "value.Value"}[row.ReturnsBool()])
		signature := imported()[runtimeDir+row.Package].Scope().Lookup(row.Symbol).Type().(*types.Signature)
		var got []string
		for _, tuple := range []*types.Tuple{signature.Params(), signature.Results()} {
			for variable := range tuple.Variables() {
				got = append(got, types.TypeString(variable.Type(), (*types.Package).Name))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", row.Name, got, want)
		}
	}
}

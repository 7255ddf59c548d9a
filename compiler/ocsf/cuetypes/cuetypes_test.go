package cuetypes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/compiler/columns"
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/ocsf"
	"github.com/pipec-dev/pipec/compiler/ocsf/cuetypes"
	"github.com/pipec-dev/pipec/compiler/types"
	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/runtime/column"
)

func TestEachClassAndObjectHasItsOwnName(t *testing.T) {
	schema := ocsf.Load()
	got, want := len(cuetypes.Shapes(schema)), len(schema.Classes)+len(schema.Objects)
	if got != want {
		t.Errorf("there are %d names for %d records", got, want)
	}
}

// As a spec's own files, the definitions are read like any other type.
func TestShapesAreWhatTheCUESays(t *testing.T) {
	files, err := cuetypes.Files(ocsf.Load())
	Must(t, err)
	files["spec.cue"] = `package ocsf
sources: in: driver: "stdin"
topics: t: {#event: #AuthorizeSession, discard: true}
pipelines: main: [{from: "in"}, {publish: "t"}]`
	folder := t.TempDir()
	for name, text := range files {
		Must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	read := Check(t, folder).Topics[0].Event
	built := cuetypes.Shapes(ocsf.Load())["#AuthorizeSession"]
	Equal(t, describe(built), describe(read.Ref))

	// The two write a constraint differently, so they are compared by what they make of events.
	const common = `"time":1,"class_uid":3003,"category_uid":3,"activity_id":1,"type_uid":300301,"severity_id":1,"metadata":{"version":"1","product":{"name":"x"}}`
	for rest, fits := range map[string]bool{
		`"user":{"uid":"1"},"privileges":["a"]`:                      true,
		`"user":{"name":"a"},"group":{"name":"a"}`:                   true,
		`"user":{"uid":"1"}`:                                         false,
		`"user":{"uid":"1"},"privileges":["a"],"group":{"name":"a"}`: false,
		`"user":{"domain":"a"},"privileges":["a"]`:                   false,
	} {
		for _, shape := range []*model.Shape{built, read} {
			unproved, _ := types.Constant("{" + common + "," + rest + "}").Prove(shape)
			if fits != (unproved == nil) {
				t.Errorf("%s fits: %v, want %v", rest, unproved == nil, fits)
			}
		}
	}
}

// describe gives a line for each field of a definition, and of those that it leads to.
func describe(root *model.Shape) []string {
	var lines []string
	named := []*model.Shape{root}
	for i := 0; i < len(named); i++ {
		for _, field := range named[i].Fields {
			shape, isList := field.Shape, field.Shape.Kinds == model.List
			if isList && shape.Element != nil {
				shape = shape.Element
			}
			var text string
			if shape.Ref != nil && len(shape.Ref.Fields) > 0 {
				text = shape.Ref.Name
				if !slices.ContainsFunc(named, func(other *model.Shape) bool { return other.Name == text }) {
					named = append(named, shape.Ref)
				}
			} else {
				declared := types.FromShape(shape, types.Never)
				text = declared.String() + strings.Join(slices.Collect(declared.Values()), ",")
			}
			lines = append(lines, fmt.Sprintf("%s.%s optional:%v list:%v %s", named[i].Name, field.Name, field.Optional, isList, text))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestEveryClassHasABoundedSetOfColumns(t *testing.T) {
	var leaves func(column.Column) int
	leaves = func(c column.Column) int {
		if c.Element != nil {
			return leaves(*c.Element)
		}
		count := 0
		for _, field := range c.Fields {
			count += leaves(field)
		}
		return max(count, 1)
	}
	shapes := cuetypes.Shapes(ocsf.Load())
	for name, class := range ocsf.Load().Classes {
		count := leaves(columns.Of(types.FromShape(shapes[cuetypes.Definition(name)], types.Any)))
		if count <= len(class.Attributes) || count > 800 {
			t.Errorf("%s has %d columns", name, count)
		}
	}
}

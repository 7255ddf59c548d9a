// Extract writes the file that package ocsf embeds, from the compiled schema in OCSF's toolkit.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/ocsf"
)

const toolkit = "github.com/ocsf/ocsf-toolkit@v0.8.0"

// compiled is the part of the toolkit's file that the model takes.
type compiled struct {
	Classes, Objects map[string]record
	Dictionary       struct {
		Types struct {
			Attributes map[string]struct {
				Type, Regex string
				MaxLen      int `json:"max_len"`
				Range       []int64
			}
		}
	}
}

type record struct {
	Caption      string
	UID          int64
	CategoryUID  int64  `json:"category_uid"`
	CategoryName string `json:"category_name"`
	Profiles     []string
	Deprecated   *struct{} `json:"@deprecated"`
	Attributes   map[string]attribute
	Constraints  struct {
		AtLeastOne []string `json:"at_least_one"`
		JustOne    []string `json:"just_one"`
	}
}

type attribute struct {
	Type, Requirement, Sibling string
	ObjectType                 string `json:"object_type"`
	IsArray                    bool   `json:"is_array"`
	Profiles                   []string
	Deprecated                 *struct{} `json:"@deprecated"`
	Enum                       map[string]struct {
		Caption    string
		Deprecated *struct{} `json:"@deprecated"`
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: extract FILE")
	}
	err := run(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
}

func run(target string) error {
	source, err := download()
	if err != nil {
		return err
	}
	text, err := json.Marshal(convert(source))
	if err != nil {
		return err
	}
	// With a line for each record and attribute, a new version of OCSF gives a diff that can be read.
	text = bytes.ReplaceAll(text, []byte(`{"Name":`), []byte("\n"+`{"Name":`))
	return os.WriteFile(target, append(text, '\n'), 0o644) //nolint:gosec // a source file
}

func download() (*compiled, error) {
	answer, err := exec.Command("go", "mod", "download", "-json", toolkit).Output()
	if err != nil {
		return nil, fmt.Errorf("downloading %s: %w", toolkit, err)
	}
	var module struct{ Dir string }
	err = json.Unmarshal(answer, &module)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, "test", "schema_v"+ocsf.Version+".json"))
	if err != nil {
		return nil, err
	}
	var source compiled
	err = json.Unmarshal(text, &source)
	return &source, err
}

// converter builds the model, and knows the index of each attribute that it has seen.
type converter struct {
	schema  ocsf.Schema
	indexes map[string]int
}

func convert(source *compiled) *ocsf.Schema {
	c := converter{indexes: map[string]int{}}
	c.schema.Classes = c.records(source.Classes)
	c.schema.Objects = c.records(source.Objects)
	c.schema.Types = map[string]ocsf.Type{}
	for name, t := range source.Dictionary.Types.Attributes {
		c.schema.Types[name] = ocsf.Type{Base: cmp.Or(t.Type, name), MaxLen: t.MaxLen, Range: t.Range, Regex: t.Regex}
	}
	return &c.schema
}

func (c *converter) records(source map[string]record) map[string]*ocsf.Record {
	records := map[string]*ocsf.Record{}
	for _, name := range slices.Sorted(maps.Keys(source)) {
		from := source[name]
		r := &ocsf.Record{
			Name: name, Caption: from.Caption, Deprecated: from.Deprecated != nil,
			UID: from.UID, CategoryUID: from.CategoryUID, CategoryCaption: from.CategoryName,
			AtLeastOne: from.Constraints.AtLeastOne, JustOne: from.Constraints.JustOne,
		}
		_, isClass := from.Attributes["class_uid"]
		if isClass {
			r.Profiles = from.Profiles
		}
		for _, name := range slices.Sorted(maps.Keys(from.Attributes)) {
			r.Indexes = append(r.Indexes, c.index(name, from.Attributes[name]))
		}
		records[name] = r
	}
	return records
}

// index returns the place of an attribute in the schema's list, and adds it if it is new.
func (c *converter) index(name string, from attribute) int {
	a := ocsf.Attribute{
		Name: name, Type: from.Type, Object: from.ObjectType, List: from.IsArray, Requirement: from.Requirement,
		Profiles: from.Profiles, Deprecated: from.Deprecated != nil, Sibling: from.Sibling,
	}
	for value, m := range from.Enum {
		a.Enum = append(a.Enum, ocsf.Member{Value: value, Caption: m.Caption, Deprecated: m.Deprecated != nil})
	}
	slices.SortFunc(a.Enum, func(x, y ocsf.Member) int {
		return cmp.Or(cmp.Compare(len(x.Value), len(y.Value)), strings.Compare(x.Value, y.Value))
	})
	key := fmt.Sprintf("%#v", a)
	_, seen := c.indexes[key]
	if !seen {
		c.indexes[key] = len(c.schema.Attributes)
		c.schema.Attributes = append(c.schema.Attributes, &a)
	}
	return c.indexes[key]
}

// Package schema is a model of the Open Cybersecurity Schema Framework (OCSF): its classes, objects and attributes.
//
// The facts come from the compiled schema in github.com/ocsf/ocsf-toolkit, which is Copyright © OCSF a Series of
// LF Projects, LLC, under the Apache License 2.0. Only names, types, enums and requirements are taken.
package schema

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// Version is the version of OCSF that the model describes.
const Version = "1.8.0"

// Schema is all of OCSF. It is shared, and must not be changed.
type Schema struct {
	Classes map[string]*Record // by name; one from an extension has a name such as "win/registry_key_activity"
	Objects map[string]*Record
	Types   map[string]Type // by name, such as "port_t"

	// Attributes has each distinct attribute once, since most classes share most of theirs.
	Attributes []*Attribute
}

// Record is a class or an object.
type Record struct {
	Name       string
	Caption    string
	Deprecated bool `json:",omitempty"`

	// These four are set for a class only.
	UID             int64    `json:",omitempty"`
	CategoryUID     int64    `json:",omitempty"`
	CategoryCaption string   `json:",omitempty"`
	Profiles        []string `json:",omitempty"`

	AtLeastOne []string `json:",omitempty"` // at least one of these attributes must be present
	JustOne    []string `json:",omitempty"` // exactly one of these attributes must be present

	Indexes    []int        // of the record's attributes in Schema.Attributes
	Attributes []*Attribute `json:"-"` // sorted by name
}

// Open says that the record may hold any attribute, as the object of `unmapped` may.
func (r *Record) Open() bool { return r.Name == "object" }

// Attribute returns the attribute of that name, or nil.
func (r *Record) Attribute(name string) *Attribute {
	i, found := slices.BinarySearchFunc(r.Attributes, name, func(a *Attribute, name string) int {
		return strings.Compare(a.Name, name)
	})
	if !found {
		return nil
	}
	return r.Attributes[i]
}

// Attribute is a member of a class or an object.
type Attribute struct {
	Name   string
	Type   string // a key of Schema.Types, or "object_t"
	Object string `json:",omitempty"` // for "object_t", a key of Schema.Objects
	List   bool   `json:",omitempty"`

	// Requirement is "required", "recommended" or "optional". With Profiles, it holds only where one of them is in use.
	Requirement string
	Profiles    []string `json:",omitempty"` // the attribute exists only if metadata.profiles names one of these
	Deprecated  bool     `json:",omitempty"`

	Enum    []Member `json:",omitempty"` // the allowed values, in rising order
	Sibling string   `json:",omitempty"` // the attribute that holds the caption of the value
}

// Required says that every record must have the attribute, whatever profiles are in use.
func (a *Attribute) Required() bool { return a.Requirement == "required" && len(a.Profiles) == 0 }

// Member is one value of an enum.
type Member struct {
	Value      string // in decimal, unless the attribute is text
	Caption    string
	Deprecated bool `json:",omitempty"`
}

// Type is the type of an attribute that is no object.
type Type struct {
	Base   string  // "string_t", "integer_t", "long_t", "float_t", "boolean_t" or "json_t"
	MaxLen int     `json:",omitempty"` // in characters
	Range  []int64 `json:",omitempty"` // the least and the greatest value
	Regex  string  `json:",omitempty"`
}

//go:embed schema.json
var stored []byte

// Load returns the schema. Only its first call costs anything.
var Load = sync.OnceValue(func() *Schema {
	var s Schema
	err := json.Unmarshal(stored, &s)
	if err != nil {
		panic("ocsf: schema.json is damaged: " + err.Error())
	}
	for _, records := range []map[string]*Record{s.Classes, s.Objects} {
		for _, r := range records {
			for _, i := range r.Indexes {
				r.Attributes = append(r.Attributes, s.Attributes[i])
			}
		}
	}
	return &s
})

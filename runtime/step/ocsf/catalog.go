package ocsf

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/step/ocsf/schema"
)

// This file prepares the parts of OCSF's schema for writing events, each when it is first needed.

// record is a class or an object.
type record struct {
	*schema.Record
	fields map[string]*field
	// Each attribute that a requirement or a constraint names has a bit in these sets.
	required, atLeastOne, justOne fieldSet
	// demands has the attributes that a profile requires.
	demands []*field
	// demanding has the profiles that require them.
	demanding profileSet
}

// fieldSet has the bits of some attributes of one record.
type fieldSet uint64

// profileSet has a bit for each of profileNames.
type profileSet uint32

// role says how the step deals with an attribute. It is zero for one that is simply copied.
type role uint8

const (
	// derived attributes follow from the class, and take the place of whatever the event has.
	derived role = iota + 1
	// deferred attributes are written last, because the step adds to them.
	deferred
	// profileList is metadata.profiles, to which the step adds.
	profileList
)

// field is an attribute in its record.
type field struct {
	*schema.Attribute
	label   lex.Label
	scalar  scalar
	bit     fieldSet
	profile profileSet
	role    role
	// object gives the record of an attribute that is an object, and is nil otherwise.
	object func() *record
	// An enum such as status_id has a "sibling" such as status, which holds the name of its value. caption leads from
	// the enum to the sibling, and captionOf back.
	caption, captionOf *field
	// members has the values of an enum by their text, and small those below 100 by their number.
	members map[string]*member
	small   []*member
}

// member is one value of an enum.
type member struct {
	caption string
	// captioned is the JSON of the sibling, such as `,"status":"Success"`. implied is that of the other attributes that
	// follow from the value: type_uid and type_name, for an activity_id.
	captioned, implied string
	// whole is the JSON of the enum's own attribute, followed by captioned and implied.
	whole   string
	isOther bool
}

// otherID is the value of an enum whose caption is the event's own.
const otherID = 99

// Profiles gives the names of the profiles, sorted. They are shared, and must not be changed.
func Profiles() []string { return profileNames() }

var profileNames = sync.OnceValue(func() []string {
	names := map[string]bool{}
	for _, a := range schema.Load().Attributes {
		for _, name := range a.Profiles {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
})

// profileOf gives the empty set for an unknown name.
func profileOf(name string) profileSet {
	i := slices.Index(profileNames(), name)
	if i < 0 {
		return 0
	}
	return 1 << i
}

// prepared has a func() *record for each class and object so far, by its *schema.Record.
var prepared sync.Map

// lazily gives a function that prepares a record on its first call. Objects refer to each other in cycles, and a program
// uses few of them.
func lazily(r *schema.Record, prepare func(*schema.Record) *record) func() *record {
	get, _ := prepared.LoadOrStore(r, sync.OnceValue(func() *record { return prepare(r) }))
	return get.(func() *record)
}

func classNamed(name string) *record { return lazily(schema.Load().Classes[name], newClass)() }

func newRecord(from *schema.Record) *record {
	r := &record{Record: from, fields: map[string]*field{}}
	next := fieldSet(1)
	for _, a := range from.Attributes {
		f := newField(a)
		r.fields[a.Name] = f
		if a.Requirement == "required" || slices.Contains(from.AtLeastOne, a.Name) || slices.Contains(from.JustOne, a.Name) {
			f.bit = next
			next <<= 1
		}
		if a.Required() {
			r.required |= f.bit
		} else if a.Requirement == "required" {
			r.demands = append(r.demands, f)
			r.demanding |= f.profile
		}
	}
	r.atLeastOne = r.setOf(from.AtLeastOne)
	r.justOne = r.setOf(from.JustOne)
	for _, f := range r.fields {
		if f.Enum != nil && !f.List && r.fields[f.Sibling] != nil {
			f.caption = r.fields[f.Sibling]
			f.caption.captionOf = f
		}
	}
	return r
}

func (r *record) setOf(names []string) (set fieldSet) {
	for _, name := range names {
		if r.fields[name] != nil {
			set |= r.fields[name].bit
		}
	}
	return set
}

func newField(a *schema.Attribute) *field {
	f := &field{Attribute: a, label: lex.NewLabel(a.Name), scalar: scalarOf(a)}
	if a.Profiles != nil {
		f.profile = profileOf(a.Profiles[0])
	}
	object := schema.Load().Objects[a.Object]
	if object != nil && !object.Open() {
		f.object = lazily(object, newRecord)
	}
	if a.Enum != nil {
		f.listMembers()
	}
	return f
}

func (f *field) listMembers() {
	f.members = map[string]*member{}
	f.small = make([]*member, otherID+1)
	for _, from := range f.Enum {
		m := &member{caption: from.Caption, captioned: textMember(f.Sibling, from.Caption)}
		m.whole = f.label.Text() + from.Value + m.captioned
		f.members[from.Value] = m
		id, err := strconv.Atoi(from.Value)
		if err == nil && id >= 0 && id <= otherID {
			f.small[id] = m
			m.isOther = id == otherID
		}
	}
}

// textMember gives a member of a JSON object, with its comma.
func textMember(key, text string) string {
	return `,"` + key + `":` + string(lex.AppendQuoted(nil, text))
}

// Derived has the paths of the attributes that the step sets itself.
var Derived = []string{"class_uid", "class_name", "category_uid", "category_name", "type_uid", "type_name", "metadata.version"}

func newClass(from *schema.Record) *record {
	class := newRecord(from)
	metadata := newRecord(schema.Load().Objects["metadata"])
	metadata.fields["profiles"].role = profileList
	for _, path := range Derived {
		owner := class
		name, isMetadata := strings.CutPrefix(path, "metadata.")
		if isMetadata {
			owner = metadata
		}
		owner.fields[name].role = derived
		owner.required &^= owner.fields[name].bit
	}
	class.fields["metadata"].object = func() *record { return metadata }
	class.fields["metadata"].role = deferred
	class.fields["unmapped"].role = deferred
	for id, activity := range class.fields["activity_id"].small {
		if activity != nil {
			activity.implied = fmt.Sprintf(`,"type_uid":%d`, class.typeUID(int64(id))) + textMember("type_name", from.Caption+": "+activity.caption)
			activity.whole += activity.implied
		}
	}
	return class
}

// header gives the start of each event of a class.
func (r *record) header() string {
	return fmt.Sprintf(`{"class_uid":%d%s,"category_uid":%d%s`, r.UID, textMember("class_name", r.Caption),
		r.CategoryUID, textMember("category_name", r.categoryName()))
}

// typeUID gives a class's type_uid for an activity_id, as OCSF defines it.
func (r *record) typeUID(activity int64) int64 { return r.UID*100 + activity }

func (r *record) categoryName() string { return cmp.Or(r.CategoryCaption, "Uncategorized") }

// isMet reports whether a record with these attributes has all that it needs.
func (r *record) isMet(present fieldSet) bool {
	return present&r.required == r.required &&
		(r.atLeastOne == 0 || present&r.atLeastOne != 0) &&
		(r.justOne == 0 || bits.OnesCount64(uint64(present&r.justOne)) == 1)
}

// lack says why isMet is false.
func (r *record) lack(present fieldSet) string {
	for _, a := range r.Attributes {
		if r.fields[a.Name].bit&r.required&^present != 0 {
			return "needs a valid " + a.Name
		}
	}
	if r.atLeastOne != 0 && present&r.atLeastOne == 0 {
		return "needs at least one of " + strings.Join(r.AtLeastOne, ", ")
	}
	return "needs exactly one of " + strings.Join(r.JustOne, ", ")
}

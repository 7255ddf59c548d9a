package schema

import (
	"slices"
	"testing"
)

func TestAuthenticationIsAsOCSFDefinesIt(t *testing.T) {
	class := Load().Classes["authentication"]
	if class.UID != 3002 || class.CategoryUID != 3 || !slices.Equal(class.AtLeastOne, []string{"service", "dst_endpoint"}) {
		t.Errorf("the class is %+v", class)
	}
	activity := class.Attribute("activity_id")
	if activity.Sibling != "activity_name" || activity.Enum[1] != (Member{Value: "1", Caption: "Logon"}) {
		t.Errorf("activity_id is %+v", activity)
	}
	if !class.Attribute("user").Required() || class.Attribute("cloud").Required() || class.Attribute("usr") != nil {
		t.Error("user must be required, cloud only with its profile, and usr unknown")
	}
}

func TestEveryAttributeHasAKnownType(t *testing.T) {
	s := Load()
	for _, a := range s.Attributes {
		if s.Objects[a.Object] == nil && s.Types[a.Type].Base == "" {
			t.Errorf("%s has the unknown type %s %s", a.Name, a.Type, a.Object)
		}
	}
}

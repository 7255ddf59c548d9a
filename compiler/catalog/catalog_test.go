package catalog_test

import (
	"slices"
	"testing"

	"github.com/pipec-dev/pipec/compiler/catalog"
	"github.com/pipec-dev/pipec/compiler/model"
)

func TestKeysAreReadWithTheirDefaultsChoicesAndBounds(t *testing.T) {
	subscribe := catalog.Definition("Operators").Key("subscribe").Type
	topics := subscribe.Key("subscribe")
	if !topics.Required || !topics.Type.Lone || !topics.Type.NonEmpty {
		t.Errorf("subscribe is %+v", topics.Type)
	}
	buffer := subscribe.Key("buffer")
	if buffer.Default != `"block"` || !slices.Equal(buffer.Type.Choices(), []string{"block", "drop", "disk"}) {
		t.Errorf("buffer is %s, by default %s", buffer.Type.Describe(), buffer.Default)
	}
	size := catalog.Definition("Limits").Key("event_size")
	if catalog.JSON(size.Default) != "16777216" || !slices.Contains(size.Type.Bounds, model.Bound{Op: "<=", Operand: "1073741824"}) {
		t.Errorf("event_size has the bounds %v, and is by default %s", size.Type.Bounds, size.Default)
	}
}

func TestEachSourceNamesFieldsThatItHas(t *testing.T) {
	for _, key := range catalog.Definition("Sources").Keys {
		driver := catalog.Driver(key)
		if driver.Package == "" || driver.Arrival == "" {
			t.Errorf("%s lacks a package or a way of arrival", key.Name)
		}
		fields := catalog.Definition("Fields").Key(key.Name).Type
		if driver.Arrival == model.Pull && fields.Key(driver.LabelField) == nil {
			t.Errorf("%s has no field %q for a publisher's label", key.Name, driver.LabelField)
		}
		for field, listing := range driver.Among {
			if key.Type.Key(listing) == nil {
				t.Errorf("%s has no key %q to list the values of %s", key.Name, listing, field)
			}
		}
	}
}

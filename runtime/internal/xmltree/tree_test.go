package xmltree

import (
	"errors"
	"strings"
	"testing"
)

func TestTheNumberOfElementsIsLimited(t *testing.T) {
	var tree Tree
	err := tree.Read("<a>"+strings.Repeat("<b/>", mostNodes)+"</a>", new([]byte), 8)
	if !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
}

func TestATreeKeepsNothingOfAnEarlierDocument(t *testing.T) {
	var tree Tree
	for _, step := range []struct{ text, want string }{
		{`<a x="1"><b/><b/></a>`, `{"a":{"@x":"1","b":["",""]}}`},
		{`<a>open<b>&amp;`, ""},
		{`<c><d/><e>f</e></c>`, `{"c":{"d":"","e":"f"}}`},
	} {
		var got []byte
		err := tree.Read(step.text, new([]byte), 8)
		if err == nil {
			got, err = tree.AppendJSON(nil)
		}
		if string(got) != step.want {
			t.Errorf("%s gives %s and %v, want %s", step.text, got, err, step.want)
		}
	}
}

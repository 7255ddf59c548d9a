package standin

import (
	"testing"

	"github.com/pipec-dev/pipec/compiler/model"
)

func TestOnlyHTTPGoesByContentType(t *testing.T) {
	for _, c := range []struct {
		driver, header, text string
		isText, isDeclared   bool
	}{
		{"http", "content-type", "Text/Plain; charset=utf-8", true, true},
		{"http", "content-type", "application/json", false, true},
		{"http", "accept", "text/plain", false, false},
		{"kafka", "content-type", "text/plain", false, false},
	} {
		isText, isDeclared := DeclaredText(&model.Driver{Name: c.driver}, map[string]string{c.header: c.text})
		if isText != c.isText || isDeclared != c.isDeclared {
			t.Errorf("%+v: got %v, %v", c, isText, isDeclared)
		}
	}
}

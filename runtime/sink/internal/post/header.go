package post

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/pipec-dev/pipec/runtime/secret"
	"github.com/pipec-dev/pipec/runtime/setting"
)

// SetHeaders sets the headers that a spec names, with the current values of their secrets.
func SetHeaders(header http.Header, entries []setting.Entry[secret.Secret]) error {
	for _, entry := range entries {
		text := entry.Value.Reveal()
		if strings.ContainsAny(entry.Name+text, "\r\n\x00") {
			return fmt.Errorf("the header %q has a line break in it", entry.Name)
		}
		header.Set(entry.Name, text)
	}
	return nil
}

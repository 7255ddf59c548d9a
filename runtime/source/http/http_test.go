package http

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
)

type readsHeaders struct{ driver.Intake }

func (readsHeaders) Reads(field string) bool { return field == "headers" }

func TestCredentialsStayOutOfMeta(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", nil)
	for _, name := range []string{"Authorization", "Cookie", "X-Api-Key", "X-Amz-Security-Token", "X-Team", "X-Team"} {
		request.Header.Add(name, "v")
	}
	var source Source
	source.server.Intake = readsHeaders{}
	got := string(source.describe(request, "").AppendJSON(nil))
	if got != `{"headers":{"host":"example.com","x-team":"v, v"}}` {
		t.Errorf("$meta is %s", got)
	}
}

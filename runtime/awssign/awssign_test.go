package awssign_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pipec-dev/pipec/runtime/awssign"
	"github.com/pipec-dev/pipec/runtime/setting"
)

func TestTheSignatureCoversTheBodyButNotItsLength(t *testing.T) {
	none := filepath.Join(t.TempDir(), "none")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", none)
	t.Setenv("AWS_CONFIG_FILE", none)
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	auth := awssign.Complete(&setting.Auth{AWS: &setting.AWSAuth{Region: "eu-west-1", Service: "aoss"}})
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "https://localhost/_bulk", strings.NewReader("{}"))
	err := auth.Authorize(request, []byte("{}"))
	if err != nil {
		t.Fatal(err)
	}
	got := request.Header.Get("Authorization")
	hasScope := strings.Contains(got, "/eu-west-1/aoss/")
	if !hasScope || !strings.Contains(got, "x-amz-content-sha256") || strings.Contains(got, "content-length") {
		t.Errorf("the header is %s", got)
	}
}

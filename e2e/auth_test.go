package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func TestEachKindOfAuthReachesTheServer(t *testing.T) {
	t.Parallel()
	for name, sinks := range map[string]map[string]string{
		"plain": {
			`username: "u", password: {secret: "TOKEN"}`: "Basic dTpzZWNyZXQ=",
			`api_key: {secret: "TOKEN"}`:                 "ApiKey secret",
			`token: {secret: "TOKEN"}`:                   "Bearer secret",
		},
		"aws": {
			`aws: {}`: "/us-east-2/es/aws4_request, SignedHeaders=content-type;host;x-amz-content-sha256;x-amz-date,",
			`aws: {region: "eu-west-1", service: "aoss"}`: "/eu-west-1/aoss/aws4_request",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			peer := startReceiver(t)
			peer.answer = func(w http.ResponseWriter, r *http.Request, _ []string) []string {
				_, _ = io.WriteString(w, `{"errors":false}`)
				return []string{r.Header.Get("Authorization")}
			}
			spec := `sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, for name, _ in sinks if name != "ss" {fork: [{to: name}]}, {to: "ss"}]
sinks: [_]: {driver: "elasticsearch", url: {env: "PEER"}, index: "logs"}`
			sink := "s"
			for auth := range sinks {
				sink += "s"
				spec += "\nsinks: " + sink + ": auth: {" + auth + "}"
			}
			p := Build(t, spec)
			p.Env = []string{
				"PEER=" + peer.url(), "TOKEN=secret",
				"AWS_REGION=us-east-2", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
			}
			p.Run(strings.NewReader("{}\n")).Expect(0)
			got := Text(peer.received())
			for auth, want := range sinks {
				if !strings.Contains(got, want) {
					t.Errorf("%s: no request has %q:\n%s", auth, want, got)
				}
			}
			if links(t, p, "aws-sdk-go-v2") != (name == "aws") {
				t.Error("the AWS SDK must be linked with auth.aws, and only then")
			}
		})
	}
}

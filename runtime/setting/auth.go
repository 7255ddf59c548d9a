package setting

import (
	"net/http"

	"github.com/pipec-dev/pipec/runtime/secret"
)

// Auth is the credentials of HTTP requests.
type Auth struct {
	Username, Password secret.Secret
	Token, APIKey      secret.Secret
	AWS                *AWSAuth

	// Sign is set by runtime/awssign, so that only programs that need the AWS SDK link it.
	Sign func(request *http.Request, body []byte) error
}

// AWSAuth says how requests to AWS are signed.
type AWSAuth struct {
	Region, RoleARN, Service string
}

// Authorize adds the current credentials to a request. A nil Auth adds none.
func (a *Auth) Authorize(request *http.Request, body []byte) error {
	switch {
	case a == nil:
	case a.Sign != nil:
		return a.Sign(request, body)
	case a.APIKey.Reveal() != "":
		request.Header.Set("Authorization", "ApiKey "+a.APIKey.Reveal())
	case a.Token.Reveal() != "":
		request.Header.Set("Authorization", "Bearer "+a.Token.Reveal())
	default:
		request.SetBasicAuth(a.Username.Reveal(), a.Password.Reveal())
	}
	return nil
}

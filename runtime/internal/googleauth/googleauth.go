// Package googleauth gets OAuth2 tokens for Google Cloud.
package googleauth

import (
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/pipec-dev/pipec/runtime/secret"
)

const scope = "https://www.googleapis.com/auth/cloud-platform"

// Tokens gives the tokens of a service account's key, or without one those of the application default credentials.
func Tokens(key secret.Secret) (oauth2.TokenSource, error) {
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})
	if key.Reveal() == "" {
		return google.DefaultTokenSource(ctx, scope)
	}
	account, err := google.JWTConfigFromJSON([]byte(key.Reveal()), scope)
	if err != nil { // its text could quote the key
		return nil, errors.New("credentials is not the JSON key of a service account")
	}
	return account.TokenSource(ctx), nil
}

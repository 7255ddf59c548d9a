// Package googleauth gets OAuth2 tokens for Google Cloud.
package googleauth

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/pipec-dev/pipec/runtime/internal/httpclient"
	"github.com/pipec-dev/pipec/runtime/secret"
)

const (
	scope   = "https://www.googleapis.com/auth/cloud-platform"
	timeout = 30 * time.Second
)

// Tokens gives the tokens of a service account's key, or without one those of the application default credentials.
// It follows a key that is rotated.
func Tokens(key secret.Secret) (oauth2.TokenSource, error) {
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, httpclient.New(nil, timeout))
	if key.Reveal() == "" {
		return google.DefaultTokenSource(ctx, scope)
	}
	a := &account{ctx: ctx, key: key}
	_, err := a.current()
	return a, err
}

// account is a service account whose key may change.
type account struct {
	ctx context.Context //nolint:containedctx // it only carries the HTTP client
	key secret.Secret

	mu sync.Mutex
	// loaded is the text of the key in use, and tokens gives access tokens for that key.
	loaded string
	tokens oauth2.TokenSource
}

// Token implements oauth2.TokenSource.
func (a *account) Token() (*oauth2.Token, error) {
	tokens, err := a.current()
	if err != nil {
		return nil, err
	}
	token, err := tokens.Token()
	refusal, isRefused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case isRefused: // its text quotes the reply
		const advice = "check that the key in credentials is still valid, and this machine's clock"
		return nil, fmt.Errorf("the request for an access token got HTTP %d: %s", refusal.Response.StatusCode, advice)
	case err != nil:
		return nil, fmt.Errorf("%w: check credentials, and that its token_uri can be reached", err)
	}
	return token, nil
}

func (a *account) current() (oauth2.TokenSource, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	text := a.key.Reveal()
	if text == a.loaded && a.tokens != nil {
		return a.tokens, nil
	}
	config, err := google.JWTConfigFromJSON([]byte(text), scope)
	if err != nil { // its text could quote the key
		return nil, errors.New("credentials is not the JSON key of a service account")
	}
	a.loaded = text
	a.tokens = config.TokenSource(a.ctx)
	return a.tokens, nil
}

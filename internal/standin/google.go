package standin

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"sync"
)

const tokenPath = "/token"

var privateKey = sync.OnceValue(func() []byte {
	const bits = 2048
	key, _ := rsa.GenerateKey(rand.Reader, bits) // the size is valid
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

// ServiceAccount gives the key of a Google account whose tokens come from the server at this URL.
func ServiceAccount(server string) string {
	return fmt.Sprintf(`{"type":"service_account","client_email":"test@example.invalid","private_key":%q,"token_uri":%q}`, privateKey(), server+tokenPath)
}

// GrantToken reports whether a request was for a ServiceAccount's token, and if so answers it.
func GrantToken(w http.ResponseWriter, r *http.Request) bool {
	if r.URL.Path != tokenPath {
		return false
	}
	fmt.Fprint(w, `{"access_token":"granted","expires_in":3600}`)
	return true
}

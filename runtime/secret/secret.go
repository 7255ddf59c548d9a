// Package secret keeps credentials out of logs and errors.
package secret

// Secret is a credential. However it is printed, also as a field of a struct, its text does not show.
type Secret struct{ reveal func() string }

// New wraps a credential.
func New(text string) Secret { return Secret{func() string { return text }} }

// Reveal gives the credential, or "" for the zero Secret.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

func (Secret) String() string { return "[secret]" }

// Package secret keeps credentials out of logs and errors.
package secret

import (
	"errors"
	"strings"

	"github.com/pipec-dev/pipec/runtime/internal/reload"
)

// Secret is a credential. However it is printed, also as a field of a struct, its text does not show.
type Secret struct{ reveal func() string }

// New wraps a credential.
func New(text string) Secret { return Secret{func() string { return text }} }

// FromFile gives the content of a file, and follows its changes. name is for the log.
func FromFile(name, path string) (Secret, error) {
	file, err := reload.New(name, newParser(), path)
	if err != nil {
		return Secret{}, err
	}
	return Secret{file.Get}, nil
}

// newParser returns a parser for the successive contents of a secret's file. If a secret of one line gains a second,
// the parser refuses the change, which is probably an append in place of a rewrite. A JSON key may change its layout.
func newParser() func(contents []string) (string, error) {
	wasOneLine := false
	return func(contents []string) (string, error) {
		text := strings.TrimRight(strings.TrimPrefix(contents[0], "\ufeff"), "\r\n")
		isOneLine := !strings.Contains(text, "\n")
		switch {
		case text == "":
			return "", errors.New("the file is empty")
		case wasOneLine && !isOneLine && text[0] != '{':
			return "", errors.New("the file has more than one line")
		}
		wasOneLine = isOneLine
		return text, nil
	}
}

// Reveal gives the credential as it is now, or "" for the zero Secret.
func (s Secret) Reveal() string {
	if s.reveal == nil {
		return ""
	}
	return s.reveal()
}

func (Secret) String() string { return "[secret]" }

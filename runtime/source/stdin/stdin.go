// Package stdin is the source that reads standard input.
package stdin

import (
	"context"
	"fmt"
	"os"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/source/internal/live"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Config is the source's keys, of which it has none.
type Config struct{}

// Source implements driver.Source.
type Source struct{ input *os.File }

// New returns the source.
func New(Config) *Source { return &Source{os.Stdin} }

// IsUnrepeatable implements driver.Unrepeatable.
func (*Source) IsUnrepeatable() {}

// Open implements driver.Source.
func (*Source) Open(*driver.Host) error { return nil }

// Run implements driver.Source.
func (s *Source) Run(ctx context.Context, in driver.Intake) error {
	in.SetOrder(event.Strict)
	stream := in.NewReader().Open(event.Origin{Meta: value.JSON("{}")})
	if stream == nil {
		return nil
	}
	err := live.Read(ctx, stream, s.input)
	if err != nil {
		return fmt.Errorf("cannot read stdin: %w", err)
	}
	return nil
}

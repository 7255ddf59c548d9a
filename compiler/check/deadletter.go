package check

import (
	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/types"
)

// deadLetterType is the type of the events that the sink named in dead_letters receives.
var deadLetterType = func() *types.Type {
	text, flag := types.Of(model.String), types.Of(model.Bool).OrNull()
	return types.Closed(&types.Cause{Reason: "a dead letter has no such field"}).
		With("time", timeType).With("component", text).With("reason", text).With("origin", types.OpenRecord).
		With("raw", text.OrNull()).With("raw_base64", text.OrNull()).
		With("raw_withheld", flag).With("decoded", flag).With("source_type", text.OrNull()).With("meta", types.OpenRecord.OrNull())
}()

package trial

import (
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/driver"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
	"github.com/pipec-dev/pipec/runtime/source/joining"
)

// joinedByDriver gives the messages that the syslog driver would make of these, if one sender sent them at once.
func joinedByDriver(in driver.Intake, reader driver.Reader, messages []driver.Message) (joined []driver.Message) {
	joiner := joining.New(in, reader, func(message driver.Message) { joined = append(joined, message) })
	if joiner == nil {
		return messages
	}
	now := time.Now()
	for _, message := range messages {
		joiner.Add("", message, now)
	}
	joiner.Flush()
	return joined
}

// reliesOnDriver reports whether the source's multiline rule is applied by the syslog driver, across messages, and not
// by a format within one message.
func reliesOnDriver(reader driver.Reader) bool {
	choosing, canChoose := reader.(driver.Choosing)
	return canChoose && slices.ContainsFunc(choosing.Formats(), func(f format.Format) bool {
		joined, isJoined := f.(multiline.Format)
		return isJoined && joined.ReadsWhole()
	})
}

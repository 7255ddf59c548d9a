package trial

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/event"
)

func TestASyslogSampleIsAMessageForEachLineWithTheFieldsOfItsHeader(t *testing.T) {
	sample := &Sample{Input: Input{Meta: `{"host":"stated"}`}, Transport: Syslog}
	messages := sample.messages("<34>Oct 11 22:14:15 box su: failed\n\n<13>Oct 11 22:14:16 box cron: ran\n", event.Origin{})
	want := []struct {
		line int64
		meta string
	}{
		{1, `{"app":"su","facility":"auth","severity":"crit","host":"stated"}`},
		{3, `{"app":"cron","facility":"user","severity":"notice","host":"stated"}`},
	}
	if len(messages) != len(want) {
		t.Fatalf("got %d messages, want %d", len(messages), len(want))
	}
	for i, message := range messages {
		meta := string(message.Origin.Meta.AppendJSON(nil))
		if message.Line != want[i].line || meta != want[i].meta {
			t.Errorf("got line %d with %s, want %v", message.Line, meta, want[i])
		}
	}
}

func TestARequestStaysOneMessage(t *testing.T) {
	for _, isText := range []bool{false, true} {
		sample := &Sample{Input: Input{Label: "app", IsText: isText}, Transport: Message}
		messages := sample.messages("a\nb\n", event.Origin{})
		if len(messages) != 1 || messages[0].Label != "app" || (messages[0].Format != nil) != isText {
			t.Errorf("with IsText %v: got %+v", isText, messages)
		}
	}
}

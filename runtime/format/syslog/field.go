package syslog

import "github.com/pipec-dev/pipec/runtime/value"

// Field gives one field of a message's Record, without the record.
type Field func(m *Message, c *value.Context, clock *Clock) value.Value

// FieldNamed gives the Field of a key. That of an unknown key is always absent.
func FieldNamed(name string) Field {
	switch name {
	case timestampKey.name:
		return (*Message).timestamp
	case timestampTextKey.name:
		return (*Message).timestampText
	case facilityKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.Facility) }
	case severityKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.Severity) }
	case hostKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.Host) }
	case appKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.App) }
	case procIDKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.ProcID) }
	case msgIDKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return textIfAny(c, m.MsgID) }
	case structuredKey.name:
		return (*Message).structured
	case messageKey.name:
		return func(m *Message, c *value.Context, _ *Clock) value.Value { return c.Repaired(value.String(m.Text)) }
	}
	return func(*Message, *value.Context, *Clock) value.Value { return value.Null() }
}

func textIfAny(c *value.Context, text string) value.Value {
	if text == "" {
		return value.Null()
	}
	return c.Repaired(value.String(text))
}

func (m *Message) timestamp(c *value.Context, clock *Clock) value.Value {
	if m.stamp.text == "" {
		return value.Null()
	}
	buffer := c.Buffer()
	json, isCertain := clock.appendTime(*buffer, &m.stamp)
	if !isCertain {
		return value.Null()
	}
	*buffer = json
	return value.JSON(value.Finish(buffer))
}

func (m *Message) timestampText(c *value.Context, clock *Clock) value.Value {
	if m.stamp.text == "" {
		return value.Null()
	}
	_, _, isCertain := clock.instantOf(&m.stamp)
	if isCertain {
		return value.Null()
	}
	return textIfAny(c, m.stamp.text)
}

func (m *Message) structured(c *value.Context, _ *Clock) value.Value {
	if m.structuredData == "" {
		return value.Null()
	}
	buffer := c.Buffer()
	*buffer = appendStructured(*buffer, m.structuredData)
	return value.JSON(value.Finish(buffer))
}

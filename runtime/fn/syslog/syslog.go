// Package syslog has the function parse_syslog.
package syslog

import (
	_ "time/tzdata" // a program may run where there are no zone files

	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/internal/zones"
	"github.com/pipec-dev/pipec/runtime/value"
)

// Parse is parse_syslog.
func Parse(c *value.Context, v, zoneName value.Value) value.Value {
	var message syslog.Message
	var clock syslog.Clock
	ok := read(c, v, zoneName, &message, &clock)
	if !ok {
		return value.Null()
	}
	return message.Record(c, &clock)
}

// ParseOrNull is Parse on the left of ??, where a failure gives null.
func ParseOrNull(c *value.Context, v, zoneName value.Value) value.Value {
	earlier := c.TakeFailure()
	return c.Recover(Parse(c, v, zoneName), earlier)
}

// read fills a message and a clock. It reports false for null, and where it fails.
func read(c *value.Context, v, zoneName value.Value, message *syslog.Message, clock *syslog.Clock) bool {
	text, ok := c.Need("parse_syslog", v)
	if !ok {
		return false
	}
	name, _ := c.Need("parse_syslog", zoneName) // null names no zone
	if name != "" {
		clock.Zone = zones.Named(name)
		if clock.Zone == nil {
			c.Fail("parse_syslog needs a zone such as Europe/Berlin")
			return false
		}
	}
	ok = message.Read(text)
	if !ok {
		c.Fail("parse_syslog: " + syslog.NotSyslog)
	}
	return ok
}

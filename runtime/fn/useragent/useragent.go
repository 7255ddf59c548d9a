// Package useragent reads the User-Agent header of HTTP.
package useragent

import (
	"strings"

	"github.com/medama-io/go-useragent"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Parse is parse_user_agent. What the text does not tell is absent.
func Parse(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_user_agent", v)
	if !ok {
		return value.Null()
	}
	agent := useragent.NewParser().Parse(text) // there is one parser, which the first call makes
	browser, version := string(agent.Browser()), agent.BrowserVersion()
	// The library knows only browsers, and a crawler often poses as one.
	if browser == "" || agent.IsBot() {
		browser, version = product(text)
	}
	record := c.NewRecord()
	putKnown(record, "browser", browser)
	putKnown(record, "version", version)
	putKnown(record, "os", string(agent.OS()))
	putKnown(record, "device", string(agent.Device()))
	return record.Done()
}

func putKnown(record value.Builder, key, text string) {
	if text != "" {
		record.Put(key, value.String(text))
	}
}

// product gives the name and version by which a tool or a crawler introduces itself: curl/8.5.0 at the start of the
// text, or Googlebot/2.1 after "compatible;".
func product(text string) (name, version string) {
	_, after, isCompatible := strings.Cut(text, "compatible;")
	if isCompatible {
		text = after
	}
	token := strings.TrimSpace(text)
	end := strings.IndexAny(token, " ;()")
	if end >= 0 {
		token = token[:end]
	}
	name, version, hasVersion := strings.Cut(token, "/")
	// Nearly everything claims to be Mozilla.
	if !hasVersion || name == "" || name == "Mozilla" {
		return "", ""
	}
	return name, version
}

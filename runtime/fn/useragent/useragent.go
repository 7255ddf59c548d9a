// Package useragent reads the User-Agent header of HTTP.
package useragent

import (
	"slices"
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
	// For Internet Explorer 11, the library gives the version of its engine.
	if browser == "IE" && strings.Contains(text, "rv:11.0") {
		version = "11.0"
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

// borrowed are the products that nearly every User-Agent names in order to pass for a browser. They identify no tool.
var borrowed = []string{"Mozilla", "AppleWebKit", "Gecko", "Trident", "Chrome", "Safari", "Version", "Mobile", "Build"}

// product gives the name and version by which a tool or a crawler introduces itself, such as curl/8.5.0.
func product(text string) (name, version string) {
	for token := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ;,()", r) }) {
		name, version, _ = strings.Cut(token, "/")
		isAddress := strings.HasSuffix(name, ":")
		if name != "" && version != "" && !isAddress && !slices.Contains(borrowed, name) {
			return name, version
		}
	}
	return "", ""
}

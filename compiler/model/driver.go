package model

import (
	"time"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// Driver is what the schema says about a source or sink driver.
type Driver struct {
	Name string
	// Arrival is empty for a sink.
	Arrival Arrival
	// Fields is the closed record that routing rules and $meta read; nil for a sink.
	Fields *Shape
	// Event is the record that a source composes for each event; nil if that is up to its format.
	Event *Shape
	// Follows says that a local source never finishes, whatever its keys are.
	Follows bool
	// DefaultField is the match_field of a rule that states none; empty if a rule must state one.
	DefaultField string
	// LabelField is the map of a pull driver, such as Kafka's headers, in which a publisher can name what it sends.
	LabelField string
	// LowerCase names the Fields that are maps with keys in lower case.
	LowerCase []string
	// Among maps a field to the driver's key that lists its possible values, as Kafka's topic to topics.
	Among map[string]string
	// Format is the format of a source that states none.
	Format string
	// Replays is false for a source that cannot deliver an unacknowledged event again.
	Replays bool
	// TakesEncoding says that a source reads bytes whose encoding the spec can state.
	TakesEncoding bool
	// Reads has the top-level fields that a sink looks up in every event, so that the scan should find them.
	Reads []string
	// TimeField is the field from which a sink takes an event's time by itself, or "". Its Config then has a field
	// ZonedTime, for that time with the source's timezone applied.
	TimeField string
	// IsZoned says that a sink may find times in any field. Its Config then has a field Zone, for the source's timezone.
	IsZoned bool
	// IsTyped says that a sink's Config has a field Event, for the type of its events.
	IsTyped bool
	// Package is the driver's folder under runtime/.
	Package string
}

// Arrival is how events reach a source.
type Arrival string

// The ways of arrival.
const (
	OnHost Arrival = "local"
	Push   Arrival = "push"
	Pull   Arrival = "pull"
)

// Setting is one key of a driver's configuration. Defaults are filled in; other absent keys are left out.
type Setting struct {
	Key   string
	Pos   diag.Pos
	Value Config
}

// Lookup gives the value of key, or nil.
func Lookup(settings []Setting, key string) Config {
	for _, setting := range settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return nil
}

// Config is a node of a configuration tree. The schema decides the Go type of a key, whichever way the
// user spells it: a key that takes "one or a list" is always a ConfigList.
type Config interface{ config() }

type (
	// ConfigString is a literal string.
	ConfigString Text
	// ConfigInt is a count or a size.
	ConfigInt int64
	// ConfigBool is a switch.
	ConfigBool bool
	// ConfigDuration is a parsed duration.
	ConfigDuration time.Duration
	// ConfigList is a list.
	ConfigList []Config
	// ConfigMap has keys that the user chooses, such as headers.
	ConfigMap []Setting
	// ConfigStruct is one of the schema's shared shapes, such as TLS.
	ConfigStruct struct {
		// Shape is the name of the CUE definition, without the #.
		Shape    string
		Settings []Setting
	}
	// ConfigEnv is a string that is read at start-up.
	ConfigEnv struct {
		Name    string
		Default *string
	}
	// ConfigSecret names a credential.
	ConfigSecret struct{ Name string }
	// ConfigPrivate is a key that takes a secret, but also a ConfigString or a ConfigEnv.
	ConfigPrivate struct{ Value Config }
)

func (ConfigString) config()   {}
func (ConfigInt) config()      {}
func (ConfigBool) config()     {}
func (ConfigDuration) config() {}
func (ConfigList) config()     {}
func (ConfigMap) config()      {}
func (ConfigStruct) config()   {}
func (ConfigEnv) config()      {}
func (ConfigSecret) config()   {}
func (ConfigPrivate) config()  {}
func (*Expr) config()          {}
func (*Template) config()      {}

// Finishes reports whether a source ends by itself once it has read its input.
func (s *Source) Finishes() bool {
	return s.Driver.Arrival == OnHost && !s.Driver.Follows && Lookup(s.Config, "watch") == nil
}

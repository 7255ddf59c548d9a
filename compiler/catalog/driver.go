package catalog

import (
	"cmp"
	"strings"

	"github.com/pipec-dev/pipec/compiler/model"
)

// Driver gives what the schema says about one of the keys of #Sources or #Sinks.
func Driver(key *Key) *model.Driver {
	driver := &model.Driver{Name: key.Name}
	options := map[string]string{}
	for option := range strings.SplitSeq(key.Attributes["driver"], ", ") {
		name, value, hasValue := strings.Cut(option, "=")
		switch {
		case hasValue:
			options[name] = value
		case name == "typed":
			driver.IsTyped = true
		case name == "zoned":
			driver.IsZoned = true
		default:
			driver.Arrival = model.Arrival(name)
		}
	}
	driver.Package = options["package"]
	driver.Reads = strings.Fields(options["reads"])
	driver.TimeField = options["time"]
	if driver.Arrival == "" {
		return driver
	}
	driver.DefaultField = options["field"]
	driver.LabelField = options["label"]
	driver.Format = cmp.Or(options["format"], "json")
	driver.Replays = options["replays"] != "false"
	driver.TakesEncoding = key.Type.Key("encoding") != nil
	driver.Follows = options["follows"] == "true"
	event := Definition("Events").Key(key.Name)
	if event != nil {
		driver.Event = event.Type.Shape()
	}
	fields := Definition("Fields").Key(key.Name).Type
	driver.Fields = fields.Shape()
	driver.Among = map[string]string{}
	for _, field := range fields.Keys {
		if field.Has("lowercase") {
			driver.LowerCase = append(driver.LowerCase, field.Name)
		}
		if field.Has("among") {
			driver.Among[field.Name] = field.Attributes["among"]
		}
	}
	return driver
}

package sigma

import (
	"maps"
	"slices"
	"strings"
)

// windowsAliases holds the other keys that a name from Windows rules has in events.
var windowsAliases = map[string][]string{
	// Security's event 4688.
	"Image":       {"NewProcessName"},
	"ParentImage": {"ParentProcessName"},
	"LogonId":     {"SubjectLogonId"},
	// Rules leave out the spaces that are in Defender's names.
	"Feature_Name": {"Feature Name"},
	"NewValue":     {"New Value"},
	"OldValue":     {"Old Value"},
	"ProcessName":  {"Process Name"},
	"ThreatName":   {"Threat Name"},
}

// flatAliases holds the top-level keys that flat events, such as those of NXLog, use for a name from the XML.
var flatAliases = map[string][]string{
	"Provider_Name": {"ProviderName", "SourceName"},
	"Computer":      {"Hostname"},
	// Values without a name are only in the rendered message.
	"Data": {"Message"},
}

// systemFields are the children of a Windows event's System. Rules name an attribute of one as in Provider_Name.
var systemFields = []string{
	"Channel", "Computer", "Correlation", "EventID", "EventRecordID", "Execution", "Keywords", "Level", "Opcode",
	"Provider", "Security", "Task", "TimeCreated", "Version",
}

// fieldsOf gives the names that the rules read, with their places.
func fieldsOf(rules []*Rule) []Field {
	isWindows := map[string]bool{}
	chooses := map[string]bool{}
	for _, rule := range rules {
		rule.Guard.Tests(func(test *Test) { chooses[test.Field] = test.Field == "Channel" || test.Field == "EventID" })
		note := func(test *Test) {
			for _, name := range []string{test.Field, test.Other} {
				isWindows[name] = isWindows[name] || rule.LogSource.Product == windows
			}
		}
		rule.Guard.Tests(note)
		for _, selection := range rule.Selections {
			selection.Node.Tests(note)
		}
	}
	delete(isWindows, "")
	var fields []Field
	for _, name := range slices.Sorted(maps.Keys(isWindows)) {
		paths := [][]string{{name}}
		if strings.Contains(name, ".") {
			paths = append(paths, strings.Split(name, "."))
		}
		field := Field{Name: name, Paths: paths, Chooses: chooses[name]}
		if isWindows[name] {
			field.Paths = windowsPaths(name, paths)
			field.Wrapped = wrappedPaths(name, field.Paths)
		}
		fields = append(fields, field)
	}
	return fields
}

// windowsPaths adds the paths at which a Windows event may have a name, whether the event is flat or comes from the
// winlog format.
func windowsPaths(name string, paths [][]string) [][]string {
	inSystem := append([]string{"System"}, strings.SplitN(name, "_", 2)...)
	switch name {
	case "Channel", "EventID":
		// Guards select a rule's events by these fields, so a field of the same name in EventData must not count.
		return append(paths, inSystem)
	case "SourceName":
		// Defender's "Source Name" comes first, since NXLog uses SourceName for the event's provider.
		paths = append([][]string{{"Source Name"}, {"EventData", "Source Name"}}, paths...)
	}
	paths = append(paths, []string{"EventData", name}, []string{"UserData", name})
	if slices.Contains(systemFields, inSystem[1]) {
		paths = append(paths, inSystem)
	}
	for _, alias := range windowsAliases[name] {
		paths = append(paths, []string{alias}, []string{"EventData", alias})
	}
	for _, alias := range flatAliases[name] {
		paths = append(paths, []string{alias})
	}
	return paths
}

// winlogbeatPaths holds the places where Winlogbeat has what XML has outside EventData and UserData.
var winlogbeatPaths = map[string][]string{
	"Channel":       {"winlog", "channel"},
	"Computer":      {"winlog", "computer_name"},
	"EventID":       {"winlog", "event_id"},
	"EventRecordID": {"winlog", "record_id"},
	"Provider_Name": {"winlog", "provider_name"},
	// Values without a name are all in the rendered message.
	"Data": {"message"},
}

// winlogbeatSections holds Winlogbeat's names for the parts of an event that have named values.
var winlogbeatSections = map[string]string{"EventData": "event_data", "UserData": "user_data"}

// wrappedPaths gives the places of a name in Winlogbeat's events, and in those that keep XML's outer Event.
// paths are its places in an event that is not wrapped.
func wrappedPaths(name string, paths [][]string) (wrapped [][]string) {
	for _, path := range paths {
		section := winlogbeatSections[path[0]]
		switch {
		case section != "" && len(path) > 1:
			wrapped = append(wrapped, slices.Concat([]string{"winlog", section}, path[1:]), slices.Concat([]string{"Event"}, path))
		case path[0] == "System" && len(path) > 1:
			// Converters of EVTX files put an element's attributes under #attributes, and then its text under #text.
			element := []string{"Event", "System", path[1]}
			marked := []string{"#text"}
			if len(path) > 2 {
				marked = []string{"#attributes", path[2]}
			}
			wrapped = append(wrapped, slices.Concat(element, marked), slices.Concat(element, path[2:]))
		}
	}
	if winlogbeatPaths[name] != nil {
		wrapped = append(wrapped, winlogbeatPaths[name])
	}
	return wrapped
}

package main

import (
	_ "embed"
	"fmt"
	"strings"
)

const (
	// accessPattern takes a line of a web server's combined log apart.
	accessPattern = `^(?P<client>[^ ]+) [^ ]+ (?P<user>[^ ]+) \[(?P<time>[^\]]+)\] "(?P<method>[A-Z]+) (?P<path>[^ ]+) (?P<protocol>[^"]+)" (?P<status>\d+) (?P<bytes>\d+) "(?P<referrer>[^"]*)" "(?P<agent>[^"]*)"$`
	accessTypes   = `{set: {time: "parse_time(time, '%d/%b/%Y:%H:%M:%S %z')", status: "int(status)", bytes: "int(bytes)"}},`
)

//go:embed parsers/firewall.cue
var firewallParser string

func accessLog() workload {
	parse := fmt.Sprintf("{merge: %q},", "parse_regex(message, `"+accessPattern+"`)")
	return workload{
		name: "access log by regex", shape: shape{format: "lines", text: accessText}, peerConfig: "access",
		steps: parse + accessTypes + `{drop: ["message"]},`,
	}
}

func containerByStart() workload {
	return workload{
		name: "container, multiline by start", shape: shape{format: "container", text: containerText},
		peerConfig: "container", more: `sources: in: multiline: start: #"^\d{4}-\d\d-\d\d "#`,
	}
}

func containerByTraces() workload {
	return workload{
		name: "container, stack traces", shape: shape{format: "container", text: containerText},
		more: `sources: in: multiline: "stack_traces"`,
	}
}

func firewall() workload {
	return workload{
		name: "firewall to OCSF", shape: shape{format: "lines", text: firewallText}, peerConfig: "firewall",
		more: firewallParser + `sources: in: source_type: "firewall"`,
	}
}

// firewallAmong is the firewall's job, in a spec with other parsers that no event enters.
func firewallAmong(others int) workload {
	w := firewall()
	w.name = fmt.Sprintf("%s, among %d parsers", w.name, others+1)
	routes := repeated(others, `{match_field: ".name", match_value: "vendor%d.log", source_type: "vendor%[1]d"},`)
	w.more = firewallParser + `sources: in: routing: {default: "firewall", rules: [` + routes + "]}\n"
	for i := range others {
		w.more += vendorParser(fmt.Sprint("vendor", i))
	}
	return w
}

// vendorParser declares a parser that maps 48 keys, in six steps.
func vendorParser(vendor string) string {
	var steps strings.Builder
	for group := range 6 {
		assignment := fmt.Sprintf(`"group%d.field%%d": "%s.key%[1]d_%%[1]d",`, group, vendor)
		steps.WriteString("{set: {" + repeated(8, assignment) + "}},")
	}
	return fmt.Sprintf(`parsers: %s: steps: [{select: %[1]s: "parse_kv(message)"}, %s {drop: [%[1]q]}]`+"\n", vendor, &steps)
}

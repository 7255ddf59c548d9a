package main

import (
	"fmt"
	"slices"

	"github.com/pipec-dev/pipec/schema/ready"
)

const importReady = `import "github.com/pipec-dev/pipec/schema/ready"` + "\n"

// readyWorkloads has two rows for each OCSF parser: alone, and in a spec with all the others, which no event enters.
func readyWorkloads() []workload {
	var all []workload
	for _, fixture := range ready.Fixtures() {
		alone := workload{
			name: "ready.ocsf." + fixture.Parser, shape: shape{fixture: fixture.Parser}, imports: importReady,
			more: fmt.Sprintf("parsers: %s: ready.ocsf.%[1]s\nsources: in: source_type: %[1]q", fixture.Parser),
		}
		among := alone
		among.name += ", among all"
		among.more = fmt.Sprintf(`parsers: ready.ocsf
sources: in: routing: {default: %q, rules: [for name, _ in parsers if name != %[1]q {match_field: ".name", match_value: name, source_type: name}]}`, fixture.Parser)
		all = append(all, alone, among)
	}
	return all
}

// repeatFixture fills the dataset with its parser's fixture, over and over, until it has so many bytes.
func (d *dataset) repeatFixture(bytes int) {
	fixtures := ready.Fixtures()
	at := slices.IndexFunc(fixtures, func(f ready.Fixture) bool { return f.Parser == d.fixture })
	fixture := fixtures[at]
	// A run is the records under one header. Each run is repeated on its own, so that its header comes only once,
	// as in a real file.
	var runs [][]ready.Record
	size := 0
	for _, record := range fixture.Records {
		if record.Header != "" || runs == nil {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], record)
		size += len(record.Text) + 1
	}
	for _, run := range runs {
		first := len(d.lines)
		for range bytes/size + 1 {
			for _, record := range run {
				d.addLine(record.Text)
			}
		}
		d.lines[first] = run[0].Header + d.lines[first]
	}
}

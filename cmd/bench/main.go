// Command bench times built programs on data that it generates, checks what they deliver, and prints a table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

type options struct {
	events, runs        int
	seed                uint64
	peer, chart, folder string
	only                *regexp.Regexp
}

func main() {
	log.SetFlags(0)
	if name := os.Getenv(floorVariable); name != "" {
		if err := floors[name](context.Background()); err != nil {
			log.Fatal(err)
		}
		return
	}
	o := options{only: regexp.MustCompile("")}
	rsyslog, _ := exec.LookPath("rsyslogd") // without it there is no peer
	flag.IntVar(&o.events, "events", 500_000, "how many events of the usual size; other inputs have as many bytes")
	flag.IntVar(&o.runs, "runs", 3, "how many runs the median is of")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the data")
	flag.StringVar(&o.peer, "peer", rsyslog, "the `binary` to compare with: rsyslogd or fluent-bit")
	flag.StringVar(&o.chart, "chart", "", "draw the comparison with the peer in this SVG `file`")
	flag.StringVar(&o.folder, "folder", os.TempDir(), "where to put the data; /dev/shm leaves the disk out")
	flag.TextVar(o.only, "run", o.only, "run only the workloads whose names match this `regexp`; pipec's own commands are named tools")
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) (err error) {
	o.folder, err = os.MkdirTemp(o.folder, "pipec-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.folder)
	fmt.Print(tableHeader)
	var results []result
	var data *dataset
	chosen := slices.DeleteFunc(workloads(), func(w workload) bool { return !o.only.MatchString(w.name) })
	for _, w := range chosen {
		if data == nil || data.shape != w.shape {
			data, err = generate(w.shape, o)
			if err != nil {
				return err
			}
		}
		r, err := measure(w, data, o)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		results = append(results, r)
		fmt.Print(r.row())
	}
	if o.only.MatchString("tools") {
		if err := timeTools(o); err != nil {
			return fmt.Errorf("tools: %w", err)
		}
	}
	if o.chart == "" {
		return nil
	}
	return os.WriteFile(o.chart, []byte(chart(results)), 0o644)
}

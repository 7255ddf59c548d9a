// Command bench times built programs on data that it generates, checks what they deliver, and prints a table.
//
// A workload is a spec with the shape of its input. Up to three contenders run it: pipec's program, a peer (another
// log processor), and a floor (the least work that the job can take). Each run has a scene of its own, which
// feeds the contender and counts what it delivers.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
)

// options are the command's flags.
type options struct {
	events, runs        int
	seed                uint64
	peer, chart, folder string
	only                *regexp.Regexp
}

func main() {
	log.SetFlags(0)
	var err error
	if name := os.Getenv(floorVariable); name != "" {
		err = floors[name](context.Background())
	} else {
		err = run(parseFlags())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func parseFlags() options {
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
	return o
}

func run(o options) (err error) {
	o.folder, err = os.MkdirTemp(o.folder, "pipec-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.folder)
	results, err := runWorkloads(o)
	if err != nil {
		return err
	}
	if o.only.MatchString("tools") {
		err = timeTools(o)
		if err != nil {
			return fmt.Errorf("tools: %w", err)
		}
	}
	if o.chart == "" {
		return nil
	}
	return os.WriteFile(o.chart, []byte(chart(results)), 0o644)
}

// runWorkloads measures the chosen workloads, and prints the row of each as soon as it is known.
func runWorkloads(o options) (results []result, err error) {
	fmt.Print(tableHeader)
	var data *dataset
	for _, w := range workloads() {
		if !o.only.MatchString(w.name) {
			continue
		}
		if data == nil || data.shape != w.shape {
			data, err = generate(w.shape, o)
			if err != nil {
				return nil, err
			}
		}
		r, err := measure(w, data, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
		results = append(results, r)
		fmt.Print(r.row())
	}
	return results, nil
}

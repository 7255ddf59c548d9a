package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// timeTools prints a table of how long pipec's commands take on the starter, and what an idle program costs.
func timeTools(o options) error {
	pipec, project := filepath.Join(o.folder, "pipec"), filepath.Join(o.folder, "starter")
	large := subscribers(500)
	large.more += rules(2000).more
	if err := errors.Join(
		execute("", "go", "build", "-o", pipec, "github.com/pipec-dev/pipec/cmd/pipec"),
		execute("", pipec, "init", project),
		os.WriteFile(filepath.Join(o.folder, "large.cue"), []byte(large.spec()), 0o600),
	); err != nil {
		return err
	}
	edit := func() error {
		text := workload{steps: fmt.Sprintf(`{where: "n > %d"},`, time.Now().UnixNano())}.spec()
		return os.WriteFile(filepath.Join(o.folder, "edited.cue"), []byte(text), 0o600)
	}
	fmt.Print("\n| command | ms |\n|---|--:|\n")
	for _, tool := range []struct {
		name string
		argv []string
	}{
		{"`pipec check`", []string{pipec, "check", "."}},
		{"`pipec check`, 500 pipelines and 2,000 rules", []string{pipec, "check", "../large.cue"}},
		{"`pipec test`", []string{pipec, "test", "."}},
		{"`pipec build` after an edit", []string{pipec, "build", "../edited.cue", "-o", "../edited"}},
		{"`pipec build` with no edit", []string{pipec, "build", ".", "-o", "../app"}},
		{"the program, from start to exit", []string{"../app"}},
	} {
		var times []time.Duration
		for range o.runs + 1 {
			err := edit()
			start := time.Now()
			err = cmp.Or(err, execute(project, tool.argv...))
			if err != nil {
				return err
			}
			times = append(times, time.Since(start))
		}
		warm := slices.Sorted(slices.Values(times[1:]))
		fmt.Printf("| %s | %d |\n", tool.name, warm[len(warm)/2].Milliseconds())
	}
	return watchIdle(o)
}

func execute(folder string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = folder
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// watchIdle follows an empty file.
func watchIdle(o options) error {
	const period = 10 * time.Second
	binary, input := filepath.Join(o.folder, "idle"), filepath.Join(o.folder, "empty")
	if err := errors.Join(compile(workload{source: fileSource + `, watch: "1s"`}.spec(), binary), os.WriteFile(input, nil, 0o600)); err != nil {
		return err
	}
	cmd := exec.Command(binary)
	cmd.Dir = o.folder
	cmd.Env = []string{"IN=" + input}
	if err := cmd.Start(); err != nil {
		return err
	}
	time.Sleep(period)
	peak := peakMemory(cmd.Process)
	info, err := os.Stat(binary)
	err = errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait())
	if err == nil {
		share := 100 * cpuTime(cmd.ProcessState).Seconds() / period.Seconds()
		fmt.Printf("\nA program that follows an empty file has %.1f MB, and takes %d MiB and %.2f%% of a core.\n", float64(info.Size())/1e6, peak>>20, share)
	}
	return err
}

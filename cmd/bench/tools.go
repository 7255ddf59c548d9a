package main

import (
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
	pipec := filepath.Join(o.folder, "pipec")
	project := filepath.Join(o.folder, "starter")
	err := execute("", "go", "build", "-o", pipec, "github.com/pipec-dev/pipec/cmd/pipec")
	if err != nil {
		return err
	}
	err = execute("", pipec, "init", project)
	if err != nil {
		return err
	}
	large := subscribers(500)
	large.more += rules(2000).more
	err = os.WriteFile(filepath.Join(o.folder, "large.cue"), []byte(large.spec()), 0o600)
	if err != nil {
		return err
	}
	commands := []struct {
		name string
		argv []string
	}{
		{"`pipec check`", []string{pipec, "check", "."}},
		{"`pipec check`, 500 pipelines and 2,000 rules", []string{pipec, "check", "../large.cue"}},
		{"`pipec test`", []string{pipec, "test", "."}},
		{"`pipec build` after an edit", []string{pipec, "build", "../edited.cue", "-o", "../edited"}},
		{"`pipec build` with no edit", []string{pipec, "build", ".", "-o", "../app"}},
		{"the program, from start to exit", []string{"../app"}},
	}
	fmt.Print("\n| command | ms |\n|---|--:|\n")
	for _, command := range commands {
		took, err := timeCommand(o, project, command.argv)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d |\n", command.name, took.Milliseconds())
	}
	return watchIdle(o)
}

// timeCommand gives the median time of a command, not counting a first run that warms the caches.
// Before each run it changes edited.cue, so that no build of that spec is cached.
func timeCommand(o options, folder string, argv []string) (time.Duration, error) {
	var times []time.Duration
	for range o.runs + 1 {
		edited := workload{steps: fmt.Sprintf(`{where: "n > %d"},`, time.Now().UnixNano())}
		err := os.WriteFile(filepath.Join(o.folder, "edited.cue"), []byte(edited.spec()), 0o600)
		if err != nil {
			return 0, err
		}
		start := time.Now()
		err = execute(folder, argv...)
		if err != nil {
			return 0, err
		}
		times = append(times, time.Since(start))
	}
	warm := times[1:]
	slices.Sort(warm)
	return warm[len(warm)/2], nil
}

func execute(folder string, argv ...string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// watchIdle prints the size, memory and CPU share of a program that follows an empty file.
func watchIdle(o options) error {
	const period = 10 * time.Second
	binary := filepath.Join(o.folder, "idle")
	err := compile(workload{source: followedSource}.spec(), binary)
	if err != nil {
		return err
	}
	info, err := os.Stat(binary)
	if err != nil {
		return err
	}
	input := filepath.Join(o.folder, "empty")
	err = os.WriteFile(input, nil, 0o600)
	if err != nil {
		return err
	}
	cmd := exec.Command(binary)
	cmd.Dir = o.folder
	cmd.Env = []string{"IN=" + input}
	err = cmd.Start()
	if err != nil {
		return err
	}
	time.Sleep(period)
	peak := peakMemory(cmd.Process)
	signalErr := cmd.Process.Signal(syscall.SIGTERM)
	exitErr := cmd.Wait()
	err = errors.Join(signalErr, exitErr)
	if err != nil {
		return err
	}
	percent := 100 * cpuTime(cmd.ProcessState).Seconds() / period.Seconds()
	fmt.Printf("\nA program that follows an empty file has %.1f MB, and takes %d MiB and %.2f%% of a core.\n",
		float64(info.Size())/megabyte, peak/mebibyte, percent)
	return nil
}

// Command standins serves Kafka, Pub/Sub, S3 and SQS on loopback, with the inputs of a spec's tests in them.
// It runs a command with the variables that lead there, or prints them and waits.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/pipec-dev/pipec/compiler/check"
	"github.com/pipec-dev/pipec/internal/standin"
)

func main() {
	err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "standins:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return errors.New("usage: standins SPEC [COMMAND...]")
	}
	checked, diags, err := check.Path(args[0], nil)
	if err != nil {
		return err
	} else if diags.HasErrors() {
		return errors.New("the spec has errors: run pipec check")
	}
	servers, err := standin.StartFor(checked.Spec)
	if err != nil {
		return err
	}
	defer servers.Stop()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(args) == 1 {
		fmt.Println("export", strings.Join(servers.Env, " "))
		<-ctx.Done()
		return nil
	}
	cmd := exec.CommandContext(ctx, args[1], args[2:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), servers.Env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	runErr := cmd.Run()
	if ctx.Err() == nil {
		return runErr
	}
	return nil
}

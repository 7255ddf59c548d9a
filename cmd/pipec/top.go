package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pipec-dev/pipec/runtime/admin"
)

// topPeriod is the time between two reports, and so the time over which rates are measured.
const topPeriod = time.Second

func topCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "top --admin ADDR", Short: "Show a live table of a running program", Args: cobra.NoArgs,
		Long: "Shows each component's state, rates and counts every second, with those in trouble first.\n" +
			"The arrows, Page Up, Page Down, Home and End scroll, and q quits. Into a pipe, it prints everything once.",
	}
	client := newAdminClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		first, err := client.report(cmd.Context())
		if err != nil {
			return err
		}
		start := topFigures{address: client.address, report: first}
		if isTerminal(os.Stdout) {
			return showLive(cmd.Context(), client, start, os.Stdin, os.Stdout)
		}
		time.Sleep(topPeriod)
		second, err := client.report(cmd.Context())
		if err != nil {
			return err
		}
		_, err = fmt.Print(start.followedBy(second).text())
		return err
	}
	return cmd
}

// topFigures is what top knows of a program at one time.
type topFigures struct {
	address string
	// report is the latest. previous is the one before it, or the zero Report if the rates are unknown.
	report, previous admin.Report
	// isSilent says that the program has failed to answer since report.
	isSilent bool
}

func (f topFigures) followedBy(report admin.Report) topFigures {
	next := topFigures{address: f.address, report: report}
	if !f.isSilent && f.report.Started.Equal(report.Started) {
		next.previous = f.report
	}
	return next
}

func (f topFigures) silenced() topFigures {
	return topFigures{address: f.address, report: f.report, isSilent: true}
}

// showLive takes over a terminal until ctx ends or the user quits.
func showLive(ctx context.Context, client *adminClient, figures topFigures, in, out *os.File) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	keys := make(chan key)
	if isTerminal(in) {
		before, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return err
		}
		defer func() { _ = term.Restore(int(in.Fd()), before) }() // it fails only if the terminal is gone
		go sendKeys(ctx, in, keys)
	}
	fmt.Fprint(out, enterOwnScreen)
	defer fmt.Fprint(out, leaveOwnScreen)

	// Reports come from another goroutine, so that the keys work while the program hangs.
	updates := make(chan topFigures)
	go sendUpdates(ctx, client, figures, updates)
	sizeChecks := time.Tick(topPeriod / 2)
	var view viewport
	var terminal screen
	for {
		view.resize(out)
		fmt.Fprint(out, terminal.update(view.frame(figures), view.width))
		select {
		case <-ctx.Done():
			return nil
		case figures = <-updates:
		case <-sizeChecks:
		case pressed := <-keys:
			if pressed == keyQuit {
				return nil
			}
			view.scroll(pressed)
		}
	}
}

func sendUpdates(ctx context.Context, client *adminClient, figures topFigures, updates chan<- topFigures) {
	for {
		time.Sleep(topPeriod)
		report, err := client.report(ctx)
		if err != nil {
			figures = figures.silenced()
		} else {
			figures = figures.followedBy(report)
		}
		select {
		case updates <- figures:
		case <-ctx.Done():
			return
		}
	}
}

func sendKeys(ctx context.Context, terminal io.Reader, keys chan<- key) {
	in := bufio.NewReader(terminal)
	for {
		pressed, err := readKey(in)
		if err != nil {
			return
		}
		select {
		case keys <- pressed:
		case <-ctx.Done():
			return
		}
	}
}

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/runtime/admin"
)

func tapCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "tap TOPIC --admin ADDR", Short: "Print the events of a topic in a running program", Args: arguments(1, 1),
		Long: "Prints the events of a topic, of sources.NAME or of sinks.NAME, or the dead_letters, as they pass.\n" +
			"A source's events are as decoded, before any parser, and scrubbed as their dead letters would be.\n" +
			"It never slows the program: if it falls behind, it says on stderr how many it missed.",
	}
	cmd.Flags().IntVarP(&limit, "count", "n", 0, "stop after this many events")
	client := newAdminClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		go warnOfSilence(cmd.Context(), client, os.Stderr)
		body, err := client.get(cmd.Context(), "/tap/"+url.PathEscape(args[0]))
		if err != nil {
			return err
		}
		defer body.Close()
		err = printTap(os.Stdout, os.Stderr, body, limit)
		if cmd.Context().Err() != nil {
			return nil // Ctrl-C is the usual way to end a tap
		}
		return err
	}
	return cmd
}

// warnOfSilence says when the program stops answering, and when it answers again, until ctx ends. A tap by itself
// cannot tell a hung program from one that has no events.
func warnOfSilence(ctx context.Context, client *adminClient, stderr io.Writer) {
	wasSilent := false
	for ctx.Err() == nil {
		_, err := client.report(ctx)
		isSilent := errors.Is(err, errNoAnswer)
		switch {
		case isSilent && !wasSilent:
			fmt.Fprintln(stderr, "pipec:", err)
		case wasSilent && err == nil:
			fmt.Fprintln(stderr, "pipec: the program answers again")
		}
		wasSilent = isSilent
		time.Sleep(reportPatience)
	}
}

const withheldNote = "pipec: a record is withheld if it shows a field that the steps read and then hide, or if it could not be decoded. " +
	"The state folder's file has the dead letters' records, and a tap on a sink has the events"

var errTapEnded = errors.New("the tap was cut off: the program has ended, or the connection to it is lost")

// printTap copies a tap's events to stdout until it has printed limit of them. A limit of 0 means no limit.
func printTap(stdout, stderr io.Writer, tap io.Reader, limit int) error {
	const bufferSize = 64 << 10
	in := bufio.NewReaderSize(tap, bufferSize)
	out := bufio.NewWriterSize(stdout, bufferSize)
	hasExplained := false
	for printed := 0; limit == 0 || printed < limit; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return errors.Join(errTapEnded, out.Flush())
		}
		if missed, isNote := bytes.CutPrefix(line, []byte(admin.MissedPrefix)); isNote {
			fmt.Fprintf(stderr, "pipec: missed %s events\n", bytes.TrimSpace(missed))
		} else {
			writeEscaped(out, line)
			printed++
		}
		if !hasExplained && bytes.Contains(line, []byte(`"raw_withheld":true`)) {
			fmt.Fprintln(stderr, withheldNote)
			hasExplained = true
		}
		if in.Buffered() > 0 {
			continue
		}
		err = out.Flush()
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// writeEscaped writes a line of JSON with \u escapes for the characters that could control a terminal. They can occur
// only in strings, so the JSON means the same. The next Flush reports any error.
func writeEscaped(out *bufio.Writer, json []byte) {
	for {
		at := bytes.IndexFunc(json, controlsTerminal)
		if at < 0 {
			_, _ = out.Write(json)
			return
		}
		r, size := utf8.DecodeRune(json[at:])
		fmt.Fprintf(out, `%s\u%04x`, json[:at], r)
		json = json[at+size:]
	}
}

// controlsTerminal reports whether r is a control character that JSON allows unescaped, or one that reorders text.
func controlsTerminal(r rune) bool {
	const del = 0x7f
	return r >= del && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

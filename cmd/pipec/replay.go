package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/runtime/admin"
	"github.com/pipec-dev/pipec/runtime/replay"
)

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "replay --admin ADDR", Short: "Send the dead letters of a running program in again", Args: arguments(0, 0),
		Long: "Sends the dead letters in a program's state folder in again, where they entered. A letter leaves the file\n" +
			"once it is delivered. The exit status is 3 if some stay. For a program that is not running, use PROGRAM --replay.",
	}
	client := newAdminClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		body, err := client.call(cmd.Context(), http.MethodPost, "/replay", http.Header{admin.ReplayHeader: {"1"}})
		if err != nil {
			return err
		}
		summary := followReplay(body, cmd.ErrOrStderr())
		_ = body.Close() // it was only read
		fmt.Fprint(cmd.OutOrStdout(), summary.Text())
		if summary.ExitStatus() != 0 {
			os.Exit(summary.ExitStatus())
		}
		return nil
	}
	return cmd
}

// followReplay gives the last summary in an answer, and now and then tells how far a long replay has come.
func followReplay(answer io.Reader, progress io.Writer) replay.Summary {
	const period = 5 * time.Second
	var last replay.Summary
	told := time.Now()
	for summaries := json.NewDecoder(answer); !last.IsFinal; {
		var next replay.Summary
		err := summaries.Decode(&next)
		if err != nil {
			last.Error = "the connection to the program was lost, so more may have been delivered than is counted here"
			break
		}
		last = next
		if !last.IsFinal && time.Since(told) >= period {
			fmt.Fprintf(progress, "pipec: so far %s\n", last.Counts())
			told = time.Now()
		}
	}
	return last
}

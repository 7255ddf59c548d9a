package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/runtime/admin"
)

// adminClient talks to a running program.
type adminClient struct{ address string }

func newAdminClient(cmd *cobra.Command) *adminClient {
	client := new(adminClient)
	cmd.Flags().StringVar(&client.address, "admin", "", "the program's --admin `address`; PIPEC_ADMIN_TOKEN is sent if it is set")
	cobra.CheckErr(cmd.MarkFlagRequired("admin"))
	return client
}

func (c *adminClient) get(ctx context.Context, path string) (io.ReadCloser, error) {
	return c.call(ctx, http.MethodGet, path, http.Header{})
}

func (c *adminClient) call(ctx context.Context, method, path string, header http.Header) (io.ReadCloser, error) {
	base := c.address
	if strings.HasPrefix(base, ":") {
		base = "localhost" + base
	}
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(base, "/")+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	if token := os.Getenv("PIPEC_ADMIN_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w (does the program run with --admin?)", err)
	} else if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<12)) // the status alone will do
		return nil, fmt.Errorf("%s: %s", c.address, cmp.Or(strings.TrimSpace(string(text)), response.Status))
	}
	return response.Body, nil
}

func tapCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use: "tap TOPIC --admin ADDR", Short: "Print the events of a topic in a running program", Args: arguments(1, 1),
		Long: "Prints the events of a topic, of sources.NAME or of sinks.NAME, or the dead_letters, as they pass.\n" +
			"A source's events are as decoded, before any parser or redact.\nIt never slows the program: if it falls behind, it says on stderr how many it missed.",
	}
	cmd.Flags().IntVarP(&limit, "count", "n", 0, "stop after this many events")
	client := newAdminClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		body, err := client.get(cmd.Context(), "/tap/"+url.PathEscape(args[0]))
		if err != nil {
			return err
		}
		defer body.Close()
		in, out := bufio.NewReaderSize(body, 1<<16), bufio.NewWriterSize(os.Stdout, 1<<16)
		for printed := 0; limit == 0 || printed < limit; {
			line, err := in.ReadBytes('\n')
			if err != nil {
				break // the program has ended, or the user has
			}
			if missed, isNote := bytes.CutPrefix(line, []byte(admin.MissedPrefix)); isNote {
				fmt.Fprintf(os.Stderr, "pipec: missed %s events\n", bytes.TrimSpace(missed))
			} else {
				_, _ = out.Write(line) // the flush tells of any error
				printed++
			}
			if in.Buffered() == 0 && out.Flush() != nil {
				break
			}
		}
		return out.Flush()
	}
	return cmd
}

// adminCommands are those that talk to a running program.
func adminCommands() []*cobra.Command {
	return []*cobra.Command{tapCommand(), topCommand(), replayCommand()}
}

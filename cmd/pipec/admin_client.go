package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/runtime/admin"
)

// adminCommands gives the commands that talk to a running program.
func adminCommands() []*cobra.Command {
	return []*cobra.Command{tapCommand(), topCommand(), replayCommand()}
}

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
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		const longestMessage = 4 << 10
		text, _ := io.ReadAll(io.LimitReader(response.Body, longestMessage)) // the status alone will do
		return nil, fmt.Errorf("%s: %s", c.address, cmp.Or(strings.TrimSpace(string(text)), response.Status))
	}
	return response.Body, nil
}

// reportPatience is how long a program may take to give its report, before it counts as hung.
const reportPatience = 5 * time.Second

var errNoAnswer = errors.New("gives no answer in time: the program hangs or is suspended, or the network drops the connection")

func (c *adminClient) report(ctx context.Context) (report admin.Report, err error) {
	ctx, cancel := context.WithTimeout(ctx, reportPatience)
	defer cancel()
	body, err := c.get(ctx, "/status.json")
	if errors.Is(err, context.DeadlineExceeded) {
		return report, fmt.Errorf("%s %w", c.address, errNoAnswer)
	}
	if err != nil {
		return report, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&report)
	return report, err
}

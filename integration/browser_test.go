//go:build integration

package integration_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

// browserPatience ends a test that would hang. It is far more than a loaded machine needs.
const browserPatience = 2 * time.Minute

// browser is a tab of Chromium, driven through the DevTools protocol on a pair of pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
}

// devtoolsAnswer has the parts that the tests read of the answer to any command.
type devtoolsAnswer struct {
	ID     int
	Error  json.RawMessage
	Result struct {
		TargetID, SessionID string
		Data                []byte
		Result              struct{ Value json.RawMessage }
	}
}

func openBrowser(t *testing.T, url string, width int) *browser {
	t.Helper()
	theirCommands, commands, err := os.Pipe()
	Must(t, err)
	answers, theirAnswers, err := os.Pipe()
	Must(t, err)
	profile, err := os.MkdirTemp("", "browser")
	Must(t, err)
	chromium := exec.Command("chromium", "--headless", "--no-sandbox", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking", "--no-proxy-server")
	chromium.ExtraFiles = []*os.File{theirCommands, theirAnswers}
	Must(t, chromium.Start())
	Must(t, theirCommands.Close())
	Must(t, theirAnswers.Close())
	t.Cleanup(func() {
		_ = chromium.Process.Kill() // it may have ended
		_ = chromium.Wait()         // it reports the kill
		_ = commands.Close()
		_ = answers.Close()
		_ = os.RemoveAll(profile) // its child processes may still be writing there
	})
	Must(t, answers.SetReadDeadline(time.Now().Add(3*browserPatience)))

	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	target := b.call("Target.createTarget", `{"url":"about:blank"}`).Result.TargetID
	b.session = b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target)).Result.SessionID
	b.resize(width)
	b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, url))
	return b
}

func (b *browser) call(method, parameters string) devtoolsAnswer {
	b.t.Helper()
	b.lastID++
	_, err := fmt.Fprintf(b.commands, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.lastID, b.session, method, parameters)
	Must(b.t, err)
	for {
		message, err := b.answers.ReadBytes(0)
		Must(b.t, err)
		var answer devtoolsAnswer
		Must(b.t, json.Unmarshal(bytes.TrimSuffix(message, []byte{0}), &answer))
		if answer.ID == b.lastID {
			return answer
		}
	}
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":1000,"deviceScaleFactor":1,"mobile":false}`, width))
}

// evaluate gives a script's value as JSON, or nothing if the script fails, as it may while a page loads.
func (b *browser) evaluate(script string) string {
	b.t.Helper()
	quoted, err := json.Marshal(script)
	Must(b.t, err)
	return string(b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%s,"returnByValue":true}`, quoted)).Result.Result.Value)
}

// await waits until a script gives true.
func (b *browser) await(condition string) {
	b.t.Helper()
	deadline := time.Now().Add(browserPatience)
	for b.evaluate(condition) != "true" {
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s\nthe page: %s", condition, b.evaluate("document.body.innerText"))
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// awaitText waits until the visible text of an element matches a regular expression. Tabs part a row's cells.
func (b *browser) awaitText(selector, pattern string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`new RegExp(%q).test(document.querySelector(%q).innerText)`, pattern, selector))
}

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
	"github.com/pipec-dev/pipec/internal/standin"
)

// newJournal skips the test on a machine without systemd's tools.
func newJournal(t *testing.T) *standin.Journal {
	for _, tool := range []string{"journalctl", standin.JournalWriter} {
		_, err := exec.LookPath(tool)
		if err != nil {
			t.Skip("needs the packages systemd and systemd-journal-remote: ", err)
		}
	}
	return &standin.Journal{Folder: t.TempDir()}
}

func journalEnv(journal *standin.Journal) []string {
	return []string{"PEER=" + journal.Folder, "PATH=" + os.Getenv("PATH")}
}

var cursorNumber = regexp.MustCompile(`;i=([0-9a-f]+);`)

// savedEntries gives the number of the entry that a program would resume after.
func savedEntries(p *Program) int {
	content, _ := os.ReadFile(p.Path("state/sources.in/journal.positions"))
	cursors := cursorNumber.FindAllSubmatch(content, -1)
	if cursors == nil {
		return 0
	}
	number, _ := strconv.ParseInt(string(cursors[len(cursors)-1][1]), 16, 0)
	return int(number)
}

func journalUpstream(t *testing.T) upstream {
	journal := newJournal(t)
	var program *Program
	return upstream{
		source:       `{driver: "journald", directory: {env: "PEER"}, source_type: "x"}` + "\n" + `parsers: x: steps: [{replace: "parse_json(message)"}]`,
		env:          journalEnv(journal),
		send:         func(events []string) { Must(t, journal.Write("a", standin.Messages(events...)...)) },
		runsIn:       func(p *Program) { program = p },
		acknowledged: func() int { return savedEntries(program) },
	}
}

func TestJournalEntriesBecomeEvents(t *testing.T) {
	t.Parallel()
	journal := newJournal(t)
	p := Build(t, `limits: event_size: 100Ki
sources: in: {driver: "journald", directory: {env: "PEER"}, units: ["ssh", "web@*"]
	routing: {default: "other", rules: [{match_field: "priority", match_value: "3", source_type: "error"}, {match_value: "ssh.service", source_type: "ssh"}]}}
pipelines: a: [{from: "in"}, {where: "time > '2020-01-01T00:00:00Z'"}, {drop: ["time", "fields._BOOT_ID"]}, {to: "out"}]
sinks: out: {driver: "file", path: "out"}`)
	p.Env = journalEnv(journal)
	const ssh = "_SYSTEMD_UNIT=ssh.service"
	Must(t, journal.Write("a",
		[]string{"MESSAGE=two\nlines", ssh, "PRIORITY=3", "SYSLOG_IDENTIFIER=sshd", "_HOSTNAME=h"},
		[]string{"MESSAGE=unwanted", "_SYSTEMD_UNIT=cron.service"},
		[]string{"MESSAGE=forged", "_SYSTEMD_UNIT=cron.service", "_PID=7", "UNIT=ssh.service"},
		[]string{"MESSAGE=" + strings.Repeat("x", 300<<10), ssh},
		[]string{"MESSAGE=" + strings.Repeat("x\n", 300<<10), ssh},
		[]string{"MESSAGE=a\xff", ssh, "TAG=1", "TAG=\xfe"},
		[]string{"MESSAGE=Started", "_PID=1", "UNIT=web@1.service"}))
	run := p.Start()
	p.AwaitLines("out", 3)
	run.Stop()
	Equal(t, p.Lines("out"), []string{
		`{"message":"two\nlines","host":"h","unit":"ssh.service","identifier":"sshd","priority":3,"fields":{"PRIORITY":"3","SYSLOG_IDENTIFIER":"sshd","_HOSTNAME":"h","_SYSTEMD_UNIT":"ssh.service"},"source_type":"error"}`,
		`{"message":"a` + "\ufffd" + `","unit":"ssh.service","fields":{"MESSAGE":{"base64":"Yf8="},"TAG":["1",{"base64":"/g=="}],"_SYSTEMD_UNIT":"ssh.service"},"source_type":"ssh"}`,
		`{"message":"Started","unit":"web@1.service","fields":{"UNIT":"web@1.service","_PID":"1"},"source_type":"other"}`,
	})
	letters := p.Lines(DeadLetters)
	if len(letters) != 2 || strings.Count(Text(letters), "larger than limits.event_size") != 2 || !strings.Contains(letters[0], `"cursor":"s=`) {
		t.Errorf("there are %d dead letters, and not one for each large entry", len(letters))
	}
}

func TestJournalResumes(t *testing.T) {
	t.Parallel()
	built := Build(t, `sources: in: {driver: "journald", directory: {env: "PEER"}, start: "end"}
pipelines: a: [{from: "in"}, {to: "out"}]
sinks: out: {driver: "file", path: "out", body: "message"}`)
	begin := func(t *testing.T) (p *Program, journal *standin.Journal, write func(file string, texts ...string)) {
		t.Parallel()
		p, journal = built.Fresh(t), newJournal(t)
		p.Env = journalEnv(journal)
		return p, journal, func(file string, texts ...string) { Must(t, journal.Write(file, standin.Messages(texts...)...)) }
	}
	start := func(p *Program) *Process {
		run := p.Start()
		Await(t, "the first cursor", func() bool {
			_, err := os.Stat(p.Path("state/sources.in/journal.positions"))
			return err == nil
		})
		return run
	}
	finish := func(t *testing.T, p *Program, run *Process, want ...string) {
		p.AwaitLines("out", len(want))
		run.Stop()
		Equal(t, p.Lines("out"), want)
	}

	t.Run("across rotation and a reboot", func(t *testing.T) {
		p, journal, write := begin(t)
		write("a", "old")
		run := start(p)
		write("a", "1")
		Must(t, os.Rename(filepath.Join(journal.Folder, "a.journal"), filepath.Join(journal.Folder, "archived.journal")))
		write("a", "2")
		finish(t, p, run, "1", "2")
		write("a", "3")
		journal.Boot++
		write("a", "4")
		run = start(p)
		finish(t, p, run, "1", "2", "3", "4")
		if strings.Contains(run.Log(), "lost_") {
			t.Error("it reports a loss")
		}
	})
	t.Run("from a journal that was empty", func(t *testing.T) {
		p, _, write := begin(t)
		start(p).Stop()
		write("a", "1", "2")
		finish(t, p, start(p), "1", "2")
	})
	t.Run("from a cursor that was vacuumed", func(t *testing.T) {
		p, journal, write := begin(t)
		write("a", "old")
		start(p).Stop()
		write("a", "lost")
		write("b", "1", "2")
		Must(t, os.Remove(filepath.Join(journal.Folder, "a.journal")))
		run := start(p)
		run.AwaitLog("lost_cursors=1")
		finish(t, p, run, "1", "2")
	})
	t.Run("with a host whose entries are older", func(t *testing.T) {
		p, journal, write := begin(t)
		// The late host's file is written first, and each state of it arrives after newer entries were read.
		late := &standin.Journal{Folder: t.TempDir(), Boot: 1}
		var uploads [][]byte
		for _, text := range []string{"b1", "b2"} {
			Must(t, late.Write("b", standin.Messages(text)...))
			content, err := os.ReadFile(filepath.Join(late.Folder, "b.journal"))
			Must(t, err)
			uploads = append(uploads, content)
		}
		upload := func(content []byte) {
			Must(t, os.WriteFile(filepath.Join(journal.Folder, "upload"), content, 0o600))
			Must(t, os.Rename(filepath.Join(journal.Folder, "upload"), filepath.Join(journal.Folder, "b.journal")))
		}
		run := start(p)
		write("a", "a1", "a2", "a3")
		p.AwaitLines("out", 3)
		upload(uploads[0])
		finish(t, p, run, "a1", "a2", "a3", "b1")
		upload(uploads[1])
		finish(t, p, start(p), "a1", "a2", "a3", "b1", "b2")
	})
	t.Run("past a truncated file", func(t *testing.T) {
		p, journal, write := begin(t)
		start(p).Stop()
		write("a", "lost")
		write("b", "1")
		Must(t, os.Truncate(filepath.Join(journal.Folder, "a.journal"), 4096))
		run := start(p)
		run.AwaitLog("lost_files=1")
		finish(t, p, run, "1")
	})
	t.Run("after journalctl has died", func(t *testing.T) {
		p, journal, write := begin(t)
		tools := t.TempDir()
		const diesOnce = "#!/bin/sh\nmkdir \"$0.died\" 2>/dev/null && kill -9 $$\nPATH=${PATH#*:} exec journalctl \"$@\"\n"
		Must(t, os.WriteFile(filepath.Join(tools, "journalctl"), []byte(diesOnce), 0o700))
		p.Env = []string{"PEER=" + journal.Folder, "PATH=" + tools + ":" + os.Getenv("PATH")}
		run := start(p)
		write("a", "1", "2")
		run.AwaitLog("killed")
		finish(t, p, run, "1", "2")
	})
	t.Run("not without journalctl", func(t *testing.T) {
		p, journal, _ := begin(t)
		p.Env = []string{"PEER=" + journal.Folder, "PATH=" + t.TempDir()}
		p.Run(nil).Expect(1, "install systemd's journalctl")
	})
}

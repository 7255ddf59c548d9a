package multiline_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/container"
	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/lines"
	"github.com/pipec-dev/pipec/runtime/format/multiline"
	"github.com/pipec-dev/pipec/runtime/format/syslog"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/scan"
	"github.com/pipec-dev/pipec/runtime/value"
)

var dated = multiline.Start{Pattern: regexp.MustCompile(`^\d+ `)}

func joining(of format.Joinable, rule multiline.Rule) multiline.Format {
	return multiline.Format{Of: of, Rule: rule, Timeout: time.Second}
}

func message(line int, text string) string {
	return fmt.Sprintf(`%d {"message":%s}`, line, lex.AppendQuoted(nil, text))
}

func TestLinesAreJoinedHoweverTheFileIsSaved(t *testing.T) {
	const clean = "orphan\n1 a\n b\n\n c\n\n\n2 d\n3 e\n f\n"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean), "\x00\x00" + clean + "\n"} {
		for _, rule := range []multiline.Rule{dated, multiline.Continues{Pattern: regexp.MustCompile(`^\s`)}} {
			formattest.Expect(t, joining(lines.Format{}, rule), text,
				message(1, "orphan"), message(2, "1 a\n b\n\n c"), message(8, "2 d"), message(9, "3 e\n f"))
		}
	}
}

func TestABlankLineCanSeparateRecords(t *testing.T) {
	paragraphs := joining(lines.Format{}, multiline.Start{Pattern: regexp.MustCompile(`^$`)})
	formattest.Expect(t, paragraphs, "a\nb\n\nc\nd\n", message(1, "a\nb"), message(4, "c\nd"))
}

func TestSyslogLinesAreJoinedForEachProcess(t *testing.T) {
	formattest.Expect(t, joining(syslog.Format{}, dated), `no header
<13>1 - h java 1 - - 1 failed
<13>1 - h java 2 - - 2 other
<11>1 - h java 1 - - at a
	at b
3 bare, and no continuation
`,
		"1 rejected",
		`2 {"facility":"user","severity":"notice","host":"h","app":"java","procid":"1","message":"1 failed\nat a\n\tat b"}`,
		`3 {"facility":"user","severity":"notice","host":"h","app":"java","procid":"2","message":"2 other"}`,
		"6 rejected")
}

func TestBlankLinesOfAContainerAreLeftOutOnlyAtARecordsEnd(t *testing.T) {
	file := strings.ReplaceAll("@ERROR failed\n@\n@java.lang.Error\n@\tat a\n@\n@next\n@\n", "@", stamp+" stdout F ")
	const start = ` {"time":"` + stamp + `","stream":"stdout","message":`
	formattest.Expect(t, joining(container.Format{}, multiline.StackTraces{}), file,
		"1"+start+`"ERROR failed\n\njava.lang.Error\n\tat a"}`, "6"+start+`"next"}`, "7"+start+`""}`)
}

const stamp = "2026-01-01T00:00:00Z"

// interleaved gives a container's file whose streams take turns at random, and the events of its records.
func interleaved(random *rand.Rand) (file string, want []string) {
	type line struct{ text, startOf string }
	var streams [2][]line
	for i, name := range []string{"stdout", "stderr"} {
		for record := range random.IntN(8) {
			messages := []string{strconv.Itoa(record) + " é"}
			for range random.IntN(3) {
				messages = append(messages, [][]string{{"\tat x"}, {"", "y"}, {"7"}}[random.IntN(3)]...)
			}
			first := len(streams[i])
			for _, text := range messages {
				for random.IntN(4) == 0 {
					size := random.IntN(len(text) + 1)
					streams[i] = append(streams[i], line{text: stamp + " " + name + " P " + text[:size]})
					text = text[size:]
				}
				streams[i] = append(streams[i], line{text: stamp + " " + name + " F " + text})
			}
			streams[i][first].startOf = fmt.Sprintf(`{"time":%q,"stream":%q,"message":%q}`, stamp, name, strings.Join(messages, "\n"))
		}
	}
	for number := 1; len(streams[0])+len(streams[1]) > 0; number++ {
		i := random.IntN(2)
		if len(streams[i]) == 0 {
			i = 1 - i
		}
		next := streams[i][0]
		streams[i] = streams[i][1:]
		file += next.text + "\n"
		if next.startOf != "" {
			want = append(want, fmt.Sprint(number, " ", next.startOf))
		}
	}
	return file, want
}

func TestInterleavedStreamsGiveTheirRecordsWhereverTheFileIsCut(t *testing.T) {
	for seed := range uint64(300) {
		file, want := interleaved(rand.New(rand.NewPCG(seed, 0)))
		formattest.Expect(t, joining(container.Format{}, dated), file, want...)
	}
}

func TestARecordOverTheLimitBecomesSeveral(t *testing.T) {
	frame := "\n\tat " + strings.Repeat("\x01", 1000)
	text := "1 start" + strings.Repeat(frame, 600)
	var messages []string
	for _, record := range formattest.ReadAtOnce(t, joining(lines.Format{}, dated), text) {
		_, json, _ := strings.Cut(record, " ")
		if len(json) > 1<<20 {
			t.Errorf("an event has %d bytes", len(json))
		}
		messages = append(messages, lex.KeyText(lex.Member(json, "message")))
	}
	if len(messages) != 4 || strings.Join(messages, "\n") != text {
		t.Errorf("%d events do not make up the text", len(messages))
	}
}

// feed is a stream's side of a framer.
type feed struct {
	format.Holding
	held string
}

func newFeed(f format.Format) *feed {
	w := &event.Workspace{Table: scan.NewTable(nil), Context: value.Context{Limits: value.Limits{EventSize: 1 << 20, Depth: 32}}}
	return &feed{Holding: f.NewFramer(w).(format.Holding)}
}

// expect adds text after a pause, and requires what is then cut.
func (f *feed) expect(t *testing.T, pause time.Duration, text, want string) {
	t.Helper()
	time.Sleep(pause)
	f.held += text
	f.Expire(time.Now())
	got := ""
	for n := -1; n != 0; f.held = f.held[n:] {
		n, _ = f.Cut(f.held, format.Paused)
		got += f.held[:n]
	}
	if got != want {
		t.Fatalf("cut %.200q, want %.200q", got, want)
	}
	if strings.Contains(f.held, "\n") == f.Due().IsZero() {
		t.Fatalf("%.200q is held, and due at %v", f.held, f.Due())
	}
}

func TestARecordWaitsForItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const almost = 900 * time.Millisecond
		f := newFeed(joining(lines.Format{}, dated))
		f.expect(t, 0, "1 a\n", "")
		f.expect(t, almost, " b\n", "")
		f.expect(t, time.Hour, " c\n2 half", "") // a pause in reading is none in writing
		f.expect(t, almost, "", "")
		f.expect(t, almost, "", "1 a\n b\n c\n")

		const out, err, cut = stamp + " stdout F 1 a\n", stamp + " stderr F 1 b\n", stamp + " stdout P 1 c\n"
		f = newFeed(joining(container.Format{}, dated))
		f.expect(t, 0, err+out, "")
		f.expect(t, almost, out, "")
		f.expect(t, almost, out, err+out+out) // the other stream keeps it waiting no longer
		busy := strings.Repeat(out, 10_000)
		f.expect(t, 0, err+busy+out, out+err+busy)

		f = newFeed(container.Format{})
		f.expect(t, 0, out+cut, out)
		f.expect(t, 9*time.Second, "", "")
		f.expect(t, time.Second, "", cut)
	})
}

func FuzzCutsChangeNothing(f *testing.F) {
	f.Add("1 a\n\tat b\r\n\nTraceback (most recent call last):\n x\nE: y\n")
	f.Add(stamp + " stdout P 1\n" + stamp + " stderr F x\n" + stamp + " stdout F  a\n")
	f.Fuzz(func(t *testing.T, text string) {
		formattest.Read(t, joining(lines.Format{}, multiline.StackTraces{}), text)
		formattest.Read(t, joining(container.Format{}, dated), text)
	})
}

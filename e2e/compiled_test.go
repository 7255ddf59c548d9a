package e2e_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func fileToFile(steps string) string {
	return `sources: in: {driver: "file", path: "in"}
pipelines: a: [{from: "in"}, ` + steps + `, {to: "out"}]
sinks: out: {driver: "file", path: "out"}
`
}

func TestLongChainsOfChoicesBuildSmallAndTakeTheFirstThatHolds(t *testing.T) {
	t.Parallel()
	var byNumber, byText, mixed strings.Builder
	for n := range 500 {
		fmt.Fprintf(&byNumber, "id == %d ? 'n%d' : ", n, n)
		fmt.Fprintf(&byText, "id == '%d' ? %d : ", n, n)
		fmt.Fprintf(&mixed, "id == %d ? (int(x) ?? %d) : ", n/2, n)
	}
	p := Build(t, fileToFile(fmt.Sprintf(`{select: {a: "%s'none'", b: "%s-1", c: "%s-1"}}`, &byNumber, &byText, &mixed)))
	p.Append("in", Text([]string{`{"id":0}`, `{"id":249.0,"x":"y"}`, `{"id":"\u0034"}`, `{"id":1.5}`, `{}`}))
	p.Start().Expect(0)
	Equal(t, p.Lines("out"), []string{
		`{"a":"n0","b":-1,"c":0}`, `{"a":"n249","b":-1,"c":498}`, `{"a":"none","b":4,"c":-1}`, `{"a":"none","b":-1,"c":-1}`, `{"a":"none","b":-1,"c":-1}`,
	})
	info, err := os.Stat(p.Binary)
	Must(t, err)
	if !Race() && info.Size() > 12<<20 {
		t.Errorf("the program has %d bytes", info.Size())
	}
}

func TestAnEditCannotGrowAnEventPastTheLimit(t *testing.T) {
	t.Parallel()
	p := Build(t, fileToFile(`{set: {b: "a", c: "a"}}, {merge: "more"}`)+"limits: event_size: 1Ki")
	large := strings.Repeat("x", 600)
	p.Append("in", Text([]string{`{"a":"` + large + `"}`, `{"more":{"m":"` + large + `"}}`, `{"a":1}`}))
	p.Start().Expect(3)
	Equal(t, p.Lines("out"), []string{`{"a":1,"b":1,"c":1}`})
	letters := p.Lines(DeadLetters)
	if len(letters) != 2 || strings.Count(Text(letters), "larger than limits.event_size") != 2 {
		t.Errorf("the dead letters are %v", letters)
	}
}

func TestAValueThatTurnsOutConstantIsCheckedAsAnyOther(t *testing.T) {
	t.Parallel()
	p := Build(t, fileToFile(`{set: net: {value: "no network"}}, {select: isIn: "in_cidr(ip, net) ?? 'unknown'"}`))
	p.Append("in", `{"ip":"10.0.0.1"}`+"\n")
	p.Start().Expect(0)
	Equal(t, p.Lines("out"), []string{`{"isIn":"unknown"}`})
}

func TestTextThatIsNotUTF8ReadsBackAsItIsWritten(t *testing.T) {
	t.Parallel()
	p := Build(t, fileToFile(`{select: text: "decode_base64(b)"}, {set: again: "encode_base64(text)"}`))
	p.Append("in", `{"b":"/w=="}`+"\n")
	p.Start().Expect(0)
	Equal(t, p.Lines("out"), []string{"{\"text\":\"\ufffd\",\"again\":\"77+9\"}"})
}

func TestFieldsMayHaveTheNamesOfPackages(t *testing.T) {
	t.Parallel()
	p := Build(t, fileToFile(`{select: {syslogfn: "parse_syslog(m).app", filesink: "lower(m)", draft: "len(m)"}}, {select: ["syslogfn"]}`))
	p.Append("in", `{"m":"<38>1 - web sshd - - - hi"}`+"\n")
	p.Start().Expect(0)
	Equal(t, p.Lines("out"), []string{`{"syslogfn":"sshd"}`})
}

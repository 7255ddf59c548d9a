package e2e_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

func moveCheckpointToTheCopy(t *testing.T, p *Program) {
	const checkpoint = "state/sources.in/files.json"
	var file syscall.Stat_t
	Must(t, syscall.Stat(p.Path("in"), &file))
	stored, err := os.ReadFile(p.Path(checkpoint))
	Must(t, err)
	moved := regexp.MustCompile(`"device":\d+,"inode":\d+`).ReplaceAll(stored, fmt.Appendf(nil, `"device":%d,"inode":%d`, file.Dev, file.Ino))
	Must(t, os.WriteFile(p.Path(checkpoint), moved, 0o600))
}

// TestStoredDataOfVersion1Opens runs on what a program left when it was killed with its destinations down.
// The sample is never rewritten: a new version gets one of its own.
func TestStoredDataOfVersion1Opens(t *testing.T) {
	t.Parallel()
	const sample = "testdata/stored/1"
	r, kafka := startReceiver(t), startKafka(t)
	aws, env := startAWS(t)
	p := BuildFile(t, sample+"/spec.cue")
	Must(t, os.CopyFS(p.Dir, os.DirFS(sample)))
	p.Env = append(env, "SINK="+r.url(), "BROKER="+kafka.Address())
	Must(t, kafka.Produce(&kgo.Record{Topic: "in", Value: []byte(`{"n":9}`), Headers: []kgo.RecordHeader{
		{Key: "pipec-version", Value: []byte("1")}, {Key: "pipec-meta", Value: []byte(`{"name":"in"}`)},
	}}))
	moveCheckpointToTheCopy(t, p)
	p.Append("in", "{\"n\":4}\n")
	run := p.Start()
	Await(t, "the old events and the new one", func() bool { return len(r.received()) >= 3 && len(p.Lines("shared")) >= 2 })
	run.Stop()

	old := []string{`{"n":1}`, `{"n":2}`}
	Equal(t, r.received(), append(old, `{"n":4}`))
	Equal(t, p.Lines("replayed")[:2], old)
	EqualUnordered(t, p.Lines("shared"), []string{`{"n":9,"file":"in"}`, `{"n":4,"file":"in"}`})
	// The old window closes by itself, unless it is still the present one.
	if totals := Text(p.Lines("totals")); !strings.Contains(totals, `"total":3`) && !strings.Contains(totals, `"total":7`) {
		t.Errorf("the totals are %s", totals)
	}
	objects, err := aws.Contents()
	Must(t, err)
	var uploaded []string
	for _, content := range objects {
		uploaded = append(uploaded, Lines(unpacked(strings.NewReader(content)))...)
	}
	EqualUnordered(t, uploaded, append(old, `{"n":4}`))
	expectDeadLetters(t, p.Lines(DeadLetters), []string{`"raw":"oops"`})
}

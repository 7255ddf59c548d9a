package e2e_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	. "github.com/pipec-dev/pipec/internal/programtest"
)

const sample = "testdata/stored/1"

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
	// The old window has closed and the new event is in another, unless it is still the present one.
	totals := Text(p.Lines("totals"))
	journals, _ := filepath.Glob(p.Path("state/pipelines.total/*"))
	kept, err := os.ReadFile(journals[0])
	Must(t, err)
	if len(journals) != 1 || !strings.Contains(totals, `"total":3`) && !strings.Contains(string(kept), ",3,7]") {
		t.Errorf("the totals are %s, and %v holds %q", totals, journals, kept)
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

func TestWithAnyStateFileCutAProgramRecoversOrNamesIt(t *testing.T) {
	t.Parallel()
	r, kafka := startReceiver(t), startKafka(t)
	_, env := startAWS(t)
	built := BuildFile(t, sample+"/spec.cue")
	built.Env = append(env, "SINK="+r.url(), "BROKER="+kafka.Address())
	random := rand.New(rand.NewPCG(7, 7))
	Must(t, fs.WalkDir(os.DirFS(sample), "state", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		for _, size := range []int64{0, 1, random.Int64N(info.Size()), random.Int64N(info.Size()), info.Size() - 1} {
			p, fresh := built.Fresh(t), fmt.Sprintf(`{"n":%d}`, random.Int32())
			Must(t, os.CopyFS(p.Dir, os.DirFS(sample)))
			Must(t, os.Truncate(p.Path(name), size))
			p.Append("in", fresh+"\n")
			run := p.Start()
			Await(t, fmt.Sprint("an outcome with ", name, " cut at ", size), func() bool { return slices.Contains(r.received(), fresh) || run.HasExited() })
			if run.HasExited() {
				run.Expect(1, filepath.Base(name))
			}
			run.Kill()
		}
		return err
	}))
}

package container

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
)

func TestCRI(t *testing.T) {
	formattest.Expect(t, Format{}, `2026-02-17T00:04:05.1+01:00 stdout P "a`+"\xc3"+`
2026-02-17T00:04:06Z stderr F:other  two spaces
2026-02-17T00:04:06Z stdout X no such tag

2026-02-17T00:04:07Z stdout F `+"\xa9"+`"
2026-02-17T00:04:08Z stdout F
yesterday stdout F no time
2026-02-17T00:04:08Z stdin F x
2026-02-17T00:04:09Z stdout P never ended`,
		`1 {"time":"2026-02-17T00:04:05.1+01:00","stream":"stdout","message":"\"aé\""}`,
		`2 {"time":"2026-02-17T00:04:06Z","stream":"stderr","message":" two spaces"}`,
		"3 rejected",
		`6 {"time":"2026-02-17T00:04:08Z","stream":"stdout","message":""}`,
		"7 rejected", "8 rejected",
		`9 {"time":"2026-02-17T00:04:09Z","stream":"stdout","message":"never ended"}`)
}

func TestDocker(t *testing.T) {
	formattest.Expect(t, Format{}, `{"log":"\u003ca","stream":"stdout","attrs":{"app":"x"},"time":"2026-02-17T00:04:05Z"}
{"log":"oops\r\n", "stream": "stderr", "time":"2026-02-17T00:04:06Z"}
{"log":"b\n","stream":"stdout","time":"2026-02-17T00:04:07Z"}
{"log":1,"stream":"stdout","time":"2026-02-17T00:04:07Z"}
{"log":"cut
{"log":"c\n","stream":"stdout","time":"2026-02-17T00:04:07Z"} more
`,
		`1 {"time":"2026-02-17T00:04:05Z","stream":"stdout","message":"<ab","attrs":{"app":"x"}}`,
		`2 {"time":"2026-02-17T00:04:06Z","stream":"stderr","message":"oops"}`,
		"4 rejected", "5 rejected", "6 rejected")
}

func FuzzFormat(f *testing.F) {
	f.Add("2026-02-17T00:04:05Z stdout P a\n" + `{"log":"b\n","stream":"stdout","time":"2026-02-17T00:04:07Z"}`)
	f.Fuzz(func(t *testing.T, text string) { formattest.Read(t, Format{}, text) })
}

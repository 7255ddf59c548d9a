package loki

import (
	"testing"
	"time"
)

func TestAComplaintIsUsedOnlyIfItTellsOfEveryEntry(t *testing.T) {
	const old = `entry for stream '{a="b"}' has timestamp too old: 1970-01-01T00:00:10Z, oldest acceptable timestamp is: 1970-01-01T00:00:15Z`
	const long = `Max entry size '100' bytes exceeded for stream '{a="b"}' while adding an entry with length '101' bytes`
	for _, c := range []struct {
		body          string
		hasTwoStreams bool
		// want has an x for each refused entry, and is empty for a complaint that leaves doubt.
		want string
	}{
		{old + "\n", true, "x--"},
		{long, true, "--x"},
		{"1 errors like: " + long + "; 1 errors like: " + old, true, "x-x"},
		{"1 errors like: " + old + "; 1 errors like: something new", false, ""},
		{"entry for stream '{}' has timestamp too new: 2100-01-01T00:00:00Z", false, ""},
		{"total ignored: 2 out of 3 for stream: {}", false, "xx-"},
		{"total ignored: 2 out of 3 for stream: {}", true, ""},
		{"total ignored: 1 out of 2 for stream: {}", false, ""},
		{"", false, ""},
	} {
		only := &stream{}
		entries := []entry{
			{stream: only, time: int64(10 * time.Second)},
			{stream: only, time: int64(20 * time.Second), lineSize: 100},
			{stream: only, time: int64(30 * time.Second), lineSize: 101},
		}
		if c.hasTwoStreams {
			entries[2].stream = &stream{}
		}
		got := ""
		for _, reason := range complaintOf([]byte(c.body)).reasons(entries) {
			got += map[bool]string{true: "-", false: "x"}[reason == ""]
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.body, got, c.want)
		}
	}
}

func TestNoTwoEntriesGetTheSameDefaultTime(t *testing.T) {
	s, now := New(Config{}), time.Now()
	first := s.reserveTimes(now, 10)
	second := s.reserveTimes(now, 10)
	if first != now.UnixNano() || second != first+10 {
		t.Errorf("got %d and %d at %d", first, second, now.UnixNano())
	}
}

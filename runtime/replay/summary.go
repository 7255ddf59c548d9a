package replay

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/telemetry"
)

// Summary tells what has become of the records in the letters.
type Summary struct {
	// Delivered counts those that have left the file. A step may have filtered them, as it would have at first.
	Delivered int64 `json:"delivered"`
	// Redacted counts those of Delivered in which a redact had replaced something before they were replayed.
	Redacted int64 `json:"redacted,omitempty"`
	// Merged counts the letters that only repeated the record of another letter. They have left the file too.
	Merged int64 `json:"merged"`
	// Failed groups the letters that became dead letters again, and Left the letters that were not sent.
	Failed Groups `json:"failed"`
	Left   Groups `json:"left"`
	// IsFinal says that the replay has ended. Error, if not empty, is why it did so early.
	IsFinal bool   `json:"final"`
	Error   string `json:"error,omitempty"`
	// Warning, if not empty, is trouble that has cost no letter.
	Warning string `json:"warning,omitempty"`
}

// Group is records with one reason.
type Group struct {
	Component string `json:"component"`
	Reason    string `json:"reason"`
	Count     int64  `json:"count"`
}

// Groups has a bounded number of reasons, the most frequent first.
type Groups []Group

func groupsOf(reasons *telemetry.Reasons) (groups Groups) {
	list, _ := reasons.List()
	for _, each := range list {
		groups = append(groups, Group{Component: each.Component, Reason: each.Reason, Count: each.Count})
	}
	return groups
}

// Total counts the records.
func (g *Groups) Total() (total int64) {
	for _, group := range *g {
		total += group.Count
	}
	return total
}

// Exit statuses, besides 0 for a file that has none of its letters left.
const (
	exitFailed      = 1
	exitDeadLetters = 3
)

// ExitStatus gives the status with which the command that ran the replay should exit.
func (s *Summary) ExitStatus() int {
	switch {
	case s.Error != "" || !s.IsFinal:
		return exitFailed
	case len(s.Failed)+len(s.Left) > 0:
		return exitDeadLetters
	}
	return 0
}

// Counts gives the totals in one line.
func (s *Summary) Counts() string {
	return fmt.Sprintf("%d delivered, %d failed again, %d left in place", s.Delivered, s.Failed.Total(), s.Left.Total())
}

// Text gives the summary for a person.
func (s *Summary) Text() string {
	if s.Error == "" && s.Delivered == 0 && len(s.Failed)+len(s.Left) == 0 {
		return "there are no dead letters in the state folder\n"
	}
	var text strings.Builder
	fmt.Fprintln(&text, s.Counts())
	if s.Redacted > 0 {
		fmt.Fprintf(&text, "%d of the delivered had been redacted, so the steps before the redact saw the replacement text\n", s.Redacted)
	}
	if s.Merged > 0 {
		fmt.Fprintf(&text, "%d more letters had one of the same records\n", s.Merged)
	}
	describe(&text, "failed again", s.Failed)
	describe(&text, "left in place", s.Left)
	if s.Warning != "" {
		fmt.Fprintln(&text, s.Warning)
	}
	if s.Error != "" {
		fmt.Fprintf(&text, "the replay ended early, and the other letters stay: %s\n", s.Error)
	}
	return text.String()
}

func describe(text *strings.Builder, outcome string, groups Groups) {
	if len(groups) > 0 {
		fmt.Fprintf(text, "%s:\n", outcome)
	}
	for _, group := range groups {
		cause := strings.TrimPrefix(group.Component+": "+group.Reason, ": ")
		fmt.Fprintf(text, "%9d  %s\n", group.Count, strings.Map(printable, cause))
	}
}

// printable replaces control characters, so that text from the file cannot send commands to a terminal.
func printable(r rune) rune {
	if strconv.IsPrint(r) {
		return r
	}
	return '?'
}

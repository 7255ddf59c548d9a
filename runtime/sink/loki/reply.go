package loki

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// complaint is the text of a 400. Its forms are those of Loki's pkg/validation/validate.go, for the distributor,
// and pkg/ingester/stream.go.
type complaint string

var (
	labelValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// separator stands before each of the distributor's errors, where it has several.
	separator = regexp.MustCompile(`(?:^|; )\d+ errors like: `)
	tooOld    = regexp.MustCompile(`^entry for stream .* has timestamp too old: \S+, oldest acceptable timestamp is: (\S+)$`)
	tooNew    = regexp.MustCompile(`^entry for stream .* has timestamp too new: (\S+)$`)
	tooLong   = regexp.MustCompile(`^[Mm]ax entry size '(\d+)' bytes exceeded for stream `)
	ignored   = regexp.MustCompile(`total ignored: (\d+) out of (\d+)`)
)

// complaintOf takes out the labels' values, which come from events and so must not be read as Loki's words.
func complaintOf(body []byte) complaint {
	return complaint(strings.TrimSpace(labelValue.ReplaceAllString(string(body), `""`)))
}

// misconfiguration gives advice if the complaint is no event's fault, and else "".
func (c complaint) misconfiguration() string {
	switch {
	case strings.Contains(string(c), "ingestion blocked for user"):
		return "Loki has blocked ingestion for the tenant"
	case strings.Contains(string(c), "label name too long"):
		return "check the names in labels against Loki's max_label_name_length"
	}
	return ""
}

// reasons gives, for each entry of the request, why Loki has refused it, or "" if Loki has it. It gives nil if the
// complaint does not tell that of every entry.
func (c complaint) reasons(entries []entry) []string {
	counts := ignored.FindStringSubmatch(string(c))
	if counts != nil {
		return reasonsOfIngester(counts[1], counts[2], entries)
	}
	bounds, ok := c.bounds()
	if !ok {
		return nil
	}
	reasons := make([]string, len(entries))
	for i, each := range entries {
		reasons[i] = bounds.reason(each)
	}
	if !slices.ContainsFunc(reasons, func(reason string) bool { return reason != "" }) {
		return nil
	}
	return reasons
}

// reasonsOfIngester reads the counts of one stream, which tell all only if that stream was the whole request.
// Its entries are sorted, so the ignored ones are the first.
func reasonsOfIngester(ignoredText, totalText string, entries []entry) []string {
	count, err := strconv.Atoi(ignoredText)
	isOneStream := entries[0].stream == entries[len(entries)-1].stream
	if err != nil || count > len(entries) || !isOneStream || totalText != strconv.Itoa(len(entries)) {
		return nil
	}
	reasons := make([]string, len(entries))
	for i := range count {
		reasons[i] = "Loki refuses the entry as out of order, or too far behind the newest of its stream"
	}
	return reasons
}

// bounds are the limits that the distributor has named. An entry within them has gone on to be stored.
type bounds struct {
	// An entry is refused up to the second lastOld, and from the second firstNew on.
	lastOld, firstNew int64
	longestLine       int
}

// bounds reports false if some error is not about a limit on single entries.
func (c complaint) bounds() (_ bounds, ok bool) {
	b := bounds{lastOld: math.MinInt64, firstNew: math.MaxInt64, longestLine: math.MaxInt}
	for _, message := range separator.Split(string(c), -1) {
		if message == "" {
			continue
		}
		ok = b.narrow(message)
		if !ok {
			return b, false
		}
	}
	return b, true
}

func (b *bounds) narrow(message string) (ok bool) {
	if match := tooOld.FindStringSubmatch(message); match != nil {
		// The limit has lost its fraction, so all of that second counts as refused.
		limit, err := time.Parse(time.RFC3339, match[1])
		b.lastOld = max(b.lastOld, limit.Unix())
		return err == nil
	}
	if match := tooNew.FindStringSubmatch(message); match != nil {
		refused, err := time.Parse(time.RFC3339, match[1])
		b.firstNew = min(b.firstNew, refused.Unix())
		return err == nil
	}
	if match := tooLong.FindStringSubmatch(message); match != nil {
		limit, err := strconv.Atoi(match[1])
		b.longestLine = limit
		return err == nil
	}
	return false
}

func (b *bounds) reason(e entry) string {
	second := e.time / int64(time.Second)
	switch {
	case second <= b.lastOld:
		return "Loki refuses the entry as too old: see its reject_old_samples_max_age"
	case second >= b.firstNew:
		return "Loki refuses the entry as too far in the future: see its creation_grace_period"
	case e.lineSize > b.longestLine:
		return "Loki refuses the line as too long: see its max_line_size"
	}
	return ""
}

package timeformat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/strftime"
)

// Problem is a mistake in a format.
type Problem struct {
	// Start and End are byte offsets in the format.
	Start, End int
	// Message names the mistake, and the Replacement if there is one.
	Message string
	// Replacement, unless it is empty, mends the format when it takes the place of the bytes from Start to End.
	Replacement string
}

// Problems gives the mistakes in a format, in their order and without overlaps. The empty format has none. A format
// that has none for parsing can read what it writes.
func Problems(format string, forParsing bool) []Problem {
	if format != "" && !strings.Contains(format, "%") {
		return []Problem{withoutDirectives(format)}
	}
	r := review{format: format, forParsing: forParsing}
	// Each check takes for granted what the earlier ones look for.
	for _, check := range []func(){r.spelling, r.confusions, r.completeness, r.boundaries} {
		check()
		if r.problems != nil {
			break
		}
	}
	slices.SortFunc(r.problems, func(a, b Problem) int { return a.Start - b.Start })
	return r.problems
}

// review collects the problems of one format.
type review struct {
	format     string
	forParsing bool
	problems   []Problem
}

// report notes a problem with the directive that is spelled at a piece's Start.
func (r *review) report(p strftime.Piece, message, replacement string) {
	spelled := strftime.Cut(r.format, p.Start)
	r.reportText(spelled.Start, spelled.End(), message, replacement)
}

// reportText notes a problem with a part of the format. The message is put behind that part's text, as the rest of a
// sentence.
func (r *review) reportText(start, end int, message, replacement string) {
	message = r.format[start:end] + " " + message
	if replacement != "" {
		message += ": write " + replacement
	}
	r.problems = append(r.problems, Problem{Start: start, End: end, Message: message, Replacement: replacement})
}

// withVerb spells a directive with its flags and another verb.
func withVerb(p strftime.Piece, verb rune) string { return p.Text[:len(p.Text)-1] + string(verb) }

const verbs = "YyCgGmBbhAawuVUWedjkHlIPpMSsfZzcFDxvTXrRtn+%"

// foreignVerbs gives the replacement for each directive that only date(1), Ruby or MySQL has.
var foreignVerbs = map[rune]string{'N': "%9f", 'L': "%3f", 'i': "%M"}

// foreignDirective matches Rust's %.3f, and C's modifiers for a locale, as in %Ey and %Od.
var foreignDirective = regexp.MustCompile(`^%(?:(\.)([1-9]?f)|[EO]([CcXxYydeHIMmSUuVWw]))`)

// spelling finds the directives that do not exist, or cannot be read.
func (r *review) spelling() {
	const unknown = "is not a directive of a time format"
	for _, p := range strftime.Split(r.format) {
		foreign := foreignDirective.FindStringSubmatch(r.format[p.Start:])
		switch {
		case p.Verb == strftime.Literal:
		case p.Verb == strftime.Unfinished:
			r.report(p, "ends the time format without a letter", "%"+p.Text)
		case foreign != nil:
			r.reportText(p.Start, p.Start+len(foreign[0]), unknown, foreign[1]+"%"+foreign[2]+foreign[3])
		case p.Verb == 'N' && 1 <= p.Width && p.Width <= 9:
			r.report(p, unknown, fmt.Sprintf("%%%df", p.Width))
		case !p.Is(verbs):
			r.report(p, unknown, foreignVerbs[p.Verb])
		case p.Colons > 3 || p.Colons > 0 && p.Verb != 'z':
			r.report(p, unknown, "%"+string(p.Verb))
		case p.Verb == 'f' && p.Width > 9:
			r.report(p, "has more digits than a time has", "%9f")
		case r.forParsing && !isReadable(p):
			r.report(p, "has a width or a flag that cannot be read", "%"+strings.Repeat(":", p.Colons)+string(p.Verb))
		}
	}
}

func isReadable(p strftime.Piece) bool {
	if p.Verb == 'z' && p.Padding != 0 {
		return false
	}
	return p.Width == 0 || p.Width == p.Digits()
}

// The verbs, after expansion, that give each part of a time.
const (
	yearVerbs   = "Yy"
	monthVerbs  = "mbB"
	dayVerbs    = "de"
	hourVerbs   = "HkIl"
	minuteVerbs = "M"
	secondVerbs = "S"
)

var (
	// calendarYears gives the verb of the date's year for each verb of the ISO week's year.
	calendarYears = map[rune]rune{'G': 'Y', 'g': 'y'}
	// hoursOfDay gives the verb that counts to 23 for each that counts to 12.
	hoursOfDay = map[rune]rune{'I': 'H', 'l': 'k'}
)

// placed is a directive with the directives on both sides, and the literals between. At an end, those are zero.
type placed struct {
	strftime.Piece
	previous, next strftime.Piece
	before, after  string
}

func place(pieces []strftime.Piece) (directives []placed) {
	literal := ""
	for _, p := range pieces {
		if p.Verb == strftime.Literal {
			literal += p.Text
			continue
		}
		directive := placed{Piece: p, before: literal}
		if len(directives) > 0 {
			last := &directives[len(directives)-1]
			last.next = p
			last.after = literal
			directive.previous = last.Piece
		}
		directives = append(directives, directive)
		literal = ""
	}
	return directives
}

// has reports whether the format has one of these verbs, leaving out the directives that already have a problem.
func (r *review) has(verbs string) bool {
	return slices.ContainsFunc(strftime.Expand(r.format), func(p strftime.Piece) bool {
		isMistaken := slices.ContainsFunc(r.problems, func(problem Problem) bool { return problem.Start == p.Start })
		return p.Is(verbs) && !isMistaken
	})
}

// confusions finds the directives that stand where one with the same letter in the other case belongs.
func (r *review) confusions() {
	directives := place(strftime.Split(r.format))
	// The time of day goes first, so that a month that is mistaken for minutes does not count as the date's.
	for i, d := range directives {
		switch {
		case d.Verb == 'h' && d.after == ":" && d.next.Is("Mm"):
			r.report(d.Piece, "is the name of the month, not the hour", "%H")
		case d.Verb == 'm' && r.standsForMinutes(d):
			r.report(d.Piece, "is the month, not the minute", withVerb(d.Piece, 'M'))
		case d.Verb == 's' && i > 0 && standsForSeconds(directives[i-1]) && !r.has(secondVerbs):
			r.report(d.Piece, "is the seconds since 1970, not those of a minute", "%S")
		}
	}
	// A %D that is meant as the day is found next, since it expands to a month, which would hide a mistaken %M below.
	for i, d := range directives {
		if d.Verb == 'D' && standsForDay(directives, i) {
			r.report(d.Piece, "is a whole date, not the day", withVerb(d.Piece, 'd'))
		}
	}
	for _, d := range directives {
		switch {
		case d.Verb == 'M' && standsForMonth(d) && !r.has(monthVerbs+"j"):
			r.report(d.Piece, "is the minute, not the month", withVerb(d.Piece, 'm'))
		case d.Verb == 'S' && r.forParsing && !r.has(yearVerbs+monthVerbs+dayVerbs+hourVerbs+minuteVerbs+"js"):
			r.report(d.Piece, "is the seconds of a minute, not those since 1970", "%s")
		case d.Is("Gg") && !r.has("V"+yearVerbs) && (r.forParsing || r.has(monthVerbs+"j")):
			r.report(d.Piece, "is the year of the week %V, and differs from the date's around New Year", withVerb(d.Piece, calendarYears[d.Verb]))
		}
	}
}

// standsForMinutes reports whether a %m is placed as minutes are: behind the hour or before the seconds.
func (r *review) standsForMinutes(d placed) bool {
	followsHour := d.previous.Is(hourVerbs) || d.previous.Verb == 'h' && d.before == ":"
	if !followsHour {
		return d.after == ":" && d.next.Is(secondVerbs)
	}
	precedesDate := d.next.Is(dayVerbs+yearVerbs) && d.after != " "
	isOtherMonth := func(p strftime.Piece) bool { return p.Is(monthVerbs) && p.Start != d.Start }
	hasOtherMonth := slices.ContainsFunc(strftime.Expand(r.format), isOtherMonth)
	isClose := slices.Contains([]string{"", ".", "-"}, d.before)
	return d.next.Is(secondVerbs) || !precedesDate && (d.before == ":" || isClose && hasOtherMonth && !r.has(minuteVerbs))
}

// standsForSeconds reports whether what follows a directive is joined to it as seconds are to minutes.
func standsForSeconds(minute placed) bool {
	return minute.Is("Mm") && minute.previous.Is(hourVerbs+"h") && minute.before == minute.after && minute.after != "/" ||
		minute.Verb == 'R' && minute.after == ":"
}

// standsForMonth reports whether a %M is placed as a month is: beside a year or a day, and not inside a time of day.
func standsForMonth(d placed) bool {
	isInClock := d.previous.Is(hourVerbs) || d.next.Is(secondVerbs)
	return !isInClock && (d.previous.Is(yearVerbs+dayVerbs+"DG") || d.next.Is(yearVerbs+dayVerbs+"DG"))
}

// standsForDay reports whether the directive at i is beside the month, in a format that has no day of its own.
func standsForDay(directives []placed, i int) bool {
	isMonth := func(d placed) bool { return d.Is(monthVerbs) || d.Verb == 'M' && standsForMonth(d) }
	isDay := func(d placed) bool { return d.Is(dayVerbs) }
	neighbours := directives[max(i-1, 0):min(i+2, len(directives))]
	return slices.ContainsFunc(neighbours, isMonth) && !slices.ContainsFunc(directives, isDay)
}

// completeness finds the directives that say too little to be read without another.
func (r *review) completeness() {
	if !r.forParsing || r.has("s") {
		return
	}
	for _, p := range strftime.Split(r.format) {
		switch {
		case p.Is("Il") && !r.has("pHk"):
			r.report(p, "counts hours up to 12, and the format has no %p to tell AM from PM", withVerb(p, hoursOfDay[p.Verb]))
		case p.Verb == 'C' && !r.has(yearVerbs+"Gg"):
			r.report(p, "is only the century", "%Y")
		case p.Verb == 'V' && !r.has("Gg"+dayVerbs+"j"):
			r.report(p, "is a week of the year %G, which the format lacks", "")
		}
	}
}

// boundaries finds the directives whose text would run into the next one's.
func (r *review) boundaries() {
	if !r.forParsing {
		return
	}
	pieces := strftime.Expand(r.format)
	for i := 1; i < len(pieces); i++ {
		p, next := pieces[i-1], pieces[i]
		const runsOn = "varies in length, so it cannot be told from what follows it"
		switch {
		case p.Verb == 's' && next.Verb == 'f':
			r.report(p, runsOn+": from_epoch reads milliseconds and other units", "")
		case p.Verb == 's' && next.StartsWithDigit(), p.Verb == 'Z' && next.StartsWithLetter():
			r.report(p, runsOn, "")
		case p.Verb == 'z' && p.Colons == 0 && next.StartsWithDigit():
			r.report(p, runsOn, "")
		case p.Verb == 'z' && p.Colons == 3 && (next.StartsWithDigit() || next.Text[0] == ':'):
			r.report(p, runsOn, "%:z")
		case p.Digits() > 0 && p.Verb != 'f' && !p.HasAllDigits() && next.StartsWithDigit():
			r.report(p, runsOn, zeroPadded.Replace("%"+string(p.Verb)))
		}
	}
}

var zeroPadded = strings.NewReplacer("e", "d", "k", "H", "l", "I")

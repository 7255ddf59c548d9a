package timeformat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// withoutDirectives is the problem of a format that has no %. That is most often a layout of another language.
func withoutDirectives(format string) Problem {
	problem := Problem{End: len(format), Message: fmt.Sprintf("the time format %q has no %% in it", format)}
	switch name := strings.ToLower(format); {
	case strings.Contains(name, "3339"), strings.Contains(name, "8601"):
		problem.Message += ": parse_time reads RFC 3339 without a format, and every time is written in it"
	case strings.HasPrefix(name, "unix"), strings.HasPrefix(name, "epoch"):
		problem.Message += ": from_epoch and to_epoch convert numbers since 1970"
	case goLayout.MatchString(format):
		problem.Replacement = fromGo.Replace(format)
		problem.Message += ": for this layout of Go, write " + problem.Replacement
	case fromJava(format) != "":
		problem.Replacement = fromJava(format)
		problem.Message += ": for this pattern of Java, write " + problem.Replacement
	}
	return problem
}

var goLayout = regexp.MustCompile(`2006|15:?04|3:04|Jan +[_0]?2|01.02|02.01`)

// fromGo translates a layout of Go's package time. Each element comes before the shorter ones that it starts with.
var fromGo = strings.NewReplacer(
	"January", "%B", "Jan", "%b", "Monday", "%A", "Mon", "%a", "MST", "%Z", "PM", "%p", "pm", "%P",
	"Z07:00", "%:z", "-07:00", "%:z", "Z0700", "%z", "-0700", "%z", "Z07", "%:::z", "-07", "%:::z",
	"000000000", "%9f", "999999999", "%9f", "000000", "%f", "999999", "%f", "000", "%3f", "999", "%3f",
	"_2006", "_%Y", "2006", "%Y", "002", "%j", "_2", "%e", "15", "%H",
	"01", "%m", "02", "%d", "03", "%I", "04", "%M", "05", "%S", "06", "%y",
	"1", "%-m", "2", "%-d", "3", "%-I", "4", "%-M", "5", "%-S",
)

// javaLetters has the runs of letters in the patterns of Java, and of the libraries that follow it.
var javaLetters = map[string]string{
	"yyyy": "%Y", "YYYY": "%Y", "uuuu": "%Y", "yy": "%y", "YY": "%y",
	"MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "dd": "%d", "DD": "%d", "d": "%-d", "DDD": "%j",
	"EEEE": "%A", "EEE": "%a", "E": "%a", "dddd": "%A", "ddd": "%a",
	"HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "a": "%p", "A": "%p", "tt": "%p",
	"mm": "%M", "m": "%-M", "ss": "%S", "s": "%-S", "SS": "%S",
	"SSS": "%3f", "SSSSSS": "%f", "SSSSSSSSS": "%9f", "fff": "%3f", "ffffff": "%f",
	"XXX": "%:z", "xxx": "%:z", "ZZ": "%:z", "XX": "%z", "X": "%z", "Z": "%z", "z": "%Z", "zzz": "%Z", "T": "T",
}

// javaElement matches quoted text, or a run of one of the letters, or any other letter.
var javaElement = regexp.MustCompile(`'[^']*'|y+|Y+|u+|M+|d+|D+|E+|H+|h+|m+|s+|S+|f+|t+|X+|x+|Z+|z+|[A-Za-z]`)

// fromJava translates a pattern such as yyyy-MM-dd. It gives "" if a letter has no directive.
func fromJava(pattern string) string {
	isKnown := true
	format := javaElement.ReplaceAllStringFunc(pattern, func(element string) string {
		if element[0] == '\'' {
			return strings.Trim(element, "'")
		}
		directive, found := javaLetters[element]
		isKnown = isKnown && found
		return directive
	})
	if !isKnown || !strings.Contains(format, "%") {
		return ""
	}
	// Patterns are often written without regard to case, as in YYYY-MM-DD HH:MM:SS.
	for _, mistake := range slices.Backward(Problems(format, true)) {
		if mistake.Replacement != "" {
			format = format[:mistake.Start] + mistake.Replacement + format[mistake.End:]
		}
	}
	return format
}

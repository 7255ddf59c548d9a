package oracle

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

var (
	kvKey       = regexp.MustCompile(`([^\x00- ,;=]*)=`)
	kvQuotedKey = regexp.MustCompile(`(?:^|[\x00- ,;])"([^"]*)"$`)
	kvBare      = regexp.MustCompile(`^[^\t-\r\x1d ]*`)
	// kvOpenQuote finds a = that may stand in quoted free text.
	kvOpenQuote = regexp.MustCompile(`^(?:[^=]*[^=\pL\pN])?(?:"[^"=]*|'[^'=]*)=`)
	kvProperEnd = regexp.MustCompile(`^["'](?:$|[\t-\r ,;])`)
	// kvQuoted has the pattern of a value for each opening quote. The closing one may be missing.
	kvQuoted = map[string]*regexp.Regexp{
		`"`: regexp.MustCompile(`^"((?:\\["\\]|[^"])*)"?`),
		`'`: regexp.MustCompile(`^'((?:\\['\\]|[^'])*)'?`),
	}
	csvQuoted = regexp.MustCompile(`^"((?:""|[^"])*)("?)`)
)

func parseKV(v value) value {
	record := emptyRecord
	rest := v.text()
	for strings.Contains(rest, "=") {
		if kvOpenQuote.MatchString(rest) {
			panic(unmodelled)
		}
		match := kvKey.FindStringSubmatchIndex(rest)
		key := strings.Trim(rest[match[2]:match[3]], `"`)
		inQuotes := kvQuotedKey.FindStringSubmatch(rest[:match[3]])
		if inQuotes != nil {
			key = inQuotes[1]
		}
		var content string
		content, rest = cutKVValue(rest[match[1]:])
		if key != "" {
			record = record.adding(textOf(key), textOf(content))
		}
	}
	return record
}

// adding gives a record with one more text under a key. A key that comes again has the list of its texts.
func (v value) adding(key, text value) value {
	earlier := v.field(key.text())
	switch {
	case earlier == absent:
		return v.with(key, text)
	case earlier.isList():
		return v.with(key, listOf(append(earlier.elements(), text)))
	}
	return v.with(key, listOf([]value{earlier, text}))
}

func cutKVValue(text string) (content, rest string) {
	quote := text[:min(1, len(text))]
	if kvQuoted[quote] != nil {
		match := kvQuoted[quote].FindStringSubmatch(text)
		// In a value without a proper end, a backslash before the quote may be plain text.
		if strings.Contains(match[1], `\`+quote) && !kvProperEnd.MatchString(text[len(quote+match[1]):]) {
			panic(unmodelled)
		}
		return strings.NewReplacer(`\`+quote, quote, `\\`, `\`).Replace(match[1]), text[len(match[0]):]
	}
	content = kvBare.FindString(text)
	rest = text[len(content):]
	if rest != "" && (strings.HasSuffix(content, ",") || strings.HasSuffix(content, ";")) {
		return content[:len(content)-1], rest
	}
	return content, rest
}

func parseCSV(v value) value {
	rest := v.text()
	if strings.ContainsAny(rest, "\r\n") || strings.Contains(rest, `, "`) {
		panic(unmodelled)
	}
	var cells []value
	for hasMore := true; hasMore; {
		var quoted, bare string
		match := csvQuoted.FindStringSubmatch(rest)
		if match != nil {
			if match[2] == "" {
				panic(failure)
			}
			quoted = strings.ReplaceAll(match[1], `""`, `"`)
			rest = rest[len(match[0]):]
		}
		bare, rest, hasMore = strings.Cut(rest, ",")
		cells = append(cells, textOf(quoted+bare))
	}
	return listOf(cells)
}

func parseJSON(v value) value {
	var compact bytes.Buffer
	err := json.Compact(&compact, []byte(v.text()))
	if err != nil {
		panic(failure)
	}
	return value(compact.String()).withoutRepeats()
}

// parseRegex gives the function for a pattern. A group that took no part in the match is left out.
func parseRegex(source string) function {
	pattern := regexp.MustCompile(source)
	return function{"parse_regex(%s, `" + source + "`)", func(v value) value {
		text := v.text()
		match := pattern.FindStringSubmatchIndex(text)
		if match == nil {
			return absent
		}
		record := emptyRecord
		for i, name := range pattern.SubexpNames() {
			if name != "" && match[2*i] >= 0 {
				record = record.adding(textOf(name), textOf(text[match[2*i]:match[2*i+1]]))
			}
		}
		return record
	}}
}

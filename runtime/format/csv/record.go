package csv

import "strings"

// Split appends the cells of the record that starts the text, and gives its length with its line end.
// isClosed is false if a quote is still open at the end of the text.
//
// encoding/csv cannot be used on part of a stream, nor say where a record ends.
func Split(cells []string, text string, separator byte) (_ []string, length int, isClosed bool) {
	for i := 0; ; i++ {
		quoted := ""
		open := i
		if i > 0 && separator != ' ' && strings.HasPrefix(text[i:], ` "`) {
			open++
		}
		if open < len(text) && text[open] == '"' {
			end := closingQuote(text, open+1)
			if end < 0 {
				return cells, len(text), false
			}
			quoted, i = text[i:open]+strings.ReplaceAll(strings.ReplaceAll(text[open+1:end], `""`, `"`), "\r\n", "\n"), end+1
		}
		start := i
		for i < len(text) && text[i] != separator && text[i] != '\n' {
			i++
		}
		cell, isLast := text[start:i], i == len(text) || text[i] == '\n'
		if isLast {
			cell = strings.TrimSuffix(cell, "\r")
		}
		if quoted != "" {
			cell = quoted + cell
		}
		if cells = append(cells, cell); isLast {
			return cells, min(i+1, len(text)), true
		}
	}
}

func closingQuote(text string, from int) int {
	for {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		} else if from += i + 1; from == len(text) || text[from] != '"' {
			return from - 1
		}
		from++
	}
}

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

func firstLine(text string) string {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

package multiline

import (
	"strings"
	"unicode"

	"github.com/pipec-dev/pipec/runtime/lex"
)

// StackTraces is the Rule that joins the traces of Java, .NET, Node, Python and Go, and leaves other lines alone.
type StackTraces struct{}

// The states of StackTraces.
const (
	plain State = iota
	// complaint follows a line that logs an error, and so may announce an exception.
	complaint
	// frames is within a trace of Java, .NET or Node.
	frames
	// pythonFrames follows "Traceback", pythonEnd the exception, and pythonChain the words between two traces.
	pythonFrames
	pythonEnd
	pythonChain
	goroutines
)

// Next implements Rule.
func (StackTraces) Next(state State, line string) (next State, continues bool) {
	body := line[lex.SkipSpace(line, 0):]
	isIndented := len(body) < len(line)
	switch {
	case body == "":
		return state, state > complaint
	case state == pythonFrames && isIndented:
		return pythonFrames, true
	case state == pythonFrames && isName(leadingWord(line)):
		return pythonEnd, true
	case state == pythonEnd && hasAnyPrefix(line, "During handling of the above exception", "The above exception was the direct cause"):
		return pythonChain, true
	case state == goroutines && (isIndented || isOfGoTrace(line)), isGoroutine(line):
		return goroutines, true
	case state == frames && (isIndented || line == "}" || strings.HasPrefix(line, "Node.js v")), isFrame(body, isIndented):
		return frames, true
	case strings.HasSuffix(line, "Traceback (most recent call last):"):
		isAlone := hasAnyPrefix(body, "Traceback", "+ Exception Group")
		return pythonFrames, isAlone && (state == complaint || state == pythonChain)
	case hasAnyPrefix(line, "panic: ", "fatal error: "):
		return goroutines, false
	case isException(line):
		// Without its package, such a word also starts ordinary lines.
		return frames, state == complaint && strings.Contains(leadingWord(line), ".")
	case isComplaint(line):
		return complaint, false
	}
	return plain, false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// isFrame reports whether a line can only be inside a trace of Java, .NET or Node.
func isFrame(body string, isIndented bool) bool {
	if isIndented && hasAnyPrefix(body, "at ", "Suppressed: ", "---> ") {
		return true
	}
	return hasAnyPrefix(body, "Caused by: ", "--- End of stack trace", "--- End of inner exception")
}

// leadingWord gives a line up to its first colon, or all of it.
func leadingWord(line string) string {
	word, _, _ := strings.Cut(line, ":")
	return word
}

// isName reports whether a word is an identifier, perhaps with its package.
func isName(word string) bool {
	for i, r := range word {
		isInner := unicode.IsDigit(r) || strings.ContainsRune(".$<>`", r)
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !isInner) {
			return false
		}
	}
	return word != ""
}

// isException reports whether a line starts with the class of one, as in java.io.IOException: closed.
func isException(line string) bool {
	word := leadingWord(line)
	hasEnding := strings.HasSuffix(word, "Exception") || strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Throwable")
	return hasEnding && isName(word)
}

func isComplaint(line string) bool {
	const reachOfLevel = 80
	start := line[:min(len(line), reachOfLevel)]
	for _, level := range [...]string{"ERROR", "WARN", "SEVERE", "FATAL", "CRITICAL"} {
		if strings.Contains(start, level) {
			return true
		}
	}
	return false
}

// isGoroutine is true of "goroutine 1 [running]:".
func isGoroutine(line string) bool {
	return strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:")
}

// isOfGoTrace takes the lines of a Go trace that are not indented. Most are calls, such as main.(*T).f(0x1, 0x2).
func isOfGoTrace(line string) bool {
	function, _, hasArguments := strings.Cut(line, "(")
	isCall := hasArguments && function != "" && strings.HasSuffix(line, ")") && !strings.Contains(function, " ")
	return isCall || hasAnyPrefix(line, "created by ", "[signal ", "runtime stack:", "...", "exit status ")
}

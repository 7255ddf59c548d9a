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
	// errorLine follows a line that logs an error, and so may announce an exception.
	errorLine
	// frames is within a trace of Java, .NET or Node.
	frames
	// Node shows the place of an uncaught error, that line of the source, and carets below it.
	nodePlace
	nodeSource
	nodeCarets
	nodeRequirers
	// pythonFrames follows "Traceback", pythonEnd the exception, and pythonChain the words between two traces.
	pythonFrames
	pythonEnd
	pythonChain
	pythonGroup
	goroutines
	// uncaught follows the line with which a runtime begins a trace. Each further line of its message adds one.
	uncaught
	lastUncaught = uncaught + 5
)

// Next implements Rule.
func (StackTraces) Next(state State, line string) (next State, continues bool) {
	body := strings.TrimPrefix(line[lex.SkipSpace(line, 0):], "#011") // rsyslog writes that for a tab
	isIndented := len(body) < len(line)
	switch {
	case body == "":
		return state, state != plain
	case isGoroutine(line):
		return goroutines, true
	case state != pythonFrames && isFrame(body, isIndented):
		return frames, true
	}
	next = within(state, line, body)
	if next != plain {
		return next, true
	}
	return opening(state, line, body)
}

// within gives the state after a line that goes on with the current trace, or plain if the line does not. body is the
// line without its indentation.
func within(state State, line, body string) State {
	isIndented := len(body) < len(line)
	switch {
	case state == frames && (isIndented || line == "}" || strings.HasPrefix(line, "Node.js v")):
		return frames
	case state == frames && line == "Require stack:", state == nodeRequirers && strings.HasPrefix(line, "- "):
		return nodeRequirers
	case state == nodePlace:
		return nodeSource
	case state == nodeSource && strings.Trim(body, "^") == "":
		return nodeCarets
	case state == nodeCarets:
		return frames
	case state == pythonFrames && isIndented:
		return pythonFrames
	case state == pythonFrames && isPythonException(line):
		return pythonEnd
	case state == pythonGroup && isIndented && hasAnyPrefix(body, "|", "+-"):
		return pythonGroup
	case (state == pythonEnd || state == pythonGroup) && hasAnyPrefix(line, "During handling of the above exception", "The above exception was the direct cause"):
		return pythonChain
	case state == goroutines && (isIndented || isOfGoTrace(line)):
		return goroutines
	case state >= uncaught && state < lastUncaught && !startsWithDate(line):
		return state + 1
	}
	return plain
}

// opening takes a line that does not go on with a trace. It may begin a new one, which continues the line before if
// that announced it.
func opening(state State, line, body string) (next State, continues bool) {
	isAnnounced := state == errorLine || state == pythonChain
	switch {
	case strings.HasPrefix(body, "+ Exception Group Traceback"):
		return pythonGroup, isAnnounced
	case strings.HasSuffix(line, "Traceback (most recent call last):"):
		return pythonFrames, isAnnounced && strings.HasPrefix(body, "Traceback")
	case hasAnyPrefix(line, "panic: ", "fatal error: "):
		return goroutines, false
	case hasAnyPrefix(line, `Exception in thread "`, "Unhandled exception. "):
		return uncaught, false
	case hasAnyPrefix(line, "fail: ", "crit: "): // ASP.NET indents all that follows
		return frames, false
	case isException(line):
		// Without its package, such a word also starts ordinary lines.
		return frames, state == errorLine && strings.Contains(leadingWord(line), ".")
	case isNodePlace(line):
		return nodePlace, false
	case logsError(line):
		return errorLine, false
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

// isException reports whether a line starts with the class of an exception, as in java.io.IOException: closed.
func isException(line string) bool {
	word := leadingWord(line)
	hasEnding := strings.HasSuffix(word, "Exception") || strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Throwable")
	return hasEnding && isName(word)
}

// isPythonException is true of "KeyError: 'k'" and of "queue.Empty", but not of "INFO:root:started".
func isPythonException(line string) bool {
	name, _, _ := strings.Cut(line, ": ")
	return isName(name)
}

// isNodePlace is true of /app/index.js:3 and of node:internal/fs:12.
func isNodePlace(line string) bool {
	file, hasNumber := strings.CutSuffix(strings.TrimRight(line, "0123456789"), ":")
	isScript := strings.HasPrefix(file, "node:") || strings.HasSuffix(file, "js") && hasAnyPrefix(file, "/", "file:")
	return hasNumber && isScript && !strings.Contains(file, " ")
}

func startsWithDate(line string) bool {
	return len(line) > len("2006-") && strings.Trim(line[:4], "0123456789") == "" && (line[4] == '-' || line[4] == '/')
}

func logsError(line string) bool {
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

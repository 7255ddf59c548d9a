package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
)

// Escape sequences for the terminal. Its own screen is the alternate one, without a cursor.
const (
	enterOwnScreen = "\x1b[?1049h\x1b[?25l"
	leaveOwnScreen = "\x1b[?25h\x1b[?1049l"
	clearScreen    = "\x1b[2J"
	// clearLine takes the line's number, from 1, and leaves the cursor at its start.
	clearLine = "\x1b[%d;1H\x1b[K"
	inRed     = "\x1b[31m%s\x1b[0m"
)

// key is what a key press asks top to do.
type key int

const (
	keyOther key = iota
	keyQuit
	keyUp
	keyDown
	keyLeft
	keyRight
	keyPageUp
	keyPageDown
	keyHome
	keyEnd
)

// keysByInput has what terminals send for each key. In raw mode, Ctrl-C is an ordinary byte too.
var keysByInput = map[string]key{
	"q": keyQuit, "\x03": keyQuit,
	"\x1b[A": keyUp, "\x1bOA": keyUp, "k": keyUp,
	"\x1b[B": keyDown, "\x1bOB": keyDown, "j": keyDown,
	"\x1b[C": keyRight, "\x1bOC": keyRight, "l": keyRight,
	"\x1b[D": keyLeft, "\x1bOD": keyLeft, "h": keyLeft,
	"\x1b[5~": keyPageUp, "b": keyPageUp,
	"\x1b[6~": keyPageDown, " ": keyPageDown,
	"\x1b[H": keyHome, "\x1bOH": keyHome, "\x1b[1~": keyHome, "g": keyHome,
	"\x1b[F": keyEnd, "\x1bOF": keyEnd, "\x1b[4~": keyEnd, "G": keyEnd,
}

// readKey waits for input, and takes one known key from it, or else one byte. A terminal sends all bytes of a key at once.
func readKey(in *bufio.Reader) (key, error) {
	_, err := in.Peek(1)
	if err != nil {
		return keyOther, err
	}
	waiting, _ := in.Peek(in.Buffered()) // these bytes are already read
	for input, pressed := range keysByInput {
		if strings.HasPrefix(string(waiting), input) {
			_, err := in.Discard(len(input))
			return pressed, err
		}
	}
	_, err = in.Discard(1)
	return keyOther, err
}

// topLine is a line of top's output.
type topLine struct {
	text       string
	isAlarming bool
	// isTableRow says that the line scrolls sideways if it is too wide. Other lines are wrapped.
	isTableRow bool
}

// viewport is the part of top's output that fits the terminal, between a fixed title and a fixed footer.
type viewport struct {
	width, height int
	// top and left are how many lines and columns are scrolled out of sight. frame keeps them within the output.
	top, left int
}

// resize follows the terminal's size.
func (v *viewport) resize(terminal *os.File) {
	width, height, err := term.GetSize(int(terminal.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	v.width, v.height = width, height
}

// bodyHeight is the number of lines that scroll.
func (v *viewport) bodyHeight() int {
	const titleAndFooter = 2
	return max(v.height-titleAndFooter, 0)
}

func (v *viewport) scroll(pressed key) {
	const farEnough = 1 << 30
	switch pressed {
	case keyUp:
		v.top--
	case keyDown:
		v.top++
	case keyLeft:
		v.left -= v.width / 2
	case keyRight:
		v.left += v.width / 2
	case keyPageUp:
		v.top -= v.bodyHeight()
	case keyPageDown:
		v.top += v.bodyHeight()
	case keyHome:
		v.top, v.left = 0, 0
	case keyEnd:
		v.top = farEnough
	case keyOther, keyQuit:
	}
}

// frame gives exactly one line for each of the terminal's, none wider than the terminal.
func (v *viewport) frame(figures topFigures) []topLine {
	body := wrapped(figures.body(), v.width)
	widest := 0
	for _, line := range body {
		widest = max(widest, runewidth.StringWidth(line.text))
	}
	v.top = max(min(v.top, len(body)-v.bodyHeight()), 0)
	v.left = max(min(v.left, widest-v.width), 0)

	shown := make([]topLine, v.bodyHeight())
	below := len(body) - v.top - copy(shown, body[v.top:])
	for i, line := range shown {
		if line.isTableRow {
			shown[i].text = runewidth.TruncateLeft(line.text, v.left, "")
		}
	}
	lines := append([]topLine{figures.title()}, shown...)
	lines = append(lines, v.footer(below))
	for i, line := range lines {
		lines[i].text = runewidth.Truncate(line.text, v.width, "…")
	}
	return lines[:v.height]
}

func (v *viewport) footer(below int) topLine {
	var parts []string
	if below > 0 {
		parts = append(parts, fmt.Sprintf("%d more lines below", below))
	}
	if v.top > 0 {
		parts = append(parts, fmt.Sprintf("%d above", v.top))
	}
	parts = append(parts, "arrows scroll", "q quits")
	return topLine{text: "-- " + strings.Join(parts, ", ") + " --"}
}

// wrapped breaks each line that is no table row and is too wide into several, with the same indentation.
func wrapped(lines []topLine, width int) (all []topLine) {
	for _, line := range lines {
		if line.isTableRow {
			all = append(all, line)
			continue
		}
		text := strings.TrimLeft(line.text, " ")
		indentation := strings.TrimSuffix(line.text, text)
		room := max(width-len(indentation), 1)
		// The first call breaks between words, and the second within those that are still too wide.
		text = runewidth.Wrap(wordwrap.WrapString(text, uint(room)), room)
		for part := range strings.SplitSeq(text, "\n") {
			all = append(all, topLine{text: indentation + part, isAlarming: line.isAlarming})
		}
	}
	return all
}

// screen is the lines that the terminal shows, and its width when they were drawn.
type screen struct {
	lines []topLine
	width int
}

// update gives what to write so that the terminal shows these lines. It does not rewrite unchanged lines, since many
// terminals end a selection that is written over.
func (s *screen) update(lines []topLine, width int) string {
	var out strings.Builder
	if width != s.width || len(lines) != len(s.lines) {
		out.WriteString(clearScreen)
		*s = screen{lines: make([]topLine, len(lines)), width: width}
	}
	for i, line := range lines {
		if line == s.lines[i] {
			continue
		}
		fmt.Fprintf(&out, clearLine, i+1)
		if line.isAlarming {
			fmt.Fprintf(&out, inRed, line.text)
		} else {
			out.WriteString(line.text)
		}
	}
	s.lines = lines
	return out.String()
}

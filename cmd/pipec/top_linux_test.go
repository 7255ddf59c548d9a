package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/pipec-dev/pipec/internal/programtest"
)

// openTerminal gives the two ends of a pseudo-terminal: the user's keyboard and display, and what a program has.
func openTerminal(t *testing.T) (user, program *os.File) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	programtest.Must(t, err)
	t.Cleanup(func() { user.Close() })
	programtest.Must(t, unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	programtest.Must(t, err)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	programtest.Must(t, err)
	t.Cleanup(func() { program.Close() })
	return user, program
}

func TestTopTakesKeysWithoutEchoAndRestoresTheTerminal(t *testing.T) {
	user, program := openTerminal(t)
	ended := make(chan error, 1)
	client := &adminClient{address: programtest.FreeAddress(t)}
	go func() { ended <- showLive(t.Context(), client, fortyTenants(), program, program) }()

	display := bufio.NewReader(user)
	var shown strings.Builder
	await := func(text string) {
		for !strings.HasSuffix(shown.String(), text) {
			next, err := display.ReadByte()
			programtest.Must(t, err)
			shown.WriteByte(next)
		}
	}
	await("q quits")
	fmt.Fprint(user, "zzz\x1b[B")
	await("1 above")
	fmt.Fprint(user, "q")
	await(leaveOwnScreen)
	programtest.Must(t, <-ended)

	settings, err := unix.IoctlGetTermios(int(program.Fd()), unix.TCGETS)
	programtest.Must(t, err)
	if strings.Contains(shown.String(), "zzz") || settings.Lflag&unix.ECHO == 0 {
		t.Errorf("the terminal has the flags %#x after %q", settings.Lflag, shown.String())
	}
}

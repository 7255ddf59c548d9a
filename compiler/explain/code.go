package explain

import (
	"strings"

	"github.com/pipec-dev/pipec"
)

// Codes gives the names of the diagnostic codes.
func Codes() (codes []string) {
	for _, section := range strings.Split(pipec.DiagnosticsPage, "\n## ")[1:] {
		name, _, _ := strings.Cut(section, "\n")
		codes = append(codes, name)
	}
	return codes
}

// Code gives the manual's section on a diagnostic code.
func Code(code string) (string, bool) {
	_, rest, found := strings.Cut(pipec.DiagnosticsPage, "\n## "+code+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	return code + "\n" + strings.TrimRight(section, "\n") + "\n", found
}

package standin

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// JournalWriter is where Debian's systemd-journal-remote has the program that writes journal files.
const JournalWriter = "/usr/lib/systemd/systemd-journal-remote"

// Journal is a folder of real journal files.
type Journal struct {
	Folder string
	// Boot numbers the boot that new entries are from.
	Boot int
	// Written counts the entries.
	Written int
	// clock is the time of the last entry, in microseconds.
	clock int64
}

// Write appends entries to a file of the folder. Each is a list of NAME=CONTENT.
func (j *Journal) Write(file string, entries ...[]string) error {
	var export []byte
	for _, fields := range entries {
		j.Written++
		j.clock = max(j.clock+1, time.Now().UnixMicro())
		export = fmt.Appendf(export, "__REALTIME_TIMESTAMP=%d\n__MONOTONIC_TIMESTAMP=%d\n_BOOT_ID=%032x\n", j.clock, j.Written, j.Boot+1)
		for _, field := range fields {
			name, content, _ := strings.Cut(field, "=")
			export = append(export, name+"\n"...)
			export = binary.LittleEndian.AppendUint64(export, uint64(len(content)))
			export = append(export, content+"\n"...)
		}
		export = append(export, '\n')
	}
	writer := exec.Command(JournalWriter, "--split-mode=none", "--output="+filepath.Join(j.Folder, file+".journal"), "-")
	writer.Stdin = bytes.NewReader(export)
	said, err := writer.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", JournalWriter, err, said)
	}
	return nil
}

// Messages gives an entry for each text.
func Messages(texts ...string) (entries [][]string) {
	for _, text := range texts {
		entries = append(entries, []string{"MESSAGE=" + text})
	}
	return entries
}

package journald

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// header is the start of a journal file, as systemd's JOURNAL_FILE_FORMAT lays it out.
type header struct {
	Signature [8]byte
	_         [8]byte
	State     uint8
	_         [7]byte
	ID        [16]byte
	Machine   [16]byte
	_         [16]byte
	Series    [16]byte
	_         [64]byte
	// Count is how many entries the file has. Last and First are their numbers, and Began is the first's time.
	Count, Last, First uint64
	_                  [8]byte
	Began              uint64
}

const (
	signature     = "LPKSHHRH"
	stateArchived = 2
)

// journalFile is a file as it was when its header was read.
type journalFile struct {
	header
	path string
	size int64
}

func (f journalFile) series() string { return hex.EncodeToString(f.Series[:]) }

// isFinished says that journald will add nothing to the file.
func (f journalFile) isFinished() bool {
	return f.State == stateArchived || strings.HasSuffix(f.path, "~")
}

// isSparse says that some numbers in the file's range went to other files.
func (f journalFile) isSparse() bool { return f.Count < f.Last-f.First+1 }

// openFile gives a file that the caller must close, unless there is an error.
func openFile(path string) (*os.File, journalFile, error) {
	found := journalFile{path: path}
	file, err := os.Open(path)
	if err != nil {
		return nil, found, err
	}
	info, err := file.Stat()
	if err == nil {
		found.size = info.Size()
		err = binary.Read(file, binary.LittleEndian, &found.header)
	}
	if err == nil && string(found.Signature[:]) != signature {
		err = errors.New("it is not a journal file")
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, found, err
	}
	return file, found, nil
}

// machineFolders are where journalctl --merge looks.
var machineFolders = []string{"/run/log/journal", "/var/log/journal", "/var/log/journal/remote"}

var (
	machineID       = regexp.MustCompile(`^[0-9a-f]{32}$`)
	journalFileName = regexp.MustCompile(`\.journal~?$`)
)

// listing is what a look at the journal's folders has found.
type listing struct {
	// series has the files that have entries, by the id of their series.
	series map[string][]journalFile
	// faults has what could not be read, by its path.
	faults map[string]error
}

func list(folders []string) listing {
	l := listing{series: map[string][]journalFile{}, faults: map[string]error{}}
	for _, folder := range folders {
		l.addFolder(folder)
	}
	return l
}

func (l listing) addFolder(folder string) {
	children, err := os.ReadDir(folder)
	l.addFault(folder, err)
	for _, child := range children {
		path := filepath.Join(folder, child.Name())
		switch {
		case machineID.MatchString(child.Name()):
			l.addFolder(path)
		case journalFileName.MatchString(child.Name()):
			l.addFile(path)
		}
	}
}

func (l listing) addFile(path string) {
	file, found, err := openFile(path)
	if err != nil {
		l.addFault(path, err)
		return
	}
	_ = file.Close() // it was only read
	if found.Count > 0 {
		l.series[found.series()] = append(l.series[found.series()], found)
	}
}

func (l listing) addFault(path string, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.faults[path] = err
	}
}

// extent gives the first and the last number in some files, of which there must be one.
func extent(files []journalFile) (first, last uint64) {
	first = files[0].First
	for _, file := range files {
		first = min(first, file.First)
		last = max(last, file.Last)
	}
	return first, last
}

// isInOtherSeries says that the numbers between two of a series went to another one. A journald may give each user's
// files a series of their own, and yet number all entries from one counter.
func (l listing) isInOtherSeries(series string, previous, next uint64) bool {
	var isSpanned, isOverlapped, hasSparseFile bool
	machine := l.series[series][0].Machine
	for id, files := range l.series {
		for _, file := range files {
			if file.Machine != machine {
				continue
			}
			hasSparseFile = hasSparseFile || file.isSparse()
			if id == series {
				isSpanned = isSpanned || file.isSparse() && file.First <= previous && file.Last >= next
			} else {
				isOverlapped = isOverlapped || file.First < next && file.Last > previous
			}
		}
	}
	return isOverlapped && (isSpanned || previous == 0 && hasSparseFile)
}

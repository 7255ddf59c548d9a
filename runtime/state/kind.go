package state

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Kind is a kind of state. A file's name tells its kind.
type Kind string

// The kinds. The first four hold acknowledged events.
const (
	Buffer    Kind = "a disk buffer"
	Staged    Kind = "staged S3 objects"
	Rows      Kind = "staged rows of Parquet files"
	Windows   Kind = "open summarize windows"
	Keys      Kind = "keys of deduplicate"
	Positions Kind = "positions in followed files"
	// Member is the name of a Kafka consumer.
	Member Kind = "a Kafka member's name"
)

// The endings of the files of each kind.
const (
	SegmentEnding   = ".spool"
	LedgerEnding    = ".ledger"
	StagedEnding    = ".staged"
	RowsEnding      = ".rows"
	WindowsEnding   = ".windows"
	KeysEnding      = ".keys"
	PositionsEnding = ".positions"
	// WindowEnding ends the file names of version 1, which had a file for each window.
	WindowEnding = ".summary"
)

// CursorName is the file that says how far a disk buffer is delivered.
const CursorName = "cursor"

var (
	kindByEnding = map[string]Kind{
		SegmentEnding: Buffer, LedgerEnding: Buffer, StagedEnding: Staged, WindowsEnding: Windows, WindowEnding: Windows,
		RowsEnding: Rows, KeysEnding: Keys, PositionsEnding: Positions,
	}
	kindByName = map[string]Kind{CursorName: Buffer, "files.json": Positions, "instance": Member}
)

// kindOf gives "" for a file that holds no state.
func kindOf(name string) Kind {
	if strings.HasPrefix(name, unfinishedPrefix) {
		return ""
	}
	return cmp.Or(kindByName[name], kindByEnding[filepath.Ext(name)])
}

// Files gives the paths of a component's files of a kind.
func (f *Folder) Files(component string, kind Kind) ([]string, error) {
	held, err := f.holdingsOf(component)
	for _, each := range held {
		if each.kind == kind {
			return each.files, err
		}
	}
	return nil, err
}

// Keeper is a driver that keeps state in its component's folder.
type Keeper interface{ Keeps() Kind }

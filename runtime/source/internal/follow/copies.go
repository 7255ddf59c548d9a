package follow

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/pipec-dev/pipec/runtime/source/internal/content"
	"github.com/pipec-dev/pipec/runtime/source/internal/positions"
	"github.com/pipec-dev/pipec/runtime/source/internal/rotation"
	"github.com/pipec-dev/pipec/runtime/unpack"
)

// originals has the members that a new file may be a copy of.
type originals struct {
	*shortlist[*follower]
	// unstamped has the members whose names have no number or date: the live file, and any that a rotation has given a
	// temporary name.
	unstamped []*follower
	// parse is examination.parse.
	parse func(path string) rotation.Name
}

func (e *examination) originals() *originals {
	o := &originals{shortlist: newShortlist[*follower](), parse: e.parse}
	for f := range e.members {
		if f.where != missing {
			o.add(f)
		}
	}
	return o
}

func (o *originals) add(f *follower) {
	if f.Role == positions.Followed && o.parse(f.Path).Stamp == "" {
		o.unstamped = append(o.unstamped, f)
	}
	if f.Role != positions.Copy || !f.IsPacked() {
		o.shortlist.add(f, f.Path, f.FirstLine)
	}
}

// verdict says whether a file is a copy, and of which content if that can be told.
type verdict struct {
	isCopy     bool
	originalID string
}

func copyOf(f *follower) verdict { return verdict{true, cmp.Or(f.CopyOf, f.ID)} }

// judge decides whether a file so far holds nothing but what a member has. It is asked again if the file grows.
func (e *examination) judge(c candidate, o *originals) (verdict, error) {
	switch {
	case c.path == e.home:
		return verdict{}, nil
	case c.size == 0:
		return verdict{isCopy: c.parsed.IsArchive || len(o.unstamped) > 0}, nil
	case !c.parsed.IsArchive && !c.print.IsPacked():
		return e.judgePlain(c, o)
	}
	file, err := content.Open(c.path, c.id)
	if err != nil {
		return verdict{}, err
	}
	defer file.Close()
	text, isAll, err := content.Sample(file, c.size)
	if err != nil {
		return verdict{}, err
	}
	isBeginning := c.size < unpack.LongestMagic || len(text) == 0 && !isAll
	if isBeginning && len(o.all) > 0 && time.Since(c.modified) < lately {
		return verdict{isCopy: true}, nil
	}
	for _, f := range o.like(c.path, c.print.FirstLine) {
		isTwin, err := e.isArchiveOf(f, c, text, isAll)
		if isTwin || err != nil {
			return copyOf(f), err
		}
	}
	return verdict{}, nil
}

// judgePlain is judge for a file that is not packed. It compares the file only with the unstamped members, and with
// members of the same name in other folders. Two generations that happen to be equal are not copies.
func (e *examination) judgePlain(c candidate, o *originals) (verdict, error) {
	for _, f := range slices.Concat(o.unstamped, o.byName[rotation.Unpacked(c.path)]) {
		var likeness content.Likeness
		err := e.withFile(f, func(file *os.File) error {
			info, err := file.Stat()
			if err != nil {
				return err
			}
			now := f.Print
			if !f.IsPacked() {
				now.Text.Size = info.Size()
			}
			likeness, err = now.Compare(e.ctx, file, c.print.Text)
			return err
		})
		switch {
		case err != nil:
			return verdict{}, err
		case likeness != content.Equal && likeness != content.Longer:
		case !f.IsPacked() && c.size > f.Size():
			// The copy has more than the original's Print covers. Were the original truncated now, the loss of that part
			// would go unnoticed. So the verdict waits for the next scan, which takes a new Print.
			return verdict{}, content.ErrChanged
		default:
			return copyOf(f), nil
		}
	}
	return verdict{}, nil
}

// isArchiveOf reports whether an archive, whose text starts with a sample, is made of a member.
func (e *examination) isArchiveOf(f *follower, c candidate, sample []byte, isAll bool) (bool, error) {
	isNamesake := rotation.Unpacked(f.Path) == rotation.Unpacked(c.path)
	if f.IsPacked() && !isNamesake && f.Packed != c.print.Packed && rotation.Parse(f.Path).IsArchive {
		return false, nil
	}
	var text []byte
	err := e.withFile(f, func(file *os.File) (err error) {
		text, _, err = content.Sample(file, f.Size())
		return err
	})
	if err != nil || len(sample) == 0 || !bytes.HasPrefix(text, sample) {
		return false, err
	}
	isKnown := !e.admitted[f]
	if !isAll || isNamesake || isKnown && (f.isLive() || f.where == onlyOpen) {
		return true, nil
	}
	// Short generations may well be equal, as when each has only a header.
	return len(text) == len(sample) && (len(text) >= content.Telling || isKnown && !f.IsPacked()), nil
}

// withFile runs use on a member's file, and gives content.ErrChanged if that no longer holds the member's content.
// It does nothing with a file that the program may not read.
func (e *examination) withFile(f *follower, use func(*os.File) error) error {
	if e.ctx.Err() != nil {
		return e.ctx.Err()
	}
	file := f.file
	if file == nil {
		opened, err := content.Open(f.Path, f.Identity)
		if errors.Is(err, os.ErrPermission) {
			return nil
		} else if err != nil {
			return err
		}
		defer opened.Close()
		file = opened
	}
	err := use(file)
	if err != nil {
		return err
	}
	return f.Stored().Check(file)
}

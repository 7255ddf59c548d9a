package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/pipec-dev/pipec/runtime/retry"
)

// Send delivers a sealed object. It makes its attempts through try, and returns try's error. Any other error stops the
// program.
type Send func(o *Object, try Try) error

// Try repeats an attempt until it succeeds. isRefusal tells which errors may concern only this object. After such an
// error, if other objects are waiting, Try returns an error, and the object is queued again behind them.
type Try func(attempt func() error, isRefusal func(error) bool) error

// errPostponed says that an object is back among the sealed ones.
var errPostponed = errors.New("the object is postponed")

// StartSenders sends each sealed object and removes its staged file, until Close.
func (s *Stage) StartSenders(count int, send Send) {
	for range count {
		s.senders.Go(func() { s.sendUntilClosed(send) })
	}
}

func (s *Stage) sendUntilClosed(send Send) {
	// The pauses last from one object to the next, or a destination that refuses all would be asked without rest.
	pauses := retry.NewPauses()
	for o := s.next(); o != nil; o = s.next() {
		err := s.sendAndRemove(o, send, pauses)
		if errors.Is(err, errPostponed) {
			continue
		}
		if err != nil {
			s.host.Fail(err)
		}
		s.done(o)
	}
}

func (s *Stage) sendAndRemove(o *Object, send Send, pauses retry.Pauses) error {
	err := send(o, func(attempt func() error, isRefusal func(error) bool) error {
		return s.try(o, pauses, attempt, isRefusal)
	})
	if errors.Is(err, fs.ErrNotExist) && o.size == 0 {
		return nil // the disk had no room for its first lines
	} else if err != nil {
		return err
	}
	return os.Remove(o.file.Path)
}

func (s *Stage) try(o *Object, pauses retry.Pauses, attempt func() error, isRefusal func(error) bool) error {
	for {
		err := attempt()
		if err == nil {
			pauses.Reset()
			s.noteSent(o)
			return nil
		}
		isRefused := isRefusal(err)
		if isRefused {
			s.noteRefused(o)
			err = fmt.Errorf("%w; the object is staged as %s", err, o.file.Path)
		}
		retry.Note(s.sending, err)
		time.Sleep(pauses.After(err))
		if !isRefused {
			continue
		}
		isPostponed := s.postpone(o)
		if isPostponed {
			return errPostponed
		}
	}
}

func (s *Stage) noteRefused(o *Object) {
	if !o.wasRefused {
		o.wasRefused = true
		s.refused.Add(1)
	}
}

func (s *Stage) noteSent(o *Object) {
	if o.wasRefused {
		s.refused.Add(-1)
	}
	if s.refused.Load() == 0 {
		s.sending.Recovered()
	}
}

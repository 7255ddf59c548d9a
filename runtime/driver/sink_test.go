package driver_test

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"

	"github.com/pipec-dev/pipec/runtime/driver"
)

func TestOnlyAShortageOfTheLocalDiskIsRetried(t *testing.T) {
	for cause, want := range map[syscall.Errno]bool{syscall.ENOSPC: false, syscall.EMFILE: false, syscall.EIO: true, syscall.EACCES: true} {
		err := driver.FatalUnlessShortage(&fs.PathError{Op: "write", Path: "out", Err: cause})
		_, isFatal := errors.AsType[driver.Fatal](err)
		if isFatal != want || !errors.Is(err, cause) {
			t.Errorf("%v became %#v", cause, err)
		}
	}
}

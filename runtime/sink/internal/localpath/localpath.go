// Package localpath is for the sinks whose templates name local files.
package localpath

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/pipec-dev/pipec/runtime/template"
)

// FixedFolder gives the deepest folder that holds every file of a template.
func FixedFolder(path template.Template) string {
	first := slices.IndexFunc(path, func(part template.TemplatePart) bool { return part.Expr != nil })
	if first < 0 {
		first = len(path)
	}
	prefix, _ := path[:first].Constant()
	return filepath.Dir(prefix)
}

// NameRefusal tells the errors that are a name's fault from those of the destination.
func NameRefusal(err error) (cause syscall.Errno, refused bool) {
	cause, _ = errors.AsType[syscall.Errno](err)
	return cause, slices.Contains([]syscall.Errno{syscall.ENAMETOOLONG, syscall.EISDIR, syscall.ENOTDIR, syscall.EILSEQ, syscall.EINVAL}, cause)
}

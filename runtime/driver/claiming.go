package driver

import "github.com/pipec-dev/pipec/runtime/format"

// Claiming is a Source whose Messages have a Format of its own. A replay needs that without the driver running.
type Claiming interface {
	Source
	MessageFormat() format.Format
}

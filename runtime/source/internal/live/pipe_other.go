//go:build !linux

package live

// enlargePipe does nothing: only Linux lets a program size a pipe.
func enlargePipe(int) {}

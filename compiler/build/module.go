package build

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/pipec-dev/pipec"
)

// CacheDir is where pipec keeps what it can make again.
func CacheDir() (string, error) {
	if dir := os.Getenv("PIPEC_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder, so set PIPEC_CACHE: %w", err)
	}
	return filepath.Join(dir, "pipec"), nil
}

// unpackModule gives a folder with the embedded module in it, named for the hash of its files.
func unpackModule() (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	digest, err := moduleDigest()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "module-"+digest)
	_, err = os.Stat(dir)
	if err == nil {
		return dir, nil
	}
	err = os.MkdirAll(cache, 0o750)
	if err != nil {
		return "", err
	}
	// The folder appears whole or not at all, also when builds run side by side.
	staging, err := os.MkdirTemp(cache, "unpacking-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	err = os.CopyFS(staging, pipec.Module)
	if err != nil {
		return "", err
	}
	err = os.Rename(staging, dir)
	if err != nil && !os.IsExist(err) {
		return "", err
	}
	return dir, nil
}

var moduleDigest = sync.OnceValues(func() (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(pipec.Module, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := pipec.Module.ReadFile(path)
		fmt.Fprintf(hash, "%q %d\n%s", path, len(content), content)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
})

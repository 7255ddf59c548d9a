package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/build"
	"github.com/pipec-dev/pipec/compiler/emit"
)

func genCommand() *cobra.Command {
	var dir string
	var onlyCheck, asModule bool
	cmd := &cobra.Command{Use: "gen SPEC -o DIR", Short: "Write the Go source of a spec's program"}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the `folder` for main.go")
	cmd.Flags().BoolVar(&onlyCheck, "check", false, "write nothing, and exit 1 if the folder is stale")
	cmd.Flags().BoolVar(&asModule, "module", false, "add go.mod and the runtime, so that plain go build works")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return specCommand(cmd, func(spec checked, _ []string) error {
		source, err := emit.Program(spec.Spec)
		files := map[string][]byte{}
		if err == nil && asModule {
			files, err = build.Export(source)
		}
		if err != nil {
			return err
		}
		files["main.go"] = source
		stale := staleFiles(dir, files, asModule)
		switch {
		case stale == nil:
			return nil
		case onlyCheck:
			fmt.Fprintf(os.Stderr, "%s is stale: run this command without --check\n", filepath.Join(dir, stale[0]))
			return errAtFault
		default:
			return replaceFiles(dir, files, stale)
		}
	})
}

// staleFiles gives the names that differ, are missing, or are left over from an earlier runtime.
func staleFiles(dir string, files map[string][]byte, asModule bool) (stale []string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		existing, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file differs
		// Git may have changed the line ends.
		existing = bytes.ReplaceAll(existing, []byte("\r\n"), []byte("\n"))
		if !bytes.Equal(existing, files[name]) {
			stale = append(stale, name)
		}
	}
	_ = fs.WalkDir(os.DirFS(dir), build.RuntimeFolder+"/runtime", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && asModule && !entry.IsDir() && files[name] == nil {
			stale = append(stale, name)
		}
		return err // a missing folder has no leftovers
	})
	return stale
}

// replaceFiles brings the stale files up to date. It refuses to overwrite a main.go or a go.mod that pipec did not write.
func replaceFiles(dir string, files map[string][]byte, stale []string) error {
	for name, mark := range map[string]string{"main.go": emit.Header, "go.mod": "=> ./" + build.RuntimeFolder} {
		existing, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file is nobody's
		if files[name] != nil && len(existing) > 0 && !bytes.Contains(existing, []byte(mark)) {
			return fmt.Errorf("%s was not written by pipec, so it stays: choose another folder", filepath.Join(dir, name))
		}
	}
	for _, name := range stale {
		err := replaceFile(filepath.Join(dir, name), files[name])
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceFile writes a file, and creates its folder. If content is nil, it removes the file instead.
func replaceFile(path string, content []byte) error {
	if content == nil {
		return os.Remove(path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

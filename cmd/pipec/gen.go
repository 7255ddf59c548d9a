package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/emit"
)

func genCommand() *cobra.Command {
	var dir string
	var onlyCheck bool
	cmd := &cobra.Command{Use: "gen SPEC -o DIR", Short: "Write the Go source of a spec's program"}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "the `folder` for main.go")
	cmd.Flags().BoolVar(&onlyCheck, "check", false, "write nothing, and exit 1 if the folder is stale")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return specCommand(cmd, func(spec checked, _ []string) error {
		source, err := emit.Program(spec.Spec)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, "main.go")
		existing, err := os.ReadFile(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case bytes.Equal(bytes.ReplaceAll(existing, []byte("\r\n"), []byte("\n")), source):
			return nil
		case onlyCheck:
			fmt.Fprintf(os.Stderr, "%s is stale: run pipec gen %s -o %s\n", path, spec.path, dir)
			return errAtFault
		case len(existing) > 0 && !bytes.HasPrefix(existing, []byte(emit.Header)):
			return fmt.Errorf("%s was not written by pipec, so it stays: choose another folder", path)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		return os.WriteFile(path, source, 0o666)
	})
}

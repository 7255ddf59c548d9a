package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pipec-dev/pipec/compiler/starter"
)

func initCommand() *cobra.Command {
	var source string
	var onlySchema bool
	cmd := &cobra.Command{Use: "init [DIR]", Short: "Write a starter that runs, with tests and a CI workflow", Args: arguments(0, 1)}
	choiceFlag(cmd, &source, "template", "where the starter reads from", starter.Names...)
	cmd.Flags().BoolVar(&onlySchema, "schema", false, "only bring the copy of the schema up to date")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		dir := "."
		if len(args) > 0 {
			dir = args[0]
		}
		var err error
		files := starter.Schema()
		if !onlySchema {
			files, err = starter.Files(dir, source, version())
		}
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			err = replaceFile(filepath.Join(dir, name), files[name])
			if err != nil {
				return err
			}
		}
		if !onlySchema {
			fmt.Printf("Wrote %s. In its folder, try:\n\n  pipec test .\n  pipec run .\n  pipec build . --oci image\n", filepath.Join(dir, "spec.cue"))
		}
		return nil
	}
	return cmd
}

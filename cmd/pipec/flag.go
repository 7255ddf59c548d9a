package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	choices []string
}

// choiceFlag adds a choice, of which the first is the default.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	cmd.Flags().Var(choice{value, choices}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return strings.Join(c.choices, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.choices, word) {
		return fmt.Errorf("choose one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = word
	return nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/compiler/load"
)

const treeHelp = "With DIR/... for SPEC, such as ./..., it takes every spec in that folder and below it."

// isTree reports whether an argument stands for all the specs under a folder.
func isTree(argument string) bool { return filepath.Base(argument) == "..." }

// each checks the spec that an argument names, or all those of a tree, and gives each that has no errors to action.
// One spec's failure does not keep the others from their turn.
func (f specFlags) each(ctx context.Context, argument string, action func(checked) error) error {
	if !isTree(argument) {
		return f.checkAndRun(argument, action)
	}
	specs, err := load.Find(filepath.Dir(argument))
	if err != nil {
		return err
	}
	if len(specs) == 0 {
		return fmt.Errorf("%s matches no spec", argument)
	}
	for _, tag := range f.tags {
		if !slices.ContainsFunc(specs, func(spec load.Found) bool { return spec.Takes(tag) }) {
			key, _, _ := strings.Cut(tag, "=")
			return fmt.Errorf("no spec in %s has the tag %q", argument, key)
		}
	}
	var fault error
	var troubles []error
	for _, spec := range specs {
		own := f
		own.tags = slices.DeleteFunc(slices.Clone(f.tags), func(tag string) bool { return !spec.Takes(tag) })
		err := own.checkAndRun(spec.Path, action)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errAtFault):
			fault = err
		case err != nil:
			troubles = append(troubles, fmt.Errorf("%s: %w", spec.Path, err))
		}
	}
	if troubles != nil {
		return errors.Join(troubles...)
	}
	return fault
}

func (f specFlags) checkAndRun(path string, action func(checked) error) error {
	spec, err := f.check(path)
	if err != nil {
		return err
	}
	return action(spec)
}

// Package spectest runs a spec's tests through the program that emit.Trial gives.
package spectest

import (
	"context"
	"errors"
	"log/slog"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/pipec-dev/pipec/compiler/model"
	"github.com/pipec-dev/pipec/compiler/trace"
)

// Runner runs the tests of one spec after another.
type Runner struct {
	// Filter picks tests by name. Nil picks all.
	Filter *regexp.Regexp
	// Update says to write the golden files, in place of comparing with them.
	Update bool

	// settled has, for each golden file, the first test that has updated or agreed with it. Further tests must agree with it.
	settled map[string]*model.Test
}

// Builder compiles what emit.Trial gives for the spec as it now stands, and gives the binary's path.
// Binaries of different purposes have different paths.
type Builder func(purpose string) (string, error)

// Run runs each test in a process of its own, so that none sees another's state. It changes the spec.
func (r *Runner) Run(ctx context.Context, spec *model.Spec, build Builder) (results Results, err error) {
	tests := slices.DeleteFunc(slices.Clone(spec.Tests), func(test *model.Test) bool {
		return r.Filter != nil && !r.Filter.MatchString(test.Name)
	})
	if len(tests) == 0 {
		return nil, nil
	}
	binary, err := build("test")
	if err != nil {
		return nil, err
	}
	s := &suite{Runner: r, program: program{spec: spec, binary: binary}}
	// Probes keep the compiler from merging steps, so only a failure is run again with them, to be explained.
	s.probed = sync.OnceValues(func() (program, error) {
		probes := trace.Instrument(spec)
		binary, err := build("test-trace")
		return program{spec: spec, binary: binary, probes: probes}, err
	})
	for _, test := range tests {
		start := time.Now()
		result, err := s.run(ctx, test)
		if err != nil {
			return nil, err
		}
		result.Duration = time.Since(start)
		results = append(results, result)
	}
	return results, nil
}

// suite runs the tests of one spec.
type suite struct {
	*Runner
	program program
	probed  func() (program, error)
}

// run gives an error only for what is not the fault of the spec or the test.
func (s *suite) run(ctx context.Context, test *model.Test) (Result, error) {
	result := Result{Test: test}
	got, err := s.program.run(ctx, test)
	if fault, isFault := errors.AsType[testFault](err); isFault {
		result.Problems = []string{fault.Error()}
		return result, nil
	}
	if err != nil {
		return result, err
	}
	records := sync.OnceValue(func() []*record { return s.follow(ctx, test) })
	var toUpdate []model.Expectation
	for _, expectation := range test.Expect {
		if s.Update && expectation.File != nil {
			toUpdate = append(toUpdate, expectation)
			continue
		}
		expectation, err = withGoldenEvents(expectation)
		if err != nil {
			result.Problems = append(result.Problems, err.Error())
			continue
		}
		result.Problems = append(result.Problems, compare(expectation, got.sentFor(expectation), records)...)
	}
	result.Problems = append(result.Problems, compareDeadLetters(test.DeadLetters, got.letters)...)
	for _, expectation := range toUpdate {
		s.update(&result, expectation, got.sentFor(expectation))
	}
	return result, ctx.Err()
}

// follow says what has become of each record of a test. The test's verdict stands without that, so trouble is only logged.
func (s *suite) follow(ctx context.Context, test *model.Test) []*record {
	probed, err := s.probed()
	if err != nil {
		slog.Warn("cannot build the program that follows events", "error", err)
		return nil
	}
	got, err := probed.run(ctx, test)
	if err != nil {
		slog.Warn("cannot follow the events", "test", test.Name, "error", err)
		return nil
	}
	return recordsOf(probed.probes.Follow(got.notes), got)
}

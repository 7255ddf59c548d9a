package model

// Branches gives a pointer to each list of steps among which an if or a switch chooses. The last is the else.
func Branches(step Step) (branches []*[]Step) {
	switch step := step.(type) {
	case *If:
		return []*[]Step{&step.Then, &step.Else}
	case *Switch:
		for _, each := range step.Cases {
			branches = append(branches, &each.Steps)
		}
		return append(branches, &step.Else)
	}
	return nil
}

// Nested gives the lists of steps directly inside a step.
func Nested(step Step) (lists [][]Step) {
	switch step := step.(type) {
	case *Fork:
		return [][]Step{step.Steps}
	case *Parallel:
		return [][]Step{step.Steps}
	}
	for _, branch := range Branches(step) {
		lists = append(lists, *branch)
	}
	return lists
}

// Multiplies reports whether a step can make several events of one.
func Multiplies(step Step) bool {
	switch step.(type) {
	case *Unroll, *Sigma:
		return true
	}
	return false
}

// AllSteps gives the steps of every parser and pipeline, with all the steps inside them.
func (s *Spec) AllSteps() (all []Step) {
	for _, parser := range s.Parsers {
		all = append(all, Flatten(parser.Steps)...)
	}
	for _, pipeline := range s.Pipelines {
		all = append(all, Flatten(pipeline.Steps)...)
	}
	return all
}

// Flatten gives steps and all the steps inside them, in the order of the spec.
func Flatten(steps []Step) (all []Step) {
	for _, step := range steps {
		all = append(all, step)
		for _, nested := range Nested(step) {
			all = append(all, Flatten(nested)...)
		}
	}
	return all
}

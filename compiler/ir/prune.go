package ir

import "slices"

// prune removes the Locals that nothing reads, and the Checks that nothing can fail before.
func prune(f *Function) { f.Body = withoutIdleChecks(liveLocals(f.Body, map[*Local]bool{})) }

// liveLocals gives a block without the Lets that nothing reads and the branches that do nothing. It goes backwards, and
// isRead collects the Locals that later statements read. An unread Let that can fail stays, without its Local.
func liveLocals(b Block, isRead map[*Local]bool) (kept Block) {
	for _, s := range slices.Backward(b) {
		for _, inner := range blocksOf(s) {
			*inner = liveLocals(*inner, isRead)
		}
		switch s := s.(type) {
		case *Let:
			if !isRead[s.Local] && !canFail(s.Value) {
				continue
			}
			if !isRead[s.Local] {
				s.Local = nil
			}
		case *If, *Switch:
			if !slices.ContainsFunc(blocksOf(s), hasWork) {
				continue
			}
		}
		for _, node := range nodesOf(s) {
			ref, _ := node.(Ref)
			isRead[ref.Local] = true
		}
		kept = append(kept, s)
	}
	slices.Reverse(kept)
	return kept
}

func hasWork(b *Block) bool {
	return slices.ContainsFunc(*b, func(s Statement) bool {
		_, isHeading := s.(*Heading)
		return !isHeading
	})
}

func withoutIdleChecks(b Block) (kept Block) {
	mayHaveFailed := false
	for _, s := range b {
		for _, inner := range blocksOf(s) {
			*inner = withoutIdleChecks(*inner)
		}
		switch s := s.(type) {
		case *Let:
			mayHaveFailed = mayHaveFailed || canFail(s.Value)
		case *Effect, *Map:
			mayHaveFailed = true
		case *Check:
			if !mayHaveFailed {
				continue
			}
			mayHaveFailed = false
		}
		kept = append(kept, s)
	}
	return kept
}

package ir

import (
	"slices"

	"github.com/pipec-dev/pipec/compiler/model"
)

// An ocsf step moves the source type, or tag, from source_type to unmapped.source_type. This file makes the later steps
// that change fields treat the moved tag as they would treat it at the top.

var (
	unmappedPath = model.Path{{Key: "unmapped"}}
	movedTagPath = model.Path{{Key: "unmapped"}, {Key: "source_type"}}
)

// followingTag adapts a step's changes to a tag that may have moved. A change to source_type applies wherever the tag
// is, and a change to all of unmapped keeps the tag.
func (b *builder) followingTag(place model.TagPlace, changes Block) Block {
	if !place.MayBeMoved {
		return changes
	}
	var others, atTop, moved Block
	losesTag := false
	for _, change := range changes {
		path := changedPath(change)
		losesTag = losesTag || slices.Equal(path, unmappedPath)
		if slices.Equal(path, tagPath) && !place.IsFixed {
			atTop = append(atTop, change)
			moved = append(moved, atMovedTag(change))
		} else {
			others = append(others, change)
		}
	}
	removesTag := slices.ContainsFunc(moved, func(change Statement) bool {
		_, isRemove := change.(*Remove)
		return isRemove
	})
	if losesTag && !removesTag {
		others = append(others, b.savedTag(place)...)
	}
	if moved == nil || place.IsMoved {
		return append(others, moved...)
	}
	isOCSF := b.let(isPresent(model.Field{Path: model.Path{{Key: "class_uid"}}}), Bool, "has", "class")
	hasMovedTag := b.let(isPresent(model.Field{Path: movedTagPath}), Bool, "has", "moved", "tag")
	return append(others, &If{Test: model.Binary{Op: "and", Left: isOCSF, Right: hasMovedTag}, Then: moved, Else: atTop})
}

// savedTag reads a moved source type, and gives the statements that put it back.
func (b *builder) savedTag(place model.TagPlace) Block {
	if !place.MayBeMoved {
		return nil
	}
	saved := b.let(model.Field{Path: movedTagPath}, Value, "tag")
	return Block{&If{Test: isPresent(saved), Then: Block{&Store{Path: movedTagPath, Value: saved}}}}
}

func isPresent(node model.Node) model.Node { return model.Binary{Op: "!=", Left: node, Right: null} }

func changedPath(change Statement) model.Path {
	store, isStore := change.(*Store)
	if isStore {
		return store.Path
	}
	return change.(*Remove).Path
}

func atMovedTag(change Statement) Statement {
	store, isStore := change.(*Store)
	if !isStore {
		return &Remove{movedTagPath}
	}
	moved := *store
	moved.Path = movedTagPath
	return &moved
}

package ready

import "encoding/json"

// Turns a table of kinds of record into expressions for the kind that `of` gives: one for the name of its
// class, and one for its activity_id in each class. They are null for a kind that is not in the table.
_ocsfKinds: {
	of: string
	classes: [string]: [string]: int

	class: json.Marshal({for name, kinds in classes for kind, _ in kinds {(kind): name}}) + "[\(of)]"
	activity: {for name, kinds in classes {(name): json.Marshal(kinds) + "[\(of)]"}}
}

package ready

import "encoding/json"

// Turns a table of kinds of record into two expressions, which give the name of the class and the activity_id
// for the kind that `of` gives. Both are null for a kind that is not in the table.
_ocsfKinds: {
	of: string
	classes: [string]: [string]: int

	class: json.Marshal({for name, kinds in classes for kind, _ in kinds {(kind): name}}) + "[\(of)]"
	activity: json.Marshal({for _, kinds in classes for kind, id in kinds {(kind): id}}) + "[\(of)]"
}

// Steps that make the record at `path` the event, and keep all that stood around it as `envelope`.
_ocsfUnwrap: {
	path: string
	steps: [{let: record: path}, {drop: [path]}, {replace: "{envelope: this}"}, {merge: "$record"}]
}

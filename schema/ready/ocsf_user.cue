package ready

// The user of a logon, whose name is the expression `who`, and whose id, if the log has one, is `id`.
// Authentication needs a user, so a logon that names nobody has the id "unknown" and no name.
_ocsfLogonUser: {
	who: string
	id:  *"" | string
	let standIn = "((\(who) ?? '') == '' ? 'unknown' : null)"
	map: {
		name: who
		uid: [if id == "" {standIn}, "\(id) ?? \(standIn)"][0]
	}
}

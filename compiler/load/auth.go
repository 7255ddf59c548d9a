package load

import "slices"

// checkAuth asks for exactly one kind of credentials.
func (l *loader) checkAuth(n *node) {
	const help = `write username and password: {secret: "NAME"}, or else one of token, api_key and aws`
	others := slices.DeleteFunc([]string{"token", "api_key", "aws"}, func(key string) bool { return !n.states(key) })
	switch {
	case len(n.refused) > 0:
	case n.states("username") != n.states("password"):
		l.refuse(n.pos, "%s needs both username and password, or neither", n.path()).Help = help
	case len(others) == 0 && !n.states("username"):
		l.refuse(n.pos, "%s has no credentials", n.path()).Help = help
	case len(others) > 1 || len(others) == 1 && n.states("username"):
		l.refuse(n.pos, "%s has more than one kind of credentials", n.path()).Help = help
	}
}

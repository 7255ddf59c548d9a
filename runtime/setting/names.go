package setting

import (
	"strings"
	"unicode"
)

// IndexProblem says why Elasticsearch would refuse the name of an index, without quoting it, or else gives "".
// The rules are those of https://www.elastic.co/docs/api/doc/elasticsearch/operation/operation-indices-create.
func IndexProblem(name string) string {
	const longest = 255
	switch {
	case name == "" || name == "." || name == "..":
		return "is empty, or only dots"
	case len(name) > longest:
		return "is longer than 255 bytes"
	case strings.ContainsAny(name[:1], "-_+"):
		return "starts with -, _ or +"
	case strings.ContainsAny(name, `\/*?"<>|,#: `):
		return `has a space, or one of \ / * ? " < > | , # :`
	case strings.ContainsFunc(name, unicode.IsControl):
		// The cluster would create such an index, but its name breaks listings and logs.
		return "has a control character"
	case strings.ToLower(name) != name:
		return "has a capital letter"
	}
	return ""
}

// TenantProblem says why Loki would refuse the name of a tenant, without quoting it, or else gives "".
// The rules are those of https://grafana.com/docs/loki/latest/operations/multi-tenancy/.
func TenantProblem(name string) string {
	const longest = 150
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!-_.*'()"
	switch {
	case name == "" || name == "." || name == "..":
		return "is empty, or only dots"
	case len(name) > longest:
		return "is longer than 150 bytes"
	case strings.Trim(name, allowed) != "":
		return "has something other than letters, digits and ! - _ . * ' ( )"
	}
	return ""
}

package parse

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/value"
)

// The WHATWG URL standard is the guide here. net/url refuses much of what proxies and web servers log, and neither
// reads a URL that starts with its host. Nothing is normalised but the scheme: .. stays in a path, as evidence.

var (
	// webSchemes always have a host, after any number of slashes or backslashes.
	webSchemes = []string{"http", "https", "ws", "wss", "ftp"}
	// hostlessSchemes are those whose URLs could be taken for host:port or user:password@host.
	hostlessSchemes = []string{"mailto", "tel", "sms", "fax", "urn", "sip", "sips", "xmpp", "news", "data", "javascript", "about", "blob", "magnet"}
	// passwordlessSchemes may have a : before an @, with another meaning.
	passwordlessSchemes = []string{"data", "javascript", "urn", "mailto"}
	// fileTypes end the names of files, and are no top-level domains.
	fileTypes = []string{
		"php", "html", "htm", "asp", "aspx", "jsp", "cgi", "js", "css", "json", "xml", "txt", "pdf",
		"png", "jpg", "jpeg", "gif", "svg", "ico", "exe", "dll", "env",
	}
)

// urlParts is a URL cut into its parts, which still have their escapes.
type urlParts struct {
	scheme, user, host, port, path, query, fragment string
}

// URL is parse_url. It leaves out the parts that the URL lacks, and always its password.
func URL(c *value.Context, v value.Value) value.Value {
	text, ok := c.Need("parse_url", v)
	if !ok {
		return value.Null()
	}
	var u urlParts
	ok = u.cut(c, strings.TrimSpace(c.ValidText(text)))
	if !ok {
		return value.Null()
	}
	record := c.NewRecord()
	for _, part := range [...][2]string{{"scheme", u.scheme}, {"user", u.user}, {"host", u.host}, {"path", u.path}, {"fragment", u.fragment}} {
		if part[1] != "" {
			record.Put(part[0], value.String(unescape(c, part[1], '+')))
		}
	}
	if u.port != "" {
		port, err := strconv.ParseUint(u.port, 10, 16)
		if err != nil {
			return c.Fail("parse_url: the port is not a number from 0 to 65535")
		}
		record.Put("port", value.Uint(port))
	}
	if u.query != "" {
		record.Put("query", queryRecord(c, u.query))
	}
	return record.Done()
}

// queryRecord splits only at &, so a ; is part of a value.
func queryRecord(c *value.Context, query string) value.Value {
	record := newPairs(c)
	mark := c.Mark()
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		key, text, _ := strings.Cut(pair, "=")
		record.put(unescape(c, key, ' '), value.String(unescape(c, text, ' ')))
		c.Release(mark)
	}
	return record.done()
}

// cut fails, and reports false, if the text should have a host and has no valid one.
func (u *urlParts) cut(c *value.Context, text string) bool {
	text, u.fragment, _ = strings.Cut(text, "#")
	text, u.query, _ = strings.Cut(text, "?")
	u.scheme, text = cutScheme(text)
	afterSlashes, hasSlashes := strings.CutPrefix(text, "//")
	switch {
	case slices.Contains(webSchemes, u.scheme):
		return u.cutHost(c, strings.TrimLeft(text, `/\`))
	case u.scheme == "" && startsWithHost(afterSlashes, hasSlashes):
		return u.cutHost(c, afterSlashes)
	case u.scheme == "" || slices.Contains(passwordlessSchemes, u.scheme):
		u.path = text
	case !hasSlashes:
		u.path = withoutPassword(c, text)
	case firstSegment(afterSlashes) == "" || startsWithDrive(afterSlashes):
		u.path = afterSlashes
	default:
		return u.cutHost(c, afterSlashes)
	}
	return true
}

// cutScheme gives the scheme in lower case, or "" if what stands before the first colon is something else.
func cutScheme(text string) (scheme, rest string) {
	name, rest, hasColon := strings.Cut(text, ":")
	isName := name != "" && isLetter(rune(name[0])) && !strings.ContainsFunc(name, isNoSchemeCharacter)
	if !hasColon || !isName {
		return "", text
	}
	scheme = strings.ToLower(name)
	if strings.HasPrefix(rest, "//") || slices.Contains(webSchemes, scheme) || slices.Contains(hostlessSchemes, scheme) {
		return scheme, rest
	}
	next := firstSegment(rest)
	isHost := isDigits(next) || strings.Contains(name, ".") || scheme == "localhost" || isIPv6(firstSegment(text))
	if isHost || strings.Contains(next, "@") || startsWithDrive(text) {
		return "", text
	}
	return scheme, rest
}

// startsWithHost tells a host from the start of a path, in text without a scheme. Unless // stood before it, a name
// needs a dot, a port or a user.
func startsWithHost(text string, followsSlashes bool) bool {
	segment := firstSegment(text)
	lastDot := strings.LastIndexByte(segment, '.')
	switch {
	case segment == "" || startsWithDrive(text):
		return false
	case segment[0] == '[' || strings.ContainsAny(segment[1:], ":@"):
		return true
	case segment[0] == '.' || strings.ContainsFunc(segment, isNoHostCharacter):
		return false
	case lastDot < 0:
		return followsSlashes || strings.EqualFold(segment, "localhost")
	}
	return !slices.ContainsFunc(fileTypes, func(fileType string) bool { return strings.EqualFold(segment[lastDot+1:], fileType) })
}

// cutHost reads user:password@host:port and the path after it.
func (u *urlParts) cutHost(c *value.Context, text string) bool {
	address := firstSegment(text)
	u.path = text[len(address):]
	if strings.HasPrefix(u.path, `\`) {
		// Only a backslash stands between DOMAIN and user@host, so either could be the host.
		if strings.Contains(firstSegment(u.path[1:]), "@") {
			c.Fail("parse_url: a backslash before an @ leaves the host in doubt")
			return false
		}
		u.path = strings.ReplaceAll(u.path, `\`, "/")
	}
	at := strings.LastIndexByte(address, '@')
	if at >= 0 {
		u.user, _, _ = strings.Cut(address[:at], ":")
		address = address[at+1:]
	}
	colon := strings.LastIndexByte(address, ':')
	if colon > strings.LastIndexByte(address, ']') {
		u.port = address[colon+1:]
		address = address[:colon]
	}
	var isValid bool
	if strings.HasPrefix(address, "[") && strings.HasSuffix(address, "]") {
		u.host = address[1 : len(address)-1]
		isValid = isIPv6(u.host)
	} else {
		u.host = address
		isValid = address != "" && !strings.ContainsFunc(unescape(c, address, '+'), isNoHostCharacter)
	}
	if !isValid {
		c.Fail("parse_url: the host is not a name, an IPv4 address or an IPv6 address in brackets")
	}
	return isValid
}

// withoutPassword is for the path of a URL such as jdbc:mysql://user:password@host or sip:user:password@host.
func withoutPassword(c *value.Context, path string) string {
	at := strings.LastIndexByte(path, '@')
	if at < 0 {
		return path
	}
	start := strings.LastIndexByte(path[:at], '/') + 1
	colon := strings.IndexByte(path[start:at], ':')
	if colon < 0 {
		return path
	}
	return c.Format(c.Concat(path[:start+colon], path[at:]))
}

func firstSegment(text string) string {
	end := strings.IndexAny(text, `/\`)
	if end < 0 {
		return text
	}
	return text[:end]
}

// startsWithDrive reports whether a text starts as C:\ does.
func startsWithDrive(text string) bool {
	segment := firstSegment(text)
	return len(segment) == len("C:") && isLetter(rune(segment[0])) && segment[1] == ':'
}

func isIPv6(text string) bool {
	if strings.Count(text, ":") < 2 {
		return false
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isDigits(text string) bool { return text != "" && strings.TrimLeft(text, "0123456789") == "" }

func isNoSchemeCharacter(r rune) bool {
	return !isLetter(r) && !strings.ContainsRune("0123456789+-.", r)
}

func isNoHostCharacter(r rune) bool { return r <= ' ' || strings.ContainsRune("#%/:<>?@[\\]^|\x7f", r) }

package load

import (
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
)

// checkTLS reports keys that do not go together. tls may be nil.
func (l *loader) checkTLS(tls *node, isListener bool) {
	if tls == nil {
		return
	}
	switch {
	case tls.states("cert") != tls.states("key"):
		l.refuse(tls.pos, "%s needs both cert and key, or neither", tls.path())
	case isListener && !tls.states("cert"):
		l.refuse(tls.pos, "%s needs cert and key, since a listener must show a certificate", tls.path()).Help = `add cert: "server.pem", key: "server.key"`
	case isListener && (tls.states("server_name") || tls.states("verify")):
		l.refuse(tls.pos, "%s cannot have server_name or verify, which are for a client", tls.path()).Help =
			"remove them; to demand certificates of senders, write client_ca"
	case tls.get("verify").string() == "chain" && !tls.states("ca"):
		l.refuse(tls.pos, `%s needs ca with verify: "chain", or it would trust anyone who has a public certificate`, tls.path()).Help =
			"add ca: with the PEM file of the authority that signed the server's certificate"
	}
}

// doubtPlainURL warns of a driver whose tls would do nothing.
func (l *loader) doubtPlainURL(driver *node) {
	url := driver.get("url")
	rest, isPlain := strings.CutPrefix(url.string(), "http://")
	if isPlain && driver.states("tls") {
		doubt := l.diags.Warnf(diag.Schema, url.text.Pos, "%s has tls, but its url starts with http://, so nothing would be encrypted", driver.path())
		doubt.Help = "write https://, or remove tls"
		doubt.Fix = url.text.FixTo("https://" + rest)
	}
}

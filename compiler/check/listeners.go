package check

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// checkListeners reports the addresses that a program could not listen on.
func (c *checker) checkListeners() {
	var earlier []*model.Source
	for _, source := range c.spec.Sources {
		if source.HasUnixSocket() {
			c.checkSocketPath(source)
		}
		_, listens := source.Listener()
		if !listens {
			continue
		}
		isValid := c.checkAddress(source)
		if !isValid {
			continue
		}
		rival := slices.IndexFunc(earlier, func(other *model.Source) bool { return sharePort(source, other) && c.runTogether(source, other) })
		if rival >= 0 {
			mistake := c.errorf(diag.Schema, source.Listen().Pos, "the sources %q and %q listen on the same port, so the program could not start", earlier[rival].Name, source.Name)
			mistake.Help = "give each its own port, or use one source with routing"
			mistake.Notes = []diag.Note{{Pos: earlier[rival].Listen().Pos, Message: "the other is here"}}
		}
		earlier = append(earlier, source)
	}
}

func (c *checker) checkAddress(source *model.Source) bool {
	address := source.Listen()
	listener, _ := source.Listener()
	if isAddress(address.Value) || address.Value == "" && listener.Env != "" {
		return true
	}
	mistake := c.errorf(diag.Schema, address.Pos, "%q is no address to listen on", address.Value)
	mistake.Help = `write a host and a port up to 65535, such as "127.0.0.1:8080"; or ":8080" for every interface`
	_, withoutScheme, _ := strings.Cut(address.Value, "://")
	for _, mended := range []string{":" + address.Value, strings.TrimSuffix(withoutScheme, "/"), strings.TrimSpace(address.Value)} {
		if isAddress(mended) {
			mistake.Help = "write " + strconv.Quote(mended)
			mistake.Fix = address.FixTo(mended)
		}
	}
	return false
}

// longestSocketPath is what macOS takes. Linux takes four bytes more.
const longestSocketPath = 103

func (c *checker) checkSocketPath(source *model.Source) {
	path := source.Listen()
	_, isStated := model.Lookup(source.Config, "listen").(model.ConfigString)
	if isStated && path.Value == "" || isAddress(path.Value) || len(path.Value) > longestSocketPath {
		c.errorf(diag.Schema, path.Pos, "%q is no path for a Unix socket", path.Value).Help =
			fmt.Sprintf(`write one of up to %d bytes, such as "/run/pipec/in.sock"; or for a port, protocol: "tcp"`, longestSocketPath)
		return
	}
	for _, other := range c.spec.Sources[:slices.Index(c.spec.Sources, source)] {
		if isStated && other.HasUnixSocket() && other.Listen().Value == path.Value && c.runTogether(source, other) {
			c.errorf(diag.Schema, path.Pos, "the sources %q and %q listen on the same path, so the program could not start", other.Name, source.Name).Help =
				"give each its own path"
		}
	}
}

func isAddress(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || port == "" || strings.ContainsAny(host, "/ ") {
		return false
	}
	_, err = strconv.ParseUint(port, 10, 16)
	isServiceName := port[0] >= 'a' && port[0] <= 'z'
	return err == nil || isServiceName
}

// sharePort reports whether two sources ask for the same port. Addresses from different variables count as different.
func sharePort(a, b *model.Source) bool {
	x, _ := a.Listener()
	y, _ := b.Listener()
	everywhere := []string{"", "0.0.0.0", "::"}
	isSameHost := x.Host == y.Host || slices.Contains(everywhere, x.Host) || slices.Contains(everywhere, y.Host)
	isSamePort := x.Port == y.Port && x.Port != 0 && isSameHost
	return x.Protocol == y.Protocol && x.Env == y.Env && isSamePort
}

// runTogether reports whether one program reads both sources.
func (c *checker) runTogether(a, b *model.Source) bool {
	x, y := c.readers[a].pipeline, c.readers[b].pipeline
	if x == nil || y == nil {
		return false
	}
	return c.spec.Deployments == nil || slices.ContainsFunc(c.deployments[x], func(d *model.Deployment) bool { return slices.Contains(c.deployments[y], d) })
}

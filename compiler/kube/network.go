package kube

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/compiler/diag"
	"github.com/pipec-dev/pipec/compiler/model"
)

// network is where a workload listens.
type network struct {
	Ports     []port
	AdminPort int
	// addresses has the variables that make a listener reachable from other pods.
	addresses map[string]string
	// listeners has the source that listens on each port.
	listeners map[port]*model.Source
}

// The first ports that are tried for a listener whose address is left to the manifests, and for the admin server.
const (
	firstFreePort  = 8080
	firstAdminPort = 9090
)

type port struct {
	Protocol string
	Number   int
}

// Name is unique in a pod.
func (p port) Name() string { return fmt.Sprint(strings.ToLower(p.Protocol), "-", p.Number) }

// newNetwork gives each listener a port. Values are the variables that the user has set.
func newNetwork(sources []*model.Source, values map[string]string, diags *diag.List) network {
	n := network{addresses: map[string]string{}, listeners: map[port]*model.Source{}}
	var movable []*model.Source
	for _, source := range sources {
		listener, listens := source.Listener()
		switch {
		case source.HasUnixSocket():
			diags.Errorf(diag.Schema, source.Listen().Pos, "no other pod could reach the source %q on a Unix socket", source.Name).Help =
				`write protocol: "tcp" and listen: ":9000"`
		case !listens:
		case listener.Env == "":
			n.addFixed(source, listener.Protocol, source.Listen().Value, "write listen: ", diags)
		case values[listener.Env] != "":
			n.addFixed(source, listener.Protocol, values[listener.Env], "pass --env "+listener.Env+"=", diags)
		default:
			movable = append(movable, source)
		}
	}
	// Where the address is a variable without a value, the manifests choose the port, and avoid the fixed ones.
	chosen := map[string]int{}
	for _, source := range movable {
		listener, _ := source.Listener()
		wanted := port{strings.ToUpper(listener.Protocol), cmp.Or(chosen[listener.Env], listener.Port)}
		if chosen[listener.Env] == 0 && (wanted.Number == 0 || slices.Contains(n.Ports, wanted)) {
			wanted.Number = n.freePort(firstFreePort)
		}
		chosen[listener.Env] = wanted.Number
		n.addresses[listener.Env] = fmt.Sprint(":", wanted.Number)
		n.add(wanted, source, diags)
	}
	n.AdminPort = n.freePort(firstAdminPort)
	return n
}

// addFixed adds a listener whose address is decided. Remedy is the start of the advice, which a good address completes.
func (n *network) addFixed(source *model.Source, protocol, address, remedy string, diags *diag.List) {
	host, portText, _ := net.SplitHostPort(address) // a bad address has no port
	number, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		number = 0
	}
	// A pod's own address is not known beforehand, so any host but "every interface" is out of a Service's reach.
	isEverywhere := host == "" || net.ParseIP(host).IsUnspecified()
	if number == 0 || !isEverywhere {
		mistake := diags.Errorf(diag.Schema, source.Listen().Pos, "no other pod could reach the source %q at %q", source.Name, address)
		mistake.Help = fmt.Sprintf(`%s":%d"`, remedy, cmp.Or(int(number), n.freePort(firstFreePort)))
		return
	}
	n.add(port{strings.ToUpper(protocol), int(number)}, source, diags)
}

// add gives a source a port, or reports that another source has it already.
func (n *network) add(p port, source *model.Source, diags *diag.List) {
	other := n.listeners[p]
	if other != nil {
		mistake := diags.Errorf(diag.Schema, source.Listen().Pos,
			"the sources %q and %q would both listen on port %d, so the program could not start", other.Name, source.Name, p.Number)
		mistake.Help = "give each its own port, in the spec or with a variable of its own and --env"
		return
	}
	n.listeners[p] = source
	n.Ports = append(n.Ports, p)
}

// freePort gives the first port from number on that no listener has.
func (n *network) freePort(number int) int {
	for slices.ContainsFunc(n.Ports, func(p port) bool { return p.Number == number }) {
		number++
	}
	return number
}

// LowPort gives the lowest port that Linux keeps for root by default, or 0 if no listener has one.
func (n *network) LowPort() int {
	const firstUnprivileged = 1024
	lowest := firstUnprivileged
	for _, p := range n.Ports {
		lowest = min(lowest, p.Number)
	}
	if lowest == firstUnprivileged {
		return 0
	}
	return lowest
}

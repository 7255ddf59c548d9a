// Package ip has the functions on network addresses.
package ip

import (
	"net/netip"
	"strings"

	"github.com/gaissmai/bart"

	"github.com/pipec-dev/pipec/runtime/value"
)

// Address reads an address. It gives ::ffff:10.0.0.1 as the IPv4 address 10.0.0.1, and drops a zone.
func Address(c *value.Context, v value.Value) (netip.Addr, bool) {
	text, _ := c.Text(v)
	// ParseAddr allocates its errors, so host names and dashes are ruled out first.
	if text == "" || text[len(text)-1]-'0' > 9 && !strings.Contains(text, ":") {
		return netip.Addr{}, false
	}
	address, err := netip.ParseAddr(text)
	return address.Unmap().WithZone(""), err == nil
}

// Network reads a network, or an address as the network of only itself.
func Network(text string) (netip.Prefix, bool) {
	if !strings.Contains(text, "/") {
		address, err := netip.ParseAddr(text)
		return netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()), err == nil
	}
	network, err := netip.ParsePrefix(text)
	// Address unmaps ::ffff:10.0.0.1, so a network that is written that way must be unmapped too.
	const mappingBits = 96
	if network.Addr().Is4In6() && network.Bits() >= mappingBits {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-mappingBits)
	}
	return network.Masked(), err == nil
}

// Networks is a set of networks.
type Networks struct{ set bart.Lite }

// NetworksOf reads one network, or a list. It fails for anything else but null.
func NetworksOf(c *value.Context, v value.Value) *Networks {
	n := new(Networks)
	if v.Kind() != value.KindList {
		v = c.List(v)
	}
	for element := range v.Elements() {
		text, _ := c.Text(element)
		if network, ok := Network(text); ok {
			n.set.Insert(network)
		} else if !element.IsNull() {
			c.Fail("in_cidr needs networks such as 10.0.0.0/8")
		}
	}
	return n
}

// MustNetworks is NetworksOf for a constant that the compiler has checked.
func MustNetworks(json string) *Networks { return NetworksOf(new(value.Context), value.JSON(json)) }

// InCIDR is in_cidr.
func InCIDR(c *value.Context, v value.Value, networks *Networks) bool {
	address, ok := Address(c, v)
	return ok && networks.set.Contains(address)
}

// IsPrivate is is_private_ip.
func IsPrivate(c *value.Context, v value.Value) bool {
	address, _ := Address(c, v)
	return address.IsPrivate()
}

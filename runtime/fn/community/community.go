// Package community computes version 1 of the Community ID, a hash of a flow that is the same in both directions.
package community

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pipec-dev/pipec/runtime/fn/ip"
	"github.com/pipec-dev/pipec/runtime/lex"
	"github.com/pipec-dev/pipec/runtime/value"
)

// The protocols whose flows have ports, by their numbers in an IP header.
const (
	icmp  = 1
	tcp   = 6
	udp   = 17
	icmp6 = 58
	sctp  = 132
)

var protocols = [...]struct {
	name   string
	number uint8
}{
	{"tcp", tcp}, {"udp", udp}, {"icmp", icmp}, {"icmp6", icmp6}, {"icmpv6", icmp6}, {"ipv6-icmp", icmp6}, {"sctp", sctp},
	{"igmp", 2}, {"rsvp", 46}, {"gre", 47}, {"esp", 50}, {"ah", 51}, {"eigrp", 88}, {"ospf", 89}, {"pim", 103}, {"vrrp", 112},
}

// exchanges has the ICMP types that are a request and its answer.
var exchanges = map[uint8][][2]uint16{
	icmp:  {{8, 0}, {10, 9}, {13, 14}, {15, 16}, {17, 18}},
	icmp6: {{128, 129}, {130, 131}, {133, 134}, {135, 136}, {139, 140}, {144, 145}},
}

type flow struct {
	from, to netip.AddrPort
	protocol uint8
}

// ID is community_id. For ICMP, the ports are the type and the code. Protocols without ports ignore them.
func ID(c *value.Context, source, sourcePort, destination, destinationPort, protocol value.Value) value.Value {
	if source.IsNull() || destination.IsNull() || protocol.IsNull() {
		return value.Null()
	}
	from, fromOK := ip.Address(c, source)
	to, toOK := ip.Address(c, destination)
	if !fromOK || !toOK || from.Is4() != to.Is4() {
		return c.Fail("community_id needs two IPv4 or two IPv6 addresses")
	}
	number, isKnown := protocolNumber(c, protocol, from.Is6())
	if !isKnown {
		return c.Fail("community_id: the protocol is neither a number from 0 to 255 nor a name such as tcp")
	}
	if !hasPorts(number) {
		sourcePort, destinationPort = value.Int(0), value.Int(0)
	}
	if sourcePort.IsNull() || destinationPort.IsNull() {
		return value.Null()
	}
	fromPort, fromOK := integer(c, sourcePort, math.MaxUint16)
	toPort, toOK := integer(c, destinationPort, math.MaxUint16)
	if !fromOK || !toOK {
		return c.Fail("community_id: a port is not a number from 0 to 65535")
	}
	f := flow{netip.AddrPortFrom(from, fromPort), netip.AddrPortFrom(to, toPort), number}
	buffer := c.Buffer()
	*buffer = f.ordered().appendID(*buffer)
	return value.String(lex.View(*buffer))
}

func hasPorts(protocol uint8) bool {
	return protocol == tcp || protocol == udp || protocol == sctp || protocol == icmp || protocol == icmp6
}

// integer reads a whole number from 0 to most, or its digits.
func integer(c *value.Context, v value.Value, most uint16) (uint16, bool) {
	digits, isText := c.Text(v)
	if isText {
		n, err := strconv.ParseUint(digits, 10, 16)
		return uint16(n), err == nil && n <= uint64(most)
	}
	n, isWhole := v.Int64()
	return uint16(n), isWhole && n >= 0 && n <= int64(most)
}

func protocolNumber(c *value.Context, v value.Value, isIPv6 bool) (uint8, bool) {
	name, _ := c.Text(v)
	// Zeek, for one, calls both versions icmp.
	if isIPv6 && strings.EqualFold(name, "icmp") {
		return icmp6, true
	}
	for _, protocol := range &protocols {
		if strings.EqualFold(name, protocol.name) {
			return protocol.number, true
		}
	}
	n, ok := integer(c, v, math.MaxUint8)
	return uint8(n), ok
}

// ordered gives the flow that stands for both directions. An ICMP message that has no answer keeps its direction.
func (f flow) ordered() flow {
	if f.protocol == icmp || f.protocol == icmp6 {
		answer, hasAnswer := counterpart(f.protocol, f.from.Port())
		if !hasAnswer {
			return f
		}
		f.to = netip.AddrPortFrom(f.to.Addr(), answer)
	}
	if f.from.Compare(f.to) > 0 {
		f.from, f.to = f.to, f.from
	}
	return f
}

func counterpart(protocol uint8, messageType uint16) (uint16, bool) {
	for _, exchange := range exchanges[protocol] {
		switch messageType {
		case exchange[0]:
			return exchange[1], true
		case exchange[1]:
			return exchange[0], true
		}
	}
	return 0, false
}

func (f flow) appendID(dst []byte) []byte {
	const seed, padding = 0, 0
	input := binary.BigEndian.AppendUint16(make([]byte, 0, 40), seed)
	input, _ = f.from.Addr().AppendBinary(input) // it has no error to give
	input, _ = f.to.Addr().AppendBinary(input)
	input = append(input, f.protocol, padding)
	if hasPorts(f.protocol) {
		input = binary.BigEndian.AppendUint16(input, f.from.Port())
		input = binary.BigEndian.AppendUint16(input, f.to.Port())
	}
	sum := sha1.Sum(input)
	return base64.StdEncoding.AppendEncode(append(dst, "1:"...), sum[:])
}

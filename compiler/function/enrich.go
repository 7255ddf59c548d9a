package function

import "github.com/pipec-dev/pipec/compiler/model"

// enrichingFunctions look addresses and keys up.
var enrichingFunctions = []Function{
	{
		Name: "in_cidr", Params: []Param{checked(Address, takes("ip", model.Any)), {Name: "networks", Kinds: model.String | model.List, Form: Networks}},
		Result: model.Bool, NeverNull: true, Fails: true, Package: "fn/ip", Symbol: "InCIDR",
		Doc:     "Whether the address is in the network, or in one of a list. It is false for what is no address.",
		Example: `in_cidr('10.1.2.3', ['10.0.0.0/8', 'fd00::/8'])`, Gives: `true`,
	},
	{
		Name: "is_private_ip", Params: []Param{takes("ip", model.Any)},
		Result: model.Bool, NeverNull: true, Package: "fn/ip", Symbol: "IsPrivate",
		Doc:     "Whether the address is in 10/8, 172.16/12, 192.168/16 or fc00::/7.",
		Example: `is_private_ip('192.168.0.1')`, Gives: `true`,
	},
	{
		Name: "community_id", Params: []Param{text("src"), takes("src_port", numeral), text("dst"), takes("dst_port", numeral), takes("protocol", numeral)},
		Result: model.String, Fails: true, Package: "fn/community", Symbol: "ID",
		Doc:     "The flow's Community ID, version 1 with seed 0. The protocol is a number or a name. For ICMP, the ports are the type and the code.",
		Example: `community_id('10.0.0.1', 1234, '10.0.0.2', 80, 'tcp')`, Gives: `"1:LzRJKgjvUJlC/VQLtISlfACcEzA="`,
	},
	{
		Name: "lookup", Params: []Param{constant("table", Table), takes("key", scalar)},
		Result: model.Record | model.Null, Package: "table", Symbol: "Lookup",
		Doc:     "The row of the table for the key, or null.",
		Example: `lookup('sites', '10.1.2.3').site`, Gives: `"campus"`,
	},
}

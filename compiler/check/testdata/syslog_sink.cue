sources: in: driver: "stdin"
sinks: [_]: driver: "syslog"
sinks: a: address: "tcp://logs:514" // error schema "a host and a port"
sinks: b: {address: "logs:514", protocol: "udp", tls: {}} // error schema "tls over UDP"
sinks: c: {address: "logs:514", protocol: "udp", framing: "length"} // error schema "framing over UDP"
sinks: d: {address: "logs:514", rfc: 5425} // error schema "5424"
sinks: e: {address: {env: "PEER"}, rfc: 3164}
sinks: f: {address: "logs:514", protocol: "udp", framing: "lines"} // error schema "cannot be"
sinks: g: {address: "logs:514", protocol: "udp", tls: true} // error schema "a struct"
pipelines: all: [{from: "in"}, {load_balance: ["a", "b", "c", "d", "e", "f", "g"]}]

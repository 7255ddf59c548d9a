sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {load_balance: [for name, _ in sinks {name}]}]
sinks: [_]: {driver: "elasticsearch", url: "http://a", index: "logs"}
sinks: a: auth: {} // error schema "no credentials"
sinks: b: auth: username: "u" // error schema "both username and password"
sinks: c: auth: {api_key: {secret: "K"}, aws: {}} // error schema "more than one"
sinks: d: auth: api_key: "abc" // error literal-secret
sinks: e: auth: aws: {region: "eu-west-1", service: "aoss"}
sinks: f: auth: {username: "u", password: {secret: "P"}}

sources: in: driver: "stdin"
tables: rows: {path: "rows.csv"} // error schema "has no key"
tables: geo: {path: "geo.mmdb", key: "ip"} // error schema at `key` "remove key"
pipelines: a: [{from: "in"}, {set: x: "[lookup('rows', a), lookup('geo', a)]"}, {to: "out"}]
sinks: out: driver: "stdout"

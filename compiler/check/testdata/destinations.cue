sources: in: driver: "stdin"
pipelines: a: [{from: "in"}, {load_balance: [for name, _ in sinks {name}]}]
_search: {driver: "elasticsearch", url: "http://a"}
_loki: {driver: "loki", url: "http://a"}
sinks: a: _search & {index: "logs-%Y.%m"} // error schema "format_time"
sinks: b: _search & {index: "_{kind}"} // error schema "starts with"
sinks: c: _search & {index: "{kind}-{format_time(time, '%y.%m')}.log"}
sinks: d: _search & {index: {env: "INDEX"}}
sinks: e: _search & {index: ""} // error schema "empty"
sinks: f: _loki & {labels: {}} // error schema "at least one"
sinks: g: _loki & {labels: "pod.name": "pod"} // error schema "pod_name"
sinks: h: _loki & {labels: "__name": "pod"} // error schema "cannot be the name"
sinks: i: _loki & {labels: a: "a", tenant: "a|b"} // error schema "one tenant"
sinks: j: _loki & {labels: a: "a", auth: aws: {}} // error schema "no use"
sinks: k: _loki & {labels: {for n in [1, 2, 3, 4] for m in [1, 2, 3, 4] {"l\(n)\(m)": "a"}}} // warning schema "16 labels"
sinks: l: _search & {index: "logs-{{app}}"} // error schema "literal braces"
sinks: m: _search & {index: "logs-{{ .app.name }}"} // error schema "logs-{app.name}"
sinks: n: _search & {index: "vector-%y.%m.%d"} // error schema "format_time(time, '%y.%m.%d')"
sinks: o: _loki & {labels: job: "vector"} // warning unknown-field "'vector'"
sinks: p: _loki & {labels: env: "prod"} // warning unknown-field "this.prod"
sinks: q: _loki & {labels: {job: {value: "vector"}, env: "this.prod", app: "appname", service: "container", level: "severity"}}

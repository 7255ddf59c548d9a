sources: in: {driver: "stdin", source_type: "app"}
parsers: app: {}
topics: {raw: {}, mixed: {}}
let detect = {sigma: ["sigma/*.yml"]}
let normalise = {ocsf: "base_event", map: {time: 0, activity_id: 0, severity_id: 1, metadata: product: name: value: "p"}}
let detectMapped = {detect, fields: Image: "unmapped.exe"}
pipelines: {
	ingest: [{from: "in"}, {publish: "raw"}]
	typed: [{subscribe: "raw"}, {set: n: 1}, detect, {where: "event.n == 'x'"}, {to: "out"}] // error type-mismatch
	moved: [{subscribe: "raw"}, detect, {where: "Image == 'x'"}, {to: "out"}] // error unknown-field "sigma step"
	part: [{subscribe: "raw"}, detect, {where: "rule.titel == 'x'"}, {to: "out"}] // error unknown-field "title"
	level: [{subscribe: "raw"}, detect, {where: "rule.level == 'hihg'"}, {to: "out"}] // error never-matches "high"
	ordered: [{subscribe: "raw"}, detect, {where: "rule.level >= 'medium' and source_type == 'app'"}, {to: "out"}]
	dropped: [{subscribe: "raw"}, detect, {drop: ["pw"]}, {to: "out"}] // error unknown-field "event.pw" → {drop: ["event.pw"]}
	nulled: [{subscribe: "raw"}, detect, {set: pw: "null"}, {to: "out"}] // error unknown-field "event.pw"
	masked: [{subscribe: "raw"}, detect, {redact: ["x"], fields: ["user.pw"]}, {to: "out"}] // error unknown-field "event.user.pw"
	selected: [{subscribe: "raw"}, detect, {select: ["event"]}, {drop: ["pw"]}, {to: "out"}] // error unknown-field "event.pw"
	hidden: [{subscribe: "raw"}, detect, {set: scratch: 1}, {drop: ["event.pw", "scratch"]}, {to: "out"}]
	ocsfFirst: [{subscribe: "raw"}, normalise, detectMapped, {drop: ["pw"]}, {to: "out"}] // error unknown-field "event.unmapped.pw"
	ocsfHalf: [{subscribe: "raw"}, normalise, detectMapped, {drop: ["event.pw"]}, {to: "out"}] // error unknown-field "event.unmapped.pw"
	ocsfRight: [{subscribe: "raw"}, normalise, detectMapped, {drop: ["event.unmapped.pw", "event.time"]}, {to: "out"}]
	ocsfLast: [{subscribe: "raw"}, detect, normalise, {drop: ["unmapped.pw"]}, {to: "out"}] // warning unknown-field "unmapped.event.pw"
	plain: [{subscribe: "raw"}, {publish: "mixed"}]
	alerts: [{subscribe: "raw"}, detect, {publish: "mixed"}]
	half: [{subscribe: "mixed"}, {drop: ["pw"]}, {to: "out"}] // warning unknown-field "event.pw"
	both: [{subscribe: "mixed"}, {drop: ["pw", "event.pw"]}, {to: "out"}]
	misnamed: [{subscribe: "raw"}, {detect, fields: Imag: "exe"}, {to: "out"}] // warning unused "Image"
	mapped: [{subscribe: "raw"}, {select: ["exe"]}, {detect, fields: Image: "exe"}, {to: "out"}]
	keyed: [{subscribe: "raw"}, {parallel: [detect, {deduplicate: ["event.host"]}], route_by: "host"}, {to: "out"}]
	split: [{subscribe: "raw"}, {parallel: [detect, {deduplicate: ["rule.id"]}], route_by: "host"}, {to: "out"}] // error split-state
}
sinks: out: driver: "stdout"

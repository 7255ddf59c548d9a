package specgen

// This file has the texts that specs are made of. Generator.fill explains the placeholders, such as $p.
// A text that is listed twice is twice as likely.

const ifStep = `{if: "%s", then: %s, else: %s}`

// paths include names that are also Go keywords, builtins or variables of generated code.
var paths = []string{"a", "b", "c.d", "c.e", "w", "type", "e", "items", "len"}

// awkwardNames need escaping or renaming in generated code.
var awkwardNames = []string{"main", "func", "a b", "*/", "é", `\"`, "1", "value", "x\\ny", "`"}

var leafExpressions = []string{"$p", "$p", "$p", "$p", "$p", "$p[0]", "this['@x']", "(1 ?? a)", "('s' ?? a)", "$meta['path']"}

var expressions = []string{
	"$p",
	"($e + $p)",
	"($p * 2.5)",
	"-$p",
	"($e ?? $e)",
	"($c ? $e : $e)",
	"[$e, 1]",
	"({k: $e})",
	"($c)",
	"$p[$p]",
	"lower($p)",
	"string($e)",
	"int($p)",
	"parse_json($p).k",
	"map($p, # + 1)",
	"filter($p, any(#, # == $p))",
	"split($p, ',')[1]",
	"replace_regex($p, `\\\\d`, '`')",
	"slice($p, 1)",
	"lookup('t', $p)",
	"in_cidr($p, $p)",
	"in_cidr($p, '::/0')",
	"hmac_sha256($p, secret('K'))",
	"parse_time($p)",
	"parse_syslog($p).app",
	"type_of($e)",
	"18446744073709551615",
	"null",
	"this",
	"len($raw)",
}

var leafConditions = []string{"$p", "$p == 'x'", "$p > 1", "true"}

var conditions = []string{
	"$e == $p",
	"$p != null",
	"$p <= $p",
	"($c and $c)",
	"($c or not ($c))",
	"$p in [1, 'a']",
	"$p in $p",
	"$p not in [$p]",
	"$p contains 'x'",
	"$p endsWith $p",
	"$p matches '^a'",
	"has($p)",
	"all($p, #.k)",
}

var edits = []string{
	`{where: "$c"}`,
	`{set: {"$p": "$e", "$n.x": {value: [1]}}}`,
	`{set: {"$p": "$e"}}`,
	`{select: ["a", "b", "c", "w", "type", "e", "len", "items[*].k", "@x"]}`,
	`{drop: ["z", "items[*].k", "items[0]"]}`,
	`{rename: {"$p": "y"}}`,
	`{rename: {moved: "y", "$p": "y.k"}}`,
	`{select: ["$p", "items", "items[*].k"]}`,
	`{merge: "$p"}`,
	`{redact: ["x+"], fields: ["items[*].k", "$p"]}`,
	`{unroll: "$p"}`,
	`{sample: 2, by: "$e"}`,
}

var statefulSteps = []string{
	`{deduplicate: ["a", "$e"], within: "1m"}`,
	`{sample: 3}`,
	`{summarize: {b: "count()", c: "first($e)", w: "last(w)", type: "max($p)", e: "last(e)", len: "sum($p)", items: "distinct($p)"}, by: ["a"]}`,
}

// publishSteps are formats that take the number of a topic.
var publishSteps = []string{
	`{publish: "t%d.x"}`,
	`{publish: "t%d.{a}", otherwise: null}`,
	`{publish: "t%d.{b}", otherwise: "t%[1]d.x"}`,
}

var outSinks = []string{`sinks: out: {driver: "stdout", body: "$e"}`, `sinks: out: driver: "discard"`}

var fileSinks = []string{
	`sinks: files: {driver: "file", path: "out/$n{$p}"}`,
	`sinks: files: {driver: "store", path: {env: "OUT", default: "$n"}}`,
}

var sources = []string{
	`sources: in: {driver: "file", path: "in"}`,
	`sources: in: {driver: "file", path: ["in"], source_type: "$n", format: "zeek_tsv"}`,
	`sources: in: {driver: "file", path: "in", routing: {default: "other", rules: [{match_value: "$n", source_type: "a"},
				{match_field: ".message.$p", match_type: "regex", match_value: "x+", source_type: null}, {match_field: ".name", match_type: "suffix", match_value: ["$n", "z"], source_type: "$n"}]}}`,
}

var topicBodies = []string{"{}", `#event: {x?: "p" | "q" @ordered(), y?: [...{k: int & >0}], z?: =~"^a", ...}`}

// stringSubstitutes are what Mutate puts in the place of a whole string.
var stringSubstitutes = []string{
	"null",
	"[]",
	"{}",
	`""`,
	"_",
	"0",
	"true",
	"string",
	`"t0.x"`,
	`"in"`,
	`"out"`,
	`"{"`,
	`"{a}"`,
	`{env: "A"}`,
	`{value: 1}`,
	`["a"]`,
	`[[]]`,
}

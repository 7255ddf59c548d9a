package ready

// Parsers whose output is valid OCSF, with all that they do not map under `unmapped`.
//
// Each stands in a file ocsf_NAME.cue, as `ocsf: NAME: {format: *"json" | string, steps: […]}`. The format is a
// default, so that a spec can set another. pipec reads such a file only for a spec that uses its parser, or
// for another file that refers to one of its top-level fields. Those fields belong to the whole package,
// so a part that only one parser needs is a `let`, or has the parser's name in its own.
ocsf: {}

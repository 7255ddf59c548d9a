package emit

import (
	"cmp"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/pipec-dev/pipec/compiler/model"
)

// formats gives each format's package under runtime/. For JSON that wraps its records in a list, envelope is that
// list's key.
var formats = map[string]struct{ folder, envelope string }{
	"json":       {folder: "format/json"},
	"suricata":   {folder: "format/json"},
	"cloudtrail": {folder: "format/json", envelope: "Records"},
	"lines":      {folder: "format/lines"},
	"zeek_tsv":   {folder: "format/zeek"},
	"container":  {folder: "format/container"},
	"syslog":     {folder: "format/syslog"},
	"csv":        {folder: "format/csv"},
	"vpc_flow":   {folder: "format/vpcflow"},
	"w3c":        {folder: "format/w3c"},
	"cloudwatch": {folder: "format/cloudwatch"},
	"winlog":     {folder: "format/winlog"},

	"zeek_tsv_lenient": {folder: "format/zeek"},
	"vpc_flow_lenient": {folder: "format/vpcflow"},
}

// decoding is a format with its settings. Equal ones give equal events.
type decoding struct {
	folder, envelope string
	// zone is empty for UTC, and for a format that reads no times.
	zone string
	// isWhole makes each message one event, even if it has several lines, as the syslog driver needs.
	isWhole bool
	// isLenient keeps as text what does not fit a header.
	isLenient bool
	// multiline is nil unless lines are joined.
	multiline *model.Multiline
}

func decodingOf(format, zone string) decoding {
	r := decoding{folder: formats[format].folder, envelope: formats[format].envelope}
	r.isLenient = strings.HasSuffix(format, "_lenient")
	if format == "syslog" {
		r.zone = zone
	}
	return r
}

func sourceDecoding(source *model.Source) decoding {
	r := decodingOf(source.Format.Value, source.Timezone.Value)
	r.multiline = source.Multiline
	r.isWhole = isJoinedByDriver(source, r)
	return r
}

// isJoinedByDriver reports whether the syslog driver makes one message of a record's lines.
func isJoinedByDriver(source *model.Source, r decoding) bool {
	return source.Driver.Name == "syslog" && r.folder == formats["syslog"].folder && r.multiline != nil
}

// parserDecoding gives how a parser decodes the records of a source. isOwn is false if the source's decoding will do.
func parserDecoding(source *model.Source, parser *model.Parser) (r decoding, isOwn bool) {
	ofSource := sourceDecoding(source)
	r = decodingOf(cmp.Or(parser.Format, &source.Format).Value, cmp.Or(parser.Timezone.Value, source.Timezone.Value))
	r.multiline = parser.Multiline
	if r.multiline == nil && r.folder == ofSource.folder {
		r.multiline = source.Multiline
	}
	r.isWhole = isJoinedByDriver(source, r)
	if parser.Format != nil {
		// A push source's transport may claim another format, which the parser's must override.
		return r, r != ofSource || source.Driver.Arrival == model.Push
	}
	isOwn = r != ofSource
	r.isWhole = r.isWhole || source.Driver.Name == "syslog" && !source.FormatIsStated
	return r, isOwn
}

func (g *generator) format(name model.Text) jen.Code { return g.decoder(decodingOf(name.Value, "")) }

func (g *generator) decoder(r decoding) jen.Code {
	var settings []jen.Code
	if r.envelope != "" {
		settings = append(settings, keyed("Envelope", jen.Lit(r.envelope)))
	}
	if r.isWhole {
		settings = append(settings, keyed("Whole", jen.True()))
	}
	if r.isLenient {
		settings = append(settings, keyed("Lenient", jen.True()))
	}
	if r.zone != "" {
		g.file.Anon("time/tzdata") // a program may run where there are no zone files
		settings = append(settings, keyed("Zone", jen.Lit(r.zone)))
	}
	format := g.qual(r.folder, "Format").Values(settings...)
	if r.multiline == nil {
		return format
	}
	return g.qual("format/multiline", "Format").Add(lines(
		keyed("Of", format), keyed("Rule", g.joiningRule(r.multiline)), keyed("Timeout", duration(r.multiline.Timeout))))
}

func (g *generator) joiningRule(multiline *model.Multiline) jen.Code {
	switch multiline.Rule {
	case "start":
		return g.qual("format/multiline", "Start").Values(keyed("Pattern", g.pattern(multiline.Pattern.Value)))
	case "continues":
		return g.qual("format/multiline", "Continues").Values(keyed("Pattern", g.pattern(multiline.Pattern.Value)))
	}
	return g.qual("format/multiline", "StackTraces").Values()
}

func (g *generator) encoding(name model.Text) jen.Code {
	return keyed("Encoding", g.qual("charset/whatwg", "Encoding").Call(jen.Lit(name.Value)))
}

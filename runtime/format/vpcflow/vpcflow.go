// Package vpcflow is the format of AWS VPC flow logs.
package vpcflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/runtime/event"
	"github.com/pipec-dev/pipec/runtime/format"
	"github.com/pipec-dev/pipec/runtime/format/internal/table"
	"github.com/pipec-dev/pipec/runtime/scan"
)

// defaultHeader applies to rows without one, as CloudWatch Logs and Firehose deliver them.
const defaultHeader = "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status"

var (
	numbers = strings.Fields(`version srcport dstport protocol packets bytes start end tcp_flags traffic_path encryption_status
		packets_lost_no_route packets_lost_blackhole packets_lost_mtu_exceeded packets_lost_ttl_expired`)
	// telltales are names of which a header has at least one, and which no row has as a value.
	telltales = strings.Fields(defaultHeader + " vpc-id subnet-id instance-id pkt-srcaddr pkt-dstaddr flow-direction tgw-id")
	names     = regexp.MustCompile(`^[a-z][a-z0-9_ \t-]*$`)
)

// Format is the vpc_flow format.
type Format struct {
	// Lenient makes it vpc_flow_lenient, which keeps as text what does not fit the header.
	Lenient bool
}

// NewFramer implements format.Format.
func (f Format) NewFramer(w *event.Workspace) format.Framer {
	return table.NewFramer(w, &header{fields: w.Table, line: defaultHeader, isLenient: f.Lenient})
}

// Decode implements format.Decoder.
func (f Format) Decode(text string, line int64, out format.Output) {
	format.DecodeWhole(f, text, line, out)
}

type header struct {
	fields    *scan.Table
	line      string
	rows      *table.Layout
	isLenient bool
}

func (*header) Find(lines string) (offset int) {
	for line := range strings.Lines(lines) {
		if isHeader(line) {
			break
		}
		offset += len(line)
	}
	return offset
}

func isHeader(line string) bool {
	// Nearly every row starts with a digit, or has an address or a capital in it.
	line = format.TrimStart(line)
	if line == "" || line[0] <= '9' || strings.ContainsAny(line, ".:") {
		return false
	}
	line = strings.TrimSpace(line)
	return names.MatchString(line) && slices.ContainsFunc(strings.Fields(line), func(name string) bool {
		return slices.Contains(telltales, strings.ReplaceAll(name, "_", "-"))
	})
}

func (h *header) Read(line string) {
	h.line = line
	h.rows = nil
}

func (h *header) Lines() string { return h.line + "\n" }

func (h *header) Rows() format.Decoder {
	if h.rows != nil {
		return h.rows
	}
	var columns []table.Column
	for name := range strings.FieldsSeq(strings.ReplaceAll(h.line, "-", "_")) {
		column := table.Column{Path: []string{name}, Kind: table.Text, Convert: table.AppendText}
		if slices.Contains(numbers, name) {
			column.Kind = table.Integer
			column.Convert = table.AppendInteger
			column.Type = "number"
		}
		columns = append(columns, column)
	}
	h.rows = table.NewLayout(h.fields, table.Dialect{Separator: " ", Unset: "-", Lenient: h.isLenient}, columns, "", "")
	return h.rows
}

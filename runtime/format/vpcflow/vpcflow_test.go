package vpcflow_test

import (
	"testing"

	"github.com/pipec-dev/pipec/runtime/format/internal/formattest"
	"github.com/pipec-dev/pipec/runtime/format/vpcflow"
)

func TestHeadersAndSpacing(t *testing.T) {
	formattest.Expect(t, vpcflow.Format{}, "\ufeffflow-direction bytes\r\ningress 5\r\n\r\negress   - \r\nbytes new-column\n1 x\n1\n",
		`2 {"flow_direction":"ingress","bytes":5}`, `4 {"flow_direction":"egress"}`, `6 {"bytes":1,"new_column":"x"}`, "7 rejected")
}

func TestOnlyTheLenientFormatKeepsOddRows(t *testing.T) {
	const log = "srcport bytes\nN/A 5\n1 2 3\n"
	formattest.Expect(t, vpcflow.Format{}, log, "2 rejected", "3 rejected")
	formattest.Expect(t, vpcflow.Format{Lenient: true}, log, `2 {"srcport":"N/A","bytes":5}`, `3 {"unparsed":"1 2 3"}`)
}
